import os
from pathlib import Path

import click

from pipelines.terminal import project_option


@click.command()
@project_option
@click.option(
    "--slots",
    type=click.IntRange(1, 256),
    default=os.cpu_count() or 1,
    help="Crawl runs to take at once, and as many polls.  [default: one for each core]",
)
def command(root: Path, slots: int) -> None:
    """Do the work of `run` and `up` on this machine, as part of a cluster.

    The project's cluster.yaml names the database and the broker. Runs until Ctrl-C or SIGTERM; other workers resume
    what was under way.
    """
    from gleanery.errors import InputError
    from gleanery.storage.sharing import cluster_file

    root = root.resolve()
    if not cluster_file(root / "data"):
        cause = "is missing. A cluster needs it, with a `database:` and a `broker:` URL. One machine needs no worker."
        raise InputError(root / "cluster.yaml", cause)

    from resources.instance import open_instance

    with open_instance(root) as instance:  # first, because it explains what is amiss
        from pipelines.cluster.worker import work

        work(instance, root, slots)
