import asyncio
import random
from decimal import Decimal

import pytest

from gleanery.readers.tables.json_tables import tables_in
from gleanery.scout.experiments import altered, settle
from gleanery.scout.line_up import Conversion, line_up
from gleanery.tables.model import WebTable


def table(labels, rows):
    return WebTable("list", None, labels.split(), [list(map(str, row)) for row in rows])


def keys_of(found):
    return {column.label: column.candidates for column in found.columns}


def test_the_name_is_told_from_a_slug_and_an_id_whatever_the_order_of_rows():
    rows = [{"id": n, "slug": f"wu-{n}", "xmmc": f"雾杉{n}期", "kfs": f"{n % 3}号置业"} for n in range(30)]
    shown = random.Random(1).sample(rows, 10)
    found = line_up(table("项目名称 开发企业", [(row["xmmc"], row["kfs"]) for row in shown]), tables_in(rows)[0])
    assert keys_of(found) == {"项目名称": ["xmmc"], "开发企业": ["kfs"]}
    assert list(found.pairs.values()) == [row["id"] for row in shown]


def test_arrays_of_arrays_are_keyed_by_position():
    sent = tables_in({"data": [[7, "101", 88.5], [9, "102", 90]]})[0]
    found = line_up(table("房号 面积", [("101", "88.50"), ("102", "90.00")]), sent)
    assert keys_of(found) == {"房号": ["1"], "面积": ["2"]}


@pytest.mark.parametrize(
    ("values", "cells", "expected"),
    [
        ([1739915, 860000], ["173.99万", "86.00万"], Conversion(Decimal("0.0001"), "万")),
        ([129900, 5000], ["¥1,299", "¥50"], Conversion(Decimal("0.01"))),
        ([1, 2], ["1号楼", "2号楼"], Conversion(suffix="号楼")),
        ([1709568000000, 1709654400000], ["2024年3月5日", "2024年3月6日"], Conversion(date="ms")),
        (["2024-03-05 09:00:00", None], ["2024/03/05", "--"], Conversion()),
        ([88.5, 90], ["88.5", "91"], None),
    ],
)
def test_units_and_dates_are_learned(values, cells, expected):
    sent = tables_in([{"a": name, "b": name * 2, "v": value} for name, value in zip("甲乙", values, strict=True)])[0]
    shown = table("一 二 值", [(name, name * 2, cell) for name, cell in zip("甲乙", cells, strict=True)])
    assert line_up(shown, sent, "Asia/Shanghai").columns[2].keys.get("v") == expected


def test_another_table_does_not_line_up():
    sent = tables_in([{"id": 1, "title": "首页"}, {"id": 2, "title": "政策"}])[0]
    assert line_up(table("序号 房号 面积", [(1, "101", 88), (2, "102", 90)]), sent) is None


def test_an_experiment_tells_keys_apart_that_the_rows_cannot():
    rows = [{"id": n, "fh": f"10{n}", "mj": 80 + n, "lc": 1, "dy": 1, "sc": 0, "zt": 0, "bz": None} for n in (5, 6)]

    def page(sent):
        cells = [
            (one["fh"], one["mj"], one["dy"], ["可售", "已售"][one["zt"]], one["bz"] or "", "查看") for one in sent
        ]
        return table("房号 面积 单元 状态 备注 操作", cells)

    async def show(keys):
        return page(altered(rows, keys))

    found = line_up(page(rows), tables_in(rows)[0])
    assert keys_of(found)["单元"] == ["lc", "dy"]
    asyncio.run(settle([column for column in found.columns if not column.is_sure], page(rows), show))
    assert keys_of(found) == {
        "房号": ["fh"],
        "面积": ["mj"],
        "单元": ["dy"],
        "状态": ["zt"],
        "备注": ["bz"],
        "操作": [],
    }
    assert (found.columns[3].codes, found.columns[4].codes) == ({"zt": {"0": "可售"}}, {})
