"""What a process checks and sets before it opens a cluster's Dagster instance."""

import os
import warnings
from importlib.util import find_spec
from pathlib import Path

from gleanery.errors import GleaneryError
from gleanery.project.cluster_settings import load_cluster
from gleanery.state.database import open_state
from gleanery.state.postgres import with_timeouts
from gleanery.state.workers import Workers

BROKER_TIMEOUT_S = 15
_NOISE = "Task name 'execute_job'"  # Celery warns of it, because Dagster's launcher defines it anew for each run


def join(data_folder: Path, settings: Path) -> None:
    """Raise if the database, the folder or the broker is amiss. This process's children inherit the addresses."""
    cluster = load_cluster(settings)
    if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
        raise GleaneryError(f"{settings} needs `pip install '.[cluster]'`, run in Gleanery's source folder.")
    with open_state(data_folder) as state:
        Workers(state).check_folder()
    _check_broker(cluster.broker_url, settings)
    database_url = with_timeouts(cluster.database_url)
    os.environ["GLEANERY_STORAGE_URL"] = f"postgresql+psycopg2://{database_url.partition('://')[2]}"
    os.environ["GLEANERY_BROKER_URL"] = cluster.broker_url
    warnings.filterwarnings("ignore", _NOISE)
    os.environ.setdefault("PYTHONWARNINGS", f"ignore:{_NOISE}")


def _check_broker(url: str, settings: Path) -> None:
    """Celery would retry in silence."""
    from celery import Celery
    from redis import RedisError

    timeouts = {"socket_connect_timeout": BROKER_TIMEOUT_S, "socket_timeout": BROKER_TIMEOUT_S}
    try:
        with Celery(set_as_current=False).connection_for_read(url, transport_options=timeouts) as broker:
            broker.transport.establish_connection()
    except (RedisError, ValueError) as error:
        raise GleaneryError(f"The broker in {settings} cannot be used: {error}") from None
