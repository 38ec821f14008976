"""Turning a site's troubles into those that the alerts keep open."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from gleanery.alerts.operations.ledger import Trouble
from gleanery.crawl.summary import CrawlStatus
from gleanery.messages import cut_to, sentences
from gleanery.quality.health import SiteHealth, judge_health
from gleanery.quality.troubles import CRAWL_CHECK, SiteTrouble, result_troubles, save_dismissed
from gleanery.state.step_results import StepResult

MAX_ERROR_LETTERS = 500

_OF_FULL_CRAWLS = (CRAWL_CHECK, "dead_links")
_OF_ACCESS = ("blocked", "unreachable")


def site_troubles(site: SiteHealth, standing: Sequence[Trouble], now: datetime) -> list[Trouble]:
    """A site's troubles now; `standing` holds the open ones. Those that need a crawl's end stay until there is one.

    Dismissals of warnings that have ended are dropped, so that a warning shows if it returns.
    """
    health = judge_health(site, now)
    undecided: tuple[str, ...] = () if site.has_full_crawl else _OF_FULL_CRAWLS
    if site.crawl and site.crawl.status is CrawlStatus.RUNNING:
        undecided += _OF_ACCESS
    else:
        save_dismissed(site.partition, health.dismissed)
    found = (each for each in health.troubles if each.is_settled and each.kind not in undecided)
    return [
        *(_to_alert(site.partition.key, each) for each in found),
        *(each for each in standing if each.kind in undecided),
    ]


def step_troubles(scope: str, results: Iterable[StepResult]) -> Iterator[Trouble]:
    return (_to_alert(scope, each) for each in result_troubles(results))


def _to_alert(scope: str, trouble: SiteTrouble) -> Trouble:
    cause = cut_to(trouble.cause, MAX_ERROR_LETTERS) if trouble.kind.endswith("_failed") else trouble.cause
    return Trouble(scope, trouble.kind, trouble.title, sentences([cause, trouble.advice]))
