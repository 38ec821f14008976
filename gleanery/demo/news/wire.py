"""A modern site: semantic markup, JSON-LD, pictures, tags and an RSS feed."""

import json
from datetime import UTC
from email.utils import format_datetime
from html import escape

from gleanery.demo.news.model import SLUGS, Article
from gleanery.demo.news.site import ON_HOME_PAGE, NewsSite
from gleanery.demo.server import ReceivedRequest, Response

IN_FEED = 20
_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="360"><circle cx="320" cy="180" r="90"/></svg>'


class Wire(NewsSite):
    def article_path(self, article: Article, page: int = 1) -> str:
        return f"/p/{article.number}" + (f"/{page}" if page > 1 else "")

    def section_path(self, section: str, page: int) -> str:
        return f"/channel/{SLUGS[section]}" + (f"?page={page}" if page > 1 else "")

    def home(self) -> str:
        return self._page("首页", self._cards(self.room.listed()[:ON_HOME_PAGE]))

    def index(self, section: str, articles: list[Article], page: int, pages: int) -> str:
        return self._page(section, f"<h1>{section}</h1>{self._cards(articles)}{self.next_page(section, page, pages)}")

    def article(self, article: Article, page: int) -> str:
        described = {
            "@type": "NewsArticle",
            "headline": article.title,
            "datePublished": article.published_at.astimezone(UTC).isoformat(),
            "articleSection": article.section,
            "author": {"@type": "Person", "name": article.author},
        }
        body = "".join(f"<p>{paragraph}</p>" for paragraph in self.paragraphs(article, page))
        return self._page(
            article.title,
            f"""<script type="application/ld+json">{json.dumps(described)}</script>
            <article><header><h1>{article.title}</h1><p class="byline"><span>来源：{article.source}</span></p></header>
            <div class="story"><figure><img src="/pictures/{article.number}.svg" width="640" alt="">
            <figcaption>资料图片</figcaption></figure>{body}</div>{self.next_part(article, page)}
            <footer><a href="/tag/{SLUGS[article.section]}">#今日关注</a></footer></article>
            <aside><h2>最新</h2>{self._cards(self.room.listed()[:3])}</aside>""",
        )

    def other(self, asked: ReceivedRequest) -> Response | None:
        if asked.path.startswith("/pictures/"):
            return Response(_PICTURE, content_type="image/svg+xml")
        if asked.path.startswith("/tag/"):
            return Response(self._page("标签：今日关注", self._cards(self.room.listed()[:3])))
        if asked.path != "/feed.xml":
            return None
        items = "".join(
            f"<item><title>{escape(each.title)}</title><link>http://{asked.headers['host']}{self.article_path(each)}"
            f"</link><pubDate>{format_datetime(each.published_at)}</pubDate></item>"
            for each in self.room.listed()[:IN_FEED]
        )
        feed = (
            f'<?xml version="1.0"?><rss version="2.0"><channel><title>{self.room.name}</title>{items}</channel></rss>'
        )
        return Response(feed, content_type="application/rss+xml")

    def _cards(self, articles: list[Article]) -> str:
        return "".join(
            f'<div class="card"><h3>{self.link(each)}</h3><p>{escape(each.paragraphs[0])}</p></div>'
            for each in articles
        )

    def _page(self, title: str, content: str) -> str:
        return f"""<!doctype html><html lang="zh"><head><meta charset="utf-8"><title>{title} | {self.room.name}</title>
        <link rel="alternate" type="application/rss+xml" href="/feed.xml"></head>
        <body><header><a href="/">{self.room.name}</a><nav>{self.menu()}</nav></header><main>{content}</main>
        <footer>{self.room.name}是虚构的示例网站。</footer></body></html>"""
