"""Putting a site's dates right after the machine's clock ran ahead."""

import logging

from gleanery.crawl.clock_check import former_lead, redate_snapshots
from gleanery.crawl.store import open_store
from gleanery.observations.log import log_folder, promoted_at, writing
from gleanery.observations.manifest import Manifest
from gleanery.observations.redating import redate_log
from gleanery.project.partition import Partition

log = logging.getLogger(__name__)


def recover_from_clock_jump(partition: Partition) -> None:
    """After a crawl, move back the stored times that lie in the future. The caller holds the partition's lease."""
    with open_store(partition) as store:
        crawls, seen_at = store.crawls(), promoted_at(partition)
        if not crawls or not (now := crawls[0].finished_at):
            return
        latest = max(filter(None, (seen_at, *(crawl.finished_at for crawl in crawls))))
        if not (lead := former_lead(crawls, latest)):
            return
        if seen_at and seen_at > now:  # first, since the crawls' own times are the evidence if this is cut short
            blank = Manifest(partition.city, partition.site.name, partition.site.domain)
            with writing(log_folder(partition), blank) as observations:
                redate_log(observations, now, lead)
        redate_snapshots(store, now, lead)
    log.warning(
        "%s: the clock had been ahead by %s. The dates stored then are corrected.",
        partition.key,
        str(lead).partition(".")[0],
    )
