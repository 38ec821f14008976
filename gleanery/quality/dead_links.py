"""Noticing a jump in a site's dead links."""

from statistics import median

from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.project.partition import Partition

# Sites lose a few pages every day. A jump is this many more dead links, and this much more of the site, than is usual.
MIN_DEAD_JUMP = 5
MIN_DEAD_JUMP_SHARE = 0.1
USUAL_CRAWLS = 5
HISTORY_CRAWLS = 3000  # polls included: some days of a busy site


def usual_before_jump(partition: Partition, crawl: CrawlSummary) -> float | None:
    """The usual number of dead links, if this full crawl found far more. Otherwise None."""
    least = max(MIN_DEAD_JUMP, MIN_DEAD_JUMP_SHARE * (crawl.fetched + crawl.dead))
    if crawl.dead < least:
        return None
    with open_store(partition) as store:
        history = store.crawls(HISTORY_CRAWLS)
    counts = [
        earlier.dead
        for earlier in history
        if earlier.number < crawl.number and earlier.mode is not CrawlMode.POLL and earlier.fetched
    ]
    if not counts:
        return None
    usual = median(counts[:USUAL_CRAWLS])
    return usual if crawl.dead - usual >= least else None
