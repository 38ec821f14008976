"""A worker: a Celery consumer for each queue, forked from one process that has loaded the definitions."""

import gc
import multiprocessing
import os
import signal
import socket
import threading
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import uuid4

import click
import dagster as dg
from celery import Task
from celery.platforms import set_pdeathsig
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import unpack_value
from dagster_celery.tasks import create_execute_job_task

from gleanery.errors import GleaneryError
from gleanery.state.database import open_state
from gleanery.state.workers import Workers
from resources.cluster.lost_runs import run_lease
from resources.cluster.queues import CRAWLS, POLLS, celery_of

WATCH_S = 1


def work(instance: dg.DagsterInstance, root: Path, slots: int) -> None:
    """Take runs until SIGTERM or Ctrl-C. Those under way are killed, and other workers resume them."""
    data_folder, celery = root / "data", celery_of(instance)
    os.chdir(data_folder)  # never the project's folder, where a user's `assets.py` would shadow ours
    os.environ["GLEANERY_PROJECT"] = str(root)
    import_module("pipelines.definitions").defs.get_repository_def().load_all_definitions()
    create_execute_job_task(celery, base=_LeasedRun, data_folder=data_folder)  # type: ignore[arg-type]
    gc.freeze()  # so that the slots keep sharing this memory

    fork = multiprocessing.get_context("fork").Process
    consumers = [fork(target=_consume, args=(celery, queue, slots)) for queue in (CRAWLS, POLLS)]
    is_stopping = threading.Event()
    for consumer in consumers:
        consumer.start()
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: is_stopping.set())
        with open_state(data_folder) as state, Workers(state).present(slots):
            click.echo(f"Worker ready, with {slots} slots for crawls and {slots} for polls. Press Ctrl-C to stop.")
            while not is_stopping.wait(WATCH_S):
                if not all(consumer.is_alive() for consumer in consumers):
                    raise GleaneryError("The worker's Celery process has ended. Start the worker again.")
    finally:
        for consumer in consumers:
            consumer.kill()
            consumer.join()


def _consume(celery: Any, queue: str, slots: int) -> None:
    os.setsid()  # Ctrl-C is for the parent alone
    set_pdeathsig("SIGKILL")  # Celery ties the slots to this process in the same way
    celery.Worker(
        hostname=f"{queue}-{uuid4().hex[:8]}@{socket.gethostname()}",
        queues=[queue],
        concurrency=slots,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


class _LeasedRun(Task):  # type: ignore[misc]
    """Dagster's task, under the lease that shows its run to be alive."""

    def __call__(self, execute_job_args_packed: dict[str, Any]) -> Any:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Dagster would swallow the exception of Celery's handler
        run_id = unpack_value(execute_job_args_packed, ExecuteRunArgs).run_id
        with run_lease(self.data_folder, run_id, wait_s=-1):
            return self.run(execute_job_args_packed)
