"""The demo's bureaus: six invented cities, and a portal that shows part of the first."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

from gleanery.crawl.chromium.program import has_browser
from gleanery.demo.bureaus import attachments, cards, frames, get_pager, json_service, postback, script_pager
from gleanery.demo.bureaus.model import City, invent_city
from gleanery.demo.sample import Sample
from gleanery.demo.server import ReceivedRequest, Response

STYLES: dict[str, Callable[[City, ReceivedRequest], Response]] = {
    "get_pager": get_pager.answer,
    "postback": postback.answer,
    "script_pager": script_pager.answer,
    "frames": frames.answer,
    "json": json_service.answer,
    "cards": cards.answer,
    **{extension: partial(attachments.answer, extension) for extension in ("xlsx", "docx", "pdf")},
}
_CITIES = (
    ("yunlan", "云岚市", "get_pager"),
    ("qingzhu", "晴渚市", "postback"),
    ("luting", "鹭汀市", "script_pager"),
    ("songlan", "嵩澜市", "frames"),
    ("tangyu", "棠屿市", "json"),
    ("heyang", "荷漾市", "xlsx"),
)
_MAINTENANCE = "<html><head><title>通知</title></head><body><h1>系统维护中，请稍后访问</h1></body></html>"


@dataclass
class Bureau:
    """A city's site, which starts at `/` in every style. Set another `style` to redesign it."""

    city: City
    style: str

    def __call__(self, asked: ReceivedRequest) -> Response:
        if self.city.is_down and asked.path != "/robots.txt":
            return Response(_MAINTENANCE)
        return STYLES[self.style](self.city, asked)


def samples() -> list[Sample]:
    cities = {key: invent_city(name, projects=4 if style == "xlsx" else 10) for key, name, style in _CITIES}
    bureaus = [
        bureau(cities[key], style, key, f"{key}_bureau", priority=1, is_scouted=has_browser())
        for key, _, style in _CITIES
    ]
    key = _CITIES[0][0]
    return [*bureaus, bureau(portal_of(cities[key]), "cards", key, "homes_portal")]


def bureau(
    city: City, style: str, key: str = "yunlan", site: str = "bureau", priority: int = 0, is_scouted: bool = False
) -> Sample:
    """The city's site in one of `STYLES`, with gold for the city as it is now.

    Unless it `is_scouted`, the JSON style's site file names its endpoints.
    """
    settings = {"crawl": {"delay_s": 0}, **({"priority": priority} if priority else {})}
    settings |= json_service.SETTINGS if style == "json" and not is_scouted else {}
    return Sample(site, "real_estate", Bureau(city, style), city=key, settings=settings, gold=gold_of(city, style))


def portal_of(city: City) -> City:
    """Half of the city's projects and two more, as a portal has them: looser addresses, and one sale behind."""
    projects = deepcopy(city.projects[::2])
    for project in projects:
        project.address = project.address.removeprefix(project.district)
    names = {project.name for project in city.projects}
    others = invent_city(city.name, seed=1, projects=2 * len(names)).projects[len(names) :]
    portal = City(city.name, [*projects, *[project for project in others if project.name not in names][:2]])
    next(unit for _, _, unit in portal.units() if unit.status == "sold").status = "for_sale"
    return portal


def gold_of(city: City, style: str) -> dict[str, list[dict[str, object]]]:
    """The rows that a right crawl of the city's site gives."""
    gold: dict[str, list[dict[str, object]]] = {
        "project": [
            {"project_name": one.name, "district": one.district, "address": one.address, "developer": one.developer}
            for one in city.projects
        ],
        "building": [{"project_name": project.name, "building_name": one.name} for project, one in city.buildings()],
        "unit": [
            {
                "project_name": project.name,
                "building_name": building.name,
                "unit_no": unit.number,
                "floor": unit.floor,
                "gross_area": unit.gross_area,
                "inner_area": unit.inner_area,
                "usage": unit.usage,
                "total_price": unit.total_price,
                "sale_status": unit.status,
            }
            for project, building, unit in city.units()
        ],
    }
    if style == "get_pager":
        gold["permit"] = [{"permit_no": one.permit_no, "issue_date": one.issue_date} for one in city.projects]
    return gold
