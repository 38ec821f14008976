"""Everything that Dagster loads. The project is `$GLEANERY_PROJECT`, or else the current folder."""

import os
from pathlib import Path

import dagster as dg

from assets.published import published_assets
from assets.sites import SITE_ASSETS
from gleanery.runs.catalog import SNAPSHOTS
from pipelines.housekeeping import housekeeping
from pipelines.refresh import Listener, refresh
from pipelines.schedules import full_recrawls, nightly_housekeeping
from resources.project import ProjectResource
from sensors.alerts import send_alerts
from sensors.health import check_health
from sensors.polling import poll_sites
from sensors.project_files import project_files

_PROJECT = ProjectResource(root=str(Path(os.environ.get("GLEANERY_PROJECT", ".")).resolve()))
_DOMAINS = list(_PROJECT.open().domains.values()) if Path(_PROJECT.root, "sites").is_dir() else []
_SITES = dg.AssetSelection.groups("sites")

defs = dg.Definitions(
    assets=[*SITE_ASSETS, published_assets(Path(_PROJECT.root), _DOMAINS)],
    jobs=[
        refresh,
        housekeeping,
        dg.define_asset_job("recrawl", _SITES, description="Crawls the chosen partitions and extracts them."),
        dg.define_asset_job(
            "rebuild",
            _SITES - dg.AssetSelection.assets(SNAPSHOTS.name),
            description="Extracts the chosen partitions again from their snapshots, without the network.",
        ),
    ],
    sensors=[poll_sites, project_files, send_alerts, check_health],
    schedules=[full_recrawls, nightly_housekeeping],
    resources={
        "project": _PROJECT,
        "listener": Listener(),
        "io_manager": dg.mem_io_manager,  # the steps store their own data
    },
    executor=dg.in_process_executor,  # a quarter of the CPU of a process for each step
)
