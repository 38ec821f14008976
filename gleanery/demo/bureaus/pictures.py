"""An invented site that gives units only as pictures. Drawing them needs a Chinese font on the machine."""

import io
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from gleanery.demo.bureaus import markup
from gleanery.demo.bureaus.model import STATUS_WORDS, Building, City, Project
from gleanery.demo.server import NOT_FOUND, ReceivedRequest, Response

_LABELS = ("楼层", "房号", "建筑面积(㎡)", "套内面积(㎡)", "用途", "单价(元/㎡)", "总价(元)", "销售状态")
_FONTS = ("wqy-microhei.ttc", "NotoSansCJK-Regular.ttc", "PingFang.ttc", "msyh.ttc")
_COLUMN_WIDTH, _ROW_HEIGHT, _MARGIN = 130, 40, 70


def answer(city: City, asked: ReceivedRequest) -> Response:
    """A project with several buildings links to their pictures, and any other shows its one on the building's page."""
    fields = asked.fields()
    project, found = markup.find_project(city, fields.get("id")), markup.find_building(city, fields.get("building"))
    if asked.path == "/":
        rows = ((f'<a href="project?id={one.id}">{one.name}</a>', one.district, one.developer) for one in city.projects)
        body = f"<h2>楼盘列表</h2>{markup.list_table(('项目名称', '所在区县', '开发企业'), rows)}"
    elif asked.path == "/project" and project:
        body = _project(project)
    elif asked.path == "/building" and found:
        details = markup.detail_table(markup.building_facts(found[1]))
        body = f'<h2>楼栋信息</h2>{details}<p><img src="/upload/p.jpg?building={found[1].id}"></p>'
    elif asked.path == "/upload/p.jpg" and found:
        return Response(price_list_picture(found[1]), content_type="image/jpeg")
    else:
        return NOT_FOUND
    return Response(markup.document(city, "商品房", f'<img src="/logo.png" alt="">{body}'))


def chinese_font(size: int = 18) -> ImageFont.FreeTypeFont | None:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return None


def picture_of(
    title: str, labels: Sequence[str], rows: Sequence[Sequence[str | None]], skew: float = 0, is_ruled: bool = True
) -> bytes:
    """A table as a JPEG file. `None` merges a cell with the one above it, and `skew` is in degrees."""
    xs = [_MARGIN + _COLUMN_WIDTH * at for at in range(len(labels) + 1)]
    image = Image.new("RGB", (xs[-1] + _MARGIN, _ROW_HEIGHT * (len(rows) + 1) + 2 * _MARGIN), "white")
    draw, font = ImageDraw.Draw(image), chinese_font()
    draw.text((image.width / 2, _MARGIN / 2), title, "black", chinese_font(24), anchor="mm")
    for column, (left, right) in enumerate(pairwise(xs)):
        texts = [labels[column], *(row[column] for row in rows)]
        starts = [number for number, text in enumerate(texts) if text is not None]
        for first, end in pairwise([*starts, len(texts)]):
            top, bottom = _MARGIN + _ROW_HEIGHT * first, _MARGIN + _ROW_HEIGHT * end
            draw.rectangle((left, top, right, bottom), None if first else "#dde6f2", "black", int(is_ruled))
            draw.text(((left + right) / 2, (top + bottom) / 2), texts[first] or "", "black", font, anchor="mm")
    if skew:
        image = image.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    image.save(packed := io.BytesIO(), "JPEG", quality=70)
    return packed.getvalue()


def _project(project: Project) -> str:
    buildings = [markup.building_facts(one) for one in project.buildings]
    for facts, one in zip(buildings, project.buildings, strict=True):
        if len(buildings) > 1:
            facts["一房一价"] = f'<a href="/upload/p.jpg?building={one.id}">查看</a>'
        else:
            facts["操作"] = f'<a href="building?building={one.id}">查看</a>'
    details, view = markup.detail_table(markup.project_facts(project)), '<img src="/upload/view.jpg" alt="效果图">'
    return f"<h2>项目信息</h2>{view}{details}<h3>楼栋列表</h3>{markup.facts_table(buildings)}"


def price_list_picture(building: Building) -> bytes:
    rows = [
        (
            None if at and building.units[at - 1].floor == unit.floor else str(unit.floor),
            *map(str, (unit.number, unit.gross_area, unit.inner_area, unit.usage, unit.unit_price, unit.total_price)),
            STATUS_WORDS[unit.status],
        )
        for at, unit in enumerate(building.units)
    ]
    return picture_of("商品房销售价格表", _LABELS, rows, skew=0.8 * (building.id % 3 - 1))
