"""The project folder, as Dagster hands it to assets, jobs and sensors."""

from pathlib import Path

import dagster as dg

from gleanery.project.folder import Project
from gleanery.project.live import live_project


class ProjectResource(dg.ConfigurableResource["ProjectResource"]):
    root: str

    def open(self) -> Project:
        """The project as its files stand now, or as they last stood without a mistake."""
        return live_project(Path(self.root)).project
