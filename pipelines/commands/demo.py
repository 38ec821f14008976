from pathlib import Path

import click

from pipelines.serving.options import port_option, portal_port_option


@click.command()
@click.option(
    "--project",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GLEANERY_PROJECT",
    default="gleanery-demo",
    show_default=True,
    help="The folder to create the demo's project in.",
)
@click.option("--no-serve", is_flag=True, help="Exit after the run, instead of acting as `up`.")
@port_option
@portal_port_option
def command(root: Path, no_serve: bool, port: int, portal_port: int) -> None:
    """Crawl invented sample sites on loopback, then act as `up`."""
    from gleanery.demo.bureaus.history import invent_history
    from gleanery.demo.project import demo_project
    from gleanery.project.folder import load_project
    from gleanery.state.backlog import Work
    from pipelines.run_once import run_once
    from pipelines.serving.supervisor import Addresses, check_can_serve, supervise

    root, addresses = root.resolve(), Addresses(port, portal_port)
    if not no_serve:
        check_can_serve(root, addresses)
    with demo_project(root):
        project = load_project(root)
        click.echo(f"Crawling {len(project.partitions)} invented sites into {root}\n")
        invent_history(project)
        exit_code = run_once(project, project.select(), Work.CRAWL)
        if no_serve:
            raise click.exceptions.Exit(exit_code)
        supervise(project, addresses)
