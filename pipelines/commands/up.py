from pathlib import Path

import click

from pipelines.serving.options import host_option, port_option, portal_port_option
from pipelines.terminal import project_option, warn_of_misnamed_files


@click.command()
@project_option
@port_option
@portal_port_option
@host_option("--portal-host")
def command(root: Path, port: int, portal_port: int, portal_host: str) -> None:
    """Keep the data fresh, and serve the portal and Dagster's UI.

    Runs until Ctrl-C or SIGTERM. Edits of the project's files take effect without a restart.
    """
    from gleanery.project.folder import load_project

    project = load_project(root)
    warn_of_misnamed_files(project)

    from pipelines.serving.supervisor import Addresses, supervise

    supervise(project, Addresses(port, portal_port, portal_host))
