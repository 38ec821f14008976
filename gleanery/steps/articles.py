"""From a news site's saved pages to its observed articles."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from gleanery.crawl.reading import Reader, Reading, Snapshot
from gleanery.crawl.store import instant, open_store
from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.domain.consistency import checked
from gleanery.domain.sighting import Fact, Sighting
from gleanery.messages import Message, sentences
from gleanery.observations.observe import observe
from gleanery.outcome import Check, Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.coverage import load_proof
from gleanery.quality.gate import CHECKS as GATE_CHECKS
from gleanery.quality.judge import confirm, judge_for, judge_version, promoted_log, with_accuracy
from gleanery.readers.articles.ledger import ArticleIdentity, ArticleLedger, open_ledger
from gleanery.readers.articles.marks import WITHDRAWN
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.saved_articles import SavedArticles
from gleanery.readers.articles.site_conventions import SAMPLE_SIZE, SiteConventions, learn_conventions
from gleanery.readers.articles.vocabulary import ENTITY
from gleanery.readers.factory import reader_for
from gleanery.steps.snapshots import hold
from gleanery.steps.web_tables import last_crawl
from gleanery.storage.code_stamp import code_stamp
from gleanery.templates.judge import judge_saved_pages
from gleanery.templates.review import review_templates

if TYPE_CHECKING:
    import duckdb

MIN_READ_SHARE = 0.7  # galleries and videos have no body, and are seldom a third of a site
MAX_EXAMPLES = 5


def make_articles(project: Project, partition: Partition) -> Outcome:
    """Read the articles on the saved pages, check them, and promote them unless a blocking check fails."""
    with hold(project, partition):
        reader, crawl = reader_for(project, partition), last_crawl(partition)
        version = f"{reader.version} {code_stamp(__name__)} {judge_version(project, partition)}"
        outcome = confirm(project, partition, crawl, version) or _make(project, partition, crawl, reader, version)
        return with_accuracy(partition, outcome)


def early_sightings(
    project: Project, partition: Partition, pages: Iterable[tuple[Snapshot, Reading]]
) -> list[Sighting]:
    """The articles on pages that have just been fetched, under the ids that `make_articles` will give them."""
    sightings = []
    with open_ledger(partition) as ledger:
        for page, reading in pages:
            if "article" in reading.extraction and ledger.first_page(key := page.key) == key:
                article = Article.from_stored(reading.extraction["article"])
                identity = ledger.identify(key, article)
                sightings.append(_sighting(identity, key, page.url, page.fetched_at, ledger.completed(key, article)))
    return list(checked(project.domain_of(partition), sightings))


def _make(project: Project, partition: Partition, crawl: CrawlSummary, reader: Reader, version: str) -> Outcome:
    proof = load_proof(project.domain_of(partition), partition)
    judge = judge_for(project, partition, crawl, proof)
    with open_store(partition) as store, open_ledger(partition) as ledger:
        judge_saved_pages(store, reader)
        saved = SavedArticles(store, reader)
        promoted = promoted_log(partition)
        since = _last_version_read(ledger, crawl, [promoted.version, version])
        is_poll = bool(since) and crawl.mode is CrawlMode.POLL
        pages = [*(saved.live() if since and not is_poll else ()), *saved.changed_since(since)]
        keys = saved.first_pages(list(dict.fromkeys(pages)), ledger)
        conventions = learn_conventions(saved, ledger)
        latest = [found for key in saved.latest(SAMPLE_SIZE) if (found := saved.article(key))]
        urls = {page.key: page.url for page, _, _ in latest}
        own_checks = [
            _check_read(
                {page.url: ledger.completed(page.key, conventions.applied(whole)) for page, _, whole in latest}
            ),
            review_templates(project, partition, urls, store.snapshot),
        ]

        def judge_articles(connection: "duckdb.DuckDBPyConnection") -> Sequence[Check]:
            # The judge reads the whole archive, to which a poll adds a few articles and from which it removes none.
            # So a poll skips it, and only repeats the warnings that stand from the last full crawl.
            stored = (Check(**check) for check in promoted.manifest.outcome.get("checks", ()))
            standing = [check for check in stored if check.name in GATE_CHECKS and not check.is_passed]
            return [*(standing if is_poll else judge(connection)), *filter(None, own_checks)]

        sightings = checked(project.domain_of(partition), _sightings(saved, ledger, conventions, keys, crawl))
        outcome = observe(project, partition, crawl, sightings, version, judge_articles, proof)
        progress = {"of": [outcome.version, version], "crawl": crawl.number, "version": saved.last_version()}
        ledger.put_note("progress", None if outcome.blockers else progress)
        return outcome


def _last_version_read(ledger: ArticleLedger, crawl: CrawlSummary, state: list[str]) -> int:
    """The last saved page that the promoted articles reflect; 0 if the rules, the data or the store are new."""
    progress = ledger.note("progress")
    return int(progress["version"]) if progress and progress["of"] == state and progress["crawl"] <= crawl.number else 0


def _sightings(
    saved: SavedArticles, ledger: ArticleLedger, conventions: SiteConventions, keys: list[str], crawl: CrawlSummary
) -> Iterator[Sighting]:
    def sighted(key: str, withdrawn_s: float | None = None) -> Iterator[Sighting]:
        if found := saved.article(key):
            page, first, whole = found
            identity = ledger.identify(key, first)
            article = ledger.completed(key, conventions.applied(whole))
            if withdrawn_s:
                article = replace(article, marks=[*article.marks, WITHDRAWN])
            yield _sighting(identity, key, page.url, instant(withdrawn_s or page.fetched_at), article)

    for key in keys:
        yield from sighted(key)
    # These come last, so that an article that has only moved is known at its new address by now.
    noticed = ledger.note("withdrawn") or {}
    withdrawn = {key: noticed.get(key, crawl.started_at.timestamp()) for key in saved.taken_down(ledger)}
    for key in withdrawn:
        yield from sighted(key, withdrawn[key])
    ledger.put_note("withdrawn", withdrawn)


def _sighting(identity: ArticleIdentity, key: str, url: str, fetched_at: datetime, article: Article) -> Sighting:
    texts = {name: getattr(article, name) for name in ("title", "text", "author", "source", "outlet", "section")}
    texts |= {"published_precision": article.published_precision}
    texts |= {"url": url, "images": json.dumps(article.images) if article.images else ""}
    facts = {name: Fact(text, "pin" if name in article.pinned else name, text) for name, text in texts.items() if text}
    facts |= {f"is_{mark}": Fact(True, f"is_{mark}", mark) for mark in article.marks}
    if article.published_at:
        # The words for a relative time change with each fetch, and the time that they first meant does not.
        shown = article.published_at if article.is_time_relative else article.published_text
        facts["published_at"] = Fact(datetime.fromisoformat(article.published_at), "published_at", shown)
    return Sighting(ENTITY, identity.id, None, key, url, fetched_at, facts, identity.rank)


def _check_read(articles: dict[str, Article]) -> Check | None:
    if not articles:
        return None
    poor = [url for url, article in articles.items() if not article.text or not article.published_at]
    is_passed = len(poor) <= (1 - MIN_READ_SHARE) * len(articles)
    read = Message("steps.articles_read", read=len(articles) - len(poor), articles=len(articles))
    description = sentences([read, "" if is_passed else Message("steps.pin_article")])
    rows = [{"url": url, "lacks": "date" if articles[url].text else "body"} for url in poor[:MAX_EXAMPLES]]
    return Check("articles_read", is_passed, description, rows=rows)
