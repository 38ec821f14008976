"""What the invented news sites share: finding the page that is asked for, and its parts."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from math import ceil

from gleanery.demo.news.model import SLUGS, Article, Newsroom
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

PER_PAGE = 5
ON_HOME_PAGE = 8
_NUMBER = re.compile(r"\d{5,}")


@dataclass
class NewsSite(ABC):
    """An `App` that starts at `/`, and shows its newsroom as it is at each request."""

    room: Newsroom

    def __call__(self, asked: ReceivedRequest) -> Response:
        if asked.path == "/":
            return self.answer(self.home())
        numbers = _NUMBER.findall(asked.target)
        if numbers and (article := self.room.articles.get(int(numbers[-1]))):
            for page in range(1, article.pages + 1):
                if asked.target == self.article_path(article, page):
                    return self.answer(self.article(article, page))
        for section in SLUGS:
            listed = self.room.listed(section)
            pages = max(1, ceil(len(listed) / PER_PAGE))
            for page in range(1, pages + 1):
                if asked.target == self.section_path(section, page):
                    return self.answer(self.index(section, listed[(page - 1) * PER_PAGE :][:PER_PAGE], page, pages))
        return self.other(asked) or NOT_FOUND

    def answer(self, html: str) -> Response:
        return Response(html)

    def menu(self) -> str:
        return " ".join(f'<a href="{escape(self.section_path(name, 1))}">{name}</a>' for name in SLUGS)

    def link(self, article: Article) -> str:
        return f'<a href="{escape(self.article_path(article, 1))}">{escape(article.title)}</a>'

    def paragraphs(self, article: Article, page: int) -> list[str]:
        size = ceil(len(article.paragraphs) / article.pages)
        return [escape(paragraph) for paragraph in article.paragraphs[(page - 1) * size : page * size]]

    def next_part(self, article: Article, page: int) -> str:
        if article.pages == 1:
            return ""
        paths = {number: escape(self.article_path(article, number)) for number in range(1, article.pages + 1)}
        links = [f"<b>{n}</b>" if n == page else f'<a href="{path}">{n}</a>' for n, path in paths.items()]
        onward = f'<a href="{paths[page + 1]}">下一页</a>' if page < article.pages else ""
        return f'<div class="pages">{" ".join(links)} {onward}</div>'

    def next_page(self, section: str, page: int, pages: int) -> str:
        onward = f'<a href="{escape(self.section_path(section, page + 1))}">下一页</a>' if page < pages else ""
        return f'<div class="pages">第{page}页 共{pages}页 {onward}</div>'

    @abstractmethod
    def article_path(self, article: Article, page: int = 1) -> str: ...

    @abstractmethod
    def section_path(self, section: str, page: int) -> str: ...

    @abstractmethod
    def home(self) -> str: ...

    @abstractmethod
    def index(self, section: str, articles: list[Article], page: int, pages: int) -> str: ...

    @abstractmethod
    def article(self, article: Article, page: int) -> str: ...

    @abstractmethod
    def other(self, asked: ReceivedRequest) -> Response | None:
        """Feeds, forums and the like."""
