"""A single-page application: an empty shell, and JSON services behind it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import STATUS_WORDS, City, Project, Unit
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_CODES = {status: code for code, status in enumerate(STATUS_WORDS)}
_SHELL = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>房产信息网</title></head>
<body><div id="app"></div><script src="/app.js"></script></body></html>"""
_WORDS = json.dumps([STATUS_WORDS[status] for status in _CODES], ensure_ascii=False)
_SCRIPT = f"const STATUS_WORDS = {_WORDS};\n{Path(__file__).with_suffix('.js').read_text('utf-8')}"

# What the scout learns by itself, for a machine that has no browser.
SETTINGS: dict[str, Any] = {
    "endpoints": {
        "projects": {
            "url": "/api/projects",
            "paging": {"field": "page"},
            "labels": {
                "xmmc": "项目名称",
                "xzq": "所在区县",
                "zl": "项目地址",
                "kfs": "开发企业",
                "xkz": "预售许可证号",
            },
        },
        "buildings": {"for_each": "projects", "url": "/api/projects/{id}/buildings"},
        "units": {
            "for_each": "buildings",
            "url": "/api/units",
            "send": "json",
            "fields": {"buildingId": "{id}", "limit": 5},
            "paging": {"field": "offset", "first": 0, "step": 5},
            "labels": {"zt": "销售状态"},
            "values": {"zt": {str(code): STATUS_WORDS[status] for status, code in _CODES.items()}},
        },
    },
    "labels": {"id": "ignore"},
}


def answer(city: City, asked: ReceivedRequest) -> Response:
    steps = asked.path.strip("/").split("/")
    match steps:
        case [""]:
            return Response(_SHELL)
        case ["app.js"]:
            return Response(_SCRIPT, content_type="text/javascript; charset=utf-8")
        case ["api", "projects"]:
            part = markup.slice_of(city.projects, asked.fields().get("page", 1))
            return _json({"total": part.total, "list": [_project(project) for project in part.items]})
        case ["api", "projects", number, "buildings"] if project := markup.find_project(city, number):
            return _json(
                [
                    {
                        "id": one.id,
                        "buildingName": one.name,
                        "totalFloors": one.total_floors,
                        "totalUnits": len(one.units),
                    }
                    for one in project.buildings
                ]
            )
        case ["api", "units"] if asked.method == "POST":
            return _units(city, json.loads(asked.body))
    return NOT_FOUND


def _project(project: Project) -> dict[str, object]:
    facts = {"xmmc": project.name, "xzq": project.district, "zl": project.address, "kfs": project.developer}
    return {"id": project.id, **facts, "xkz": project.permit_no, **project.extra, **project.extra_tables}


def _units(city: City, sent: Mapping[str, int]) -> Response:
    if (found := markup.find_building(city, str(sent.get("buildingId")))) is None:
        return NOT_FOUND
    units = found[1].units
    return _json({"totalCount": len(units), "rows": list(map(_unit, units[sent["offset"] :][: sent["limit"]]))})


def _unit(unit: Unit) -> dict[str, object]:
    areas = {"grossArea": float(unit.gross_area), "innerArea": float(unit.inner_area)}
    sale = {"usage": unit.usage, "totalPrice": unit.total_price, "zt": _CODES[unit.status]}
    return {"roomNo": unit.number, "floor": unit.floor, **areas, **sale, **unit.extra}


def _json(data: object) -> Response:
    return Response(json.dumps({"code": 0, "data": data}, ensure_ascii=False), content_type="application/json")
