"""Applying new code to a site's saved pages before the site is crawled again."""

import logging
import threading

from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.judge import promoted_log
from gleanery.runs.catalog import SITE_STEPS
from gleanery.steps.web_tables import last_crawl
from gleanery.storage.code_stamp import code_stamp

log = logging.getLogger(__name__)
_one_at_a_time = threading.Lock()  # a batch starts many crawls together, and their memory would add up


def catch_up_after_upgrade(project: Project, partition: Partition) -> None:
    """Observe the last crawl again if other code observed it. The caller holds the partition's lease.

    On the same pages, every difference is a correction. After a crawl, it could not be told from a change by the site.
    """
    step = [step for step in SITE_STEPS if step.has_work(project, partition)][-1]
    try:
        manifest = promoted_log(partition).manifest
        is_outdated = manifest.seen_at and code_stamp(step.run.module) not in manifest.extractor_version
        if is_outdated and manifest.crawl == last_crawl(partition).number:
            with _one_at_a_time:
                step.run(project, partition)
    except Exception:  # the crawl must go on; the step runs again after it, and reports the error then
        log.debug("Reading the saved pages of %s with new code failed", partition.key, exc_info=True)
