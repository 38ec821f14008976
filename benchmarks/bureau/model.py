"""What the bureau publishes. Everything follows from a project's number, so no site is held in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

STATUSES = {"sold": "已售", "for_sale": "可售", "reserved": "已认购", "not_for_sale": "不可售"}
PROJECTS_PER_PAGE = 300
# Dongguan has 18.6 unit pages to each grid and project page.
UNIT_PAGES_PER_PROJECT = 19

_NAMES = "青竹 望江 翠屏 云栖 金桂 临湖 听松 锦溪 晴川 梧桐 鹿鸣 白鹭 枫林".split()  # noqa: SIM905
_USAGES = ("住宅", "住宅", "住宅", "住宅", "办公", "商铺", "车库")


class Unit(NamedTuple):
    unit_no: str
    floor: int
    gross_area: float
    inner_area: float
    usage: str
    sale_status: str
    unit_price: float
    has_page: bool

    @property
    def total_price(self) -> float:
        return round(self.unit_price * self.gross_area)


@dataclass(frozen=True)
class Bureau:
    """Each project has a page and one building."""

    projects: int
    dead_share: float = 0
    """Of all requests. The dead links are those of further units, which only their grid describes."""
    has_validators: bool = False
    listed_units: int = 0
    """If set, each building lists this many units in a table, and units have no pages."""
    day: int = 0
    """Each day, one more unit of each building is sold."""
    sales: frozenset[tuple[int, int]] = frozenset()
    """Further sold units, by project and number. The list of projects does not show these sales."""

    @property
    def units_per_project(self) -> float:
        dead = (UNIT_PAGES_PER_PROJECT + 2) * self.dead_share / (1 - self.dead_share)
        return self.listed_units or UNIT_PAGES_PER_PROJECT + dead

    def gold(self) -> Iterator[tuple[object, ...]]:
        """The header and rows of a gold file."""
        yield "project_name", "unit_no", "floor", "gross_area", "inner_area", "usage", "sale_status", "total_price"
        for project in range(self.projects):
            for unit in units_of(self, project):
                inner_area = unit.inner_area if unit.has_page or self.listed_units else ""
                facts = (unit.gross_area, inner_area, unit.usage, unit.sale_status, unit.total_price)
                yield project_name(project), unit.unit_no, unit.floor, *facts


def bureau_of(pages: int, dead_share: float = 0, has_validators: bool = False) -> Bureau:
    """A bureau with about this many live pages."""
    return Bureau(round(pages / (UNIT_PAGES_PER_PROJECT + 2)), dead_share, has_validators)


def project_name(project: int) -> str:
    return f"{_NAMES[project % len(_NAMES)]}花园{project // len(_NAMES) + 1}期"


@lru_cache(maxsize=256)
def units_of(bureau: Bureau, project: int) -> list[Unit]:
    """Buildings differ in size and shape, and no two units have the same price."""
    random = Random(project)
    count = bureau.listed_units or round(bureau.units_per_project * random.uniform(0.4, 1.6))
    live_share = 0 if bureau.listed_units else UNIT_PAGES_PER_PROJECT / bureau.units_per_project
    per_floor = random.randint(3, 6) + count // 40
    areas = [round(random.uniform(45, 180), 2) for _ in range(per_floor)]
    usage, units = random.choice(_USAGES), []
    for number in range(count):
        floor, door = divmod(number, per_floor)
        status = random.choices(list(STATUSES), (6, 3, 1, 1))[0]
        units.append(
            Unit(
                f"{floor + 1}{door + 1:02}",
                floor + 1,
                areas[door],
                round(areas[door] * 0.81, 2),
                usage,
                "sold" if number < bureau.day or (project, number) in bureau.sales else status,
                round(random.uniform(8_000, 26_000), 2),
                random.random() < live_share,
            )
        )
    return units
