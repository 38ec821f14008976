"""An invented city's register. Change it, and its site and gold change with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random

STATUS_WORDS = {"for_sale": "可售", "reserved": "已认购", "sold": "已售", "not_for_sale": "不可售"}

_DISTRICTS = ("杉湖区", "鹭岭区", "枫桥县")
_FIRST_WORDS = (
    "栖霞",
    "澜溪",
    "翠微",
    "锦麟",
    "云杉",
    "望舒",
    "听涛",
    "青禾",
    "瑞雪",
    "星渚",
    "沐阳",
    "兰汀",
    "芷岸",
    "松月",
)
_LAST_WORDS = ("花园", "雅苑", "公馆", "华庭", "名邸", "新村", "家园")
_ROADS = ("鹿鸣路", "采薇街", "蒹葭路", "清和大道", "白榆路")
_DEVELOPERS = ("砚山", "禾川", "岚泽", "朴石")


@dataclass
class Unit:
    id: int
    number: str
    floor: int
    gross_area: Decimal
    inner_area: Decimal
    usage: str
    status: str
    """A key of `STATUS_WORDS`."""
    unit_price: int
    extra: dict[str, str] = field(default_factory=dict)
    """More labels with their texts: a new column."""

    @property
    def total_price(self) -> int:
        return round(self.gross_area * self.unit_price)


@dataclass
class Building:
    id: int
    name: str
    total_floors: int
    units: list[Unit]


@dataclass
class Project:
    id: int
    name: str
    district: str
    address: str
    developer: str
    permit_no: str
    issue_date: date
    buildings: list[Building]
    extra: dict[str, str] = field(default_factory=dict)
    """More labels with their texts, on the project's page."""
    extra_tables: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    """More tables on the project's page, each under its name."""


@dataclass
class City:
    name: str
    projects: list[Project]
    is_down: bool = False
    """Every page is a maintenance notice."""

    @property
    def districts(self) -> list[str]:
        return sorted({project.district for project in self.projects})

    def buildings(self) -> Iterator[tuple[Project, Building]]:
        return ((project, building) for project in self.projects for building in project.buildings)

    def units(self) -> Iterator[tuple[Project, Building, Unit]]:
        return ((project, building, unit) for project, building in self.buildings() for unit in building.units)


def invent_city(name: str, seed: int = 0, projects: int = 10) -> City:
    """The same city for the same name and seed. Most projects lie in one district, so that its list has pages."""
    random = Random(f"{name}/{seed}")
    names = random.sample([first + last for first in _FIRST_WORDS for last in _LAST_WORDS], projects)
    return City(name, [_project(name, 101 + index, title, random) for index, title in enumerate(names)])


def _project(city: str, number: int, name: str, random: Random) -> Project:
    district = _DISTRICTS[{3: 1, 6: 2, 8: 1}.get(number % 10, 0)]
    price = random.randrange(9_000, 26_000, 100)
    return Project(
        number,
        name,
        district,
        f"{district}{random.choice(_ROADS)}{random.randint(1, 300)}号",
        f"{city}{random.choice(_DEVELOPERS)}房地产开发有限公司",
        f"{city[0]}房预售字第2024{number:04}号",
        date(2024, 1, 8) + timedelta(days=random.randrange(330)),
        [_building(number * 10 + place, f"{place}号楼", price, random) for place in range(1, 2 + number % 2)],
    )


def _building(number: int, name: str, price: int, random: Random) -> Building:
    floors = random.randint(3, 4)
    areas = [Decimal(random.randint(6_000, 14_500)).scaleb(-2) for _ in range(2)]
    units = [
        Unit(
            number * 100 + floor * 10 + door,
            f"{floor:02}{door:02}",
            floor,
            area,
            round(area * Decimal("0.81"), 2),
            "商铺" if floor == 1 else "住宅",
            random.choices(list(STATUS_WORDS), weights=(9, 1, 8, 1))[0],
            price + 80 * floor,
        )
        for floor in range(1, floors + 1)
        for door, area in enumerate(areas, 1)
    ]
    return Building(number, name, floors, units)
