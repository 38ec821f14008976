"""The middle of a long list is not analysed, and comes out as if it had been."""

import pytest

from gleanery.page.parse import parse_page
from gleanery.tables import long_lists
from gleanery.tables.read import read_tables

HEADER = "<tr><td>房号</td><td>用途</td><td>建筑面积</td></tr>"
ROWS = {
    "plain": "<tr><td>{n}</td><td>住宅</td><td>{n}.5</td></tr>",
    "striped links": "<tr class='r{odd}'><td><a href='u?id={n}'>{n}</a></td><td>住宅</td><td><b>{n}.5</b>㎡</td></tr>",
    "clickable rows": "<tr onclick='show({n})'><td>{n}</td><td>住宅</td><td>{n}.5</td></tr>",
}
ODDITIES = [
    HEADER,
    "<tr><td>小计</td><td>住宅</td><td>900.5</td></tr>",
    "<tr><td></td><td></td><td></td></tr>",
    "<tr><td>7</td><td></td><td>9.5</td></tr>",
    "<tr><td colspan=3>二单元</td></tr>",
    "<tr style='display:none'><td>1</td><td>住宅</td><td>2.5</td></tr>",
]


def long_page(row, oddity):
    rows = [row.format(n=n, odd=n % 2) for n in range(101, 401)]
    rows.insert(150, oddity)
    other = "<table><tr><td>项目名称：</td><td><a href='p'>澜溪花园</a></td><td>地址：</td><td>鹿鸣路</td></tr></table>"
    return parse_page(f"<body>{other}<h2>房源</h2><table>{HEADER}{''.join(rows)}</table></body>".encode())


@pytest.mark.parametrize(
    ("row", "oddity"), [*((row, "") for row in ROWS.values()), *((ROWS["plain"], oddity) for oddity in ODDITIES)]
)
def test_a_long_list_reads_as_it_does_in_full(row, oddity, monkeypatch):
    page = long_page(row, oddity)
    abridged = read_tables(page)
    monkeypatch.setattr(long_lists, "MIN_ROWS", 10_000)
    assert [(t, t.anchors, t.element) for t in abridged] == [(t, t.anchors, t.element) for t in read_tables(page)]


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_like_rows_are_not_analysed(row):
    assert len(long_lists.read_abridged(long_page(row, ""), read_tables)[-1].rows) == 300
