"""Pagination of long lists."""

from dataclasses import dataclass

from gleanery.portal.fields import Fields

MAX_PER_PAGE = 500


@dataclass(frozen=True)
class Pagination:
    page: int
    per_page: int
    total: int = 0

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.per_page

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.per_page))

    @property
    def sql(self) -> str:
        return f"limit {self.per_page} offset {self.offset}"


def paging_of(query: Fields, per_page: int, total: int = 0) -> Pagination:
    return Pagination(query.page(), query.integer("per_page", per_page, 1, MAX_PER_PAGE), total)
