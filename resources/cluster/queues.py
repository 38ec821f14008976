"""The two queues that runs wait in. Each has slots of its own, so a long crawl never takes the slot of a poll."""

from typing import Any

import dagster as dg
from kombu.exceptions import OperationalError
from redis import RedisError

from gleanery.runs.planning import Batch
from gleanery.state.backlog import Work

QUEUE_TAG = "dagster-celery/queue"
CRAWLS = "crawls"  # the default, for backfills and housekeeping too
POLLS = "polls"
BROKER_ERRORS = (OperationalError, RedisError)


def queue_tags(batch: Batch) -> dict[str, str]:
    return {QUEUE_TAG: POLLS if batch.work is Work.POLL or not batch.keys else CRAWLS}


def celery_of(instance: dg.DagsterInstance) -> Any:
    return instance.run_launcher.celery  # type: ignore[attr-defined]


def is_queue_empty(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """False while Redis cannot be reached: the run may still be in it, and could not be launched again anyway."""
    try:
        with celery_of(instance).connection_for_read() as broker:
            return not broker.default_channel.queue_declare(run.tags.get(QUEUE_TAG, CRAWLS)).message_count
    except BROKER_ERRORS:
        return False
