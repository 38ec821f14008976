from hypothesis import given
from hypothesis import strategies as st

from gleanery.page.parse import Page, parse_page
from gleanery.tables.model import WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import TableVocabulary
from tests.tables.generator import sample

PIECES = [
    *(
        f"<{end}{tag}>"
        for tag in ("table", "tr", "td", "th", "div", "ul", "li", "dl", "dt", "dd", "b")
        for end in ("", "/")
    ),
    *("<tr><td>", "<td colspan=3>", "<td rowspan=2>", "<td colspan=x>", "<td bgcolor=red>", "<td title='a：1 b：2'>"),
    *("<a href=x>", "</a>", "<br>", "<div style=display:none>", "<input>", "<i style=background:red></i>"),
    *("名称", "地址：", "：", "价格：12", "可售", "已售", "101", "102", "1F", "■", "合计", "|", "Name"),
]


def test_generated_records_come_back_exactly():
    wrong = []
    for one in map(sample, range(400)):
        found = read_tables(parse_page(one.body))
        if [(table.kind, table.labels, table.rows) for table in found] != [(one.kind, one.labels, one.rows)]:
            wrong.append(one.recipe)
    assert wrong == []


@given(st.lists(st.sampled_from(PIECES), min_size=10, max_size=120))
def test_any_markup_gives_well_formed_tables(pieces):
    page = parse_page(f"<html><body>{''.join(pieces)}</body></html>".encode())
    assert isinstance(page, Page)
    tables = read_tables(page, TableVocabulary(status_words=frozenset({"可售", "已售"})))
    for table in tables:
        widths = {len(row) for row in table.rows} | ({len(table.labels)} if table.labels else set())
        assert len(widths) == 1
        assert all(row < len(table.rows) and 0 <= column < max(widths) for row, column, _ in table.anchors)
        assert len(table.legend_words) in (0, len(table.rows))
        assert all(row < len(tables[table.parent].rows) for row in table.parent_rows)
        assert WebTable.from_stored(table.to_stored()) == table


def test_huge_spans_cost_no_more_than_small_ones(read):
    [table] = read(
        "<table><tr><th colspan=100000>名称<th>价格<tr><td colspan=100000 rowspan=99999999999>甲<td>1<tr><td>2</table>"
    )
    assert (table.labels, table.rows) == (["名称", "价格"], [["甲", "1"], ["甲", "2"]])


def test_a_long_table_is_read_whole(read):
    [table] = read(f"<table><tr><td>名称<td>价格{''.join(f'<tr><td>第{n}号<td>{n}' for n in range(5_000))}</table>")
    assert (len(table.rows), table.rows[-1]) == (5_000, ["第4999号", "4999"])
