"""A site's conventions, learned from its latest articles: where the date is, and its boilerplate lines."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import tzinfo

from gleanery.crawl.store import SavedPage, instant
from gleanery.news.archive.ledger import Ledger
from gleanery.news.archive.pages import SavedArticles
from gleanery.news.articles.corrections import corrected
from gleanery.news.articles.model import Article
from gleanery.news.articles.published import Clock
from gleanery.news.articles.vocabulary import Vocabulary
from gleanery.project.partition import Partition
from gleanery.templates.witness import Witness, site_witness

SAMPLE_SIZE = 40
EDGE_LINES = 3
# Two or three reports of a series share a closing line. Half of a site's articles share only the site's own.
MIN_STOCK_ARTICLES = 5
MIN_STOCK_SHARE = 0.5
MAX_STOCK_TEXT = 0.5  # of an article; one that is mostly a set form keeps it


@dataclass(frozen=True)
class Habits:
    stock_lines: frozenset[str]
    witness: Witness
    words: Vocabulary
    zone: tzinfo

    def applied(self, page: SavedPage, article: Article) -> Article:
        """Apply the conventions to an article, leaving pinned and taught fields unchanged."""
        if not article.published_at and (shown := self.witness.ask(page.key)):
            article = corrected(article, shown, page.url, self.words, Clock(self.zone, instant(page.changed_at)))
        return article if "text" in article.pinned else replace(article, text=self._without_stock(article.text))

    def _without_stock(self, text: str) -> str:
        lines = text.splitlines()
        own = [number for number, line in enumerate(lines) if line not in self.stock_lines]
        kept = "\n".join(lines[own[0] : own[-1] + 1]) if own else ""
        return kept if len(kept) >= (1 - MAX_STOCK_TEXT) * len(text) else text


def learn_habits(saved: SavedArticles, ledger: Ledger, partition: Partition, words: Vocabulary, zone: tzinfo) -> Habits:
    """Learn the site's conventions. Boilerplate is remembered for good, so texts do not change with the sample."""
    sample = {key: found[2] for key in saved.latest(SAMPLE_SIZE) if (found := saved.article(key))}
    texts = {article.title: article.text.splitlines() for article in sample.values()}
    edges = Counter(line for lines in texts.values() for line in {*lines[:1], *lines[-EDGE_LINES:]})
    needed = max(MIN_STOCK_ARTICLES, MIN_STOCK_SHARE * len(texts))
    stock = {*(ledger.note("stock lines") or ()), *(line for line, count in edges.items() if count >= needed)}
    ledger.put_note("stock lines", sorted(stock))
    sure = {key: {"published_at": [each.published_text]} for key, each in sample.items() if each.published_text}
    return Habits(frozenset(stock), site_witness(partition, sure, saved.store.snapshot), words, zone)
