"""A site's conventions, learned from its latest articles: its boilerplate lines and its order of day and month."""

from collections import Counter
from dataclasses import dataclass, replace

from gleanery.readers.articles.ledger import ArticleLedger
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.saved_articles import SavedArticles
from gleanery.text.dates import day_first_signs

SAMPLE_SIZE = 40
EDGE_LINES = 3
# Two or three reports of a series share a closing line. Half of a site's articles share only the site's own.
MIN_STOCK_ARTICLES = 5
MIN_STOCK_SHARE = 0.5
MAX_STOCK_TEXT = 0.5  # of an article; one that is mostly a set form keeps it


@dataclass(frozen=True)
class SiteConventions:
    stock_lines: frozenset[str]
    date_order: str = ""
    """`day_first` or `month_first`, once the site has shown a date that can only be one of them."""

    def applied(self, article: Article) -> Article:
        """Apply the conventions to an article, leaving pinned and taught fields unchanged."""
        if published_at := article.published_by_order.get(self.date_order):
            article = replace(article, published_at=published_at)
        return article if "text" in article.pinned else replace(article, text=self._without_stock(article.text))

    def _without_stock(self, text: str) -> str:
        lines = text.splitlines()
        own = [number for number, line in enumerate(lines) if line not in self.stock_lines]
        kept = "\n".join(lines[own[0] : own[-1] + 1]) if own else ""
        return kept if len(kept) >= (1 - MAX_STOCK_TEXT) * len(text) else text


def learn_conventions(saved: SavedArticles, ledger: ArticleLedger) -> SiteConventions:
    """Learn the site's conventions. Boilerplate is remembered for good, so texts do not change with the sample."""
    sample = {key: found[2] for key in saved.latest(SAMPLE_SIZE) if (found := saved.article(key))}
    texts = {article.title: article.text.splitlines() for article in sample.values()}
    edges = Counter(line for lines in texts.values() for line in {*lines[:1], *lines[-EDGE_LINES:]})
    needed = max(MIN_STOCK_ARTICLES, MIN_STOCK_SHARE * len(texts))
    stock = {*(ledger.note("stock lines") or ()), *(line for line, count in edges.items() if count >= needed)}
    ledger.put_note("stock lines", sorted(stock))
    signs = day_first_signs(" ".join(article.published_text for article in sample.values()))
    if len(signs) == 1:
        ledger.put_note("date order", "day_first" if True in signs else "month_first")
    return SiteConventions(frozenset(stock), ledger.note("date order") or "")
