"""Crawling invented JSON services, named in a site file or declared by a table's markup."""

import json
import random
from datetime import UTC, datetime

import pytest

from gleanery.crawl.engine import crawl
from gleanery.crawl.navigation.endpoints import endpoint_of, first_request, paging_value, with_paging_value
from gleanery.crawl.navigation.service_paging import service_page
from gleanery.crawl.reading import Snapshot
from gleanery.crawl.store import open_store
from gleanery.crawl.walk import walk
from gleanery.demo.bureaus.markup import detail_table, list_table
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.errors import InputError
from gleanery.project.navigation_settings import Endpoint
from gleanery.readers.factory import reader_for
from gleanery.state.database import open_state

BASE = "http://fc.example/"
ROWS = [{"id": n, "项目名称": f"{'澜砚杉鹿雾'[n % 5]}溪花园{n}期", "项目地址": f"鹿鸣路{n}号"} for n in range(1, 14)]
NAMES = [row["项目名称"] for row in ROWS]
SHELL = '<html><body><div id="app"></div></body></html>'


def page(number):
    return ROWS[(int(number) - 1) * 5 : int(number) * 5]


def answer(value, **headers):
    return Response(json.dumps(value), content_type="application/json", headers=headers)


@pytest.fixture
def run(serve, make_project):
    """Crawls a site whose `/api` is `service`. Gives the summary, the rows by label, and the requests of `/api`."""
    site = {}

    def app(asked):
        if not asked.path.startswith("/api"):
            return Response(site["pages"][asked.path]) if asked.path in site["pages"] else NOT_FOUND
        site["asked"].append(asked)
        given = site["service"](json.loads(asked.body) if asked.body[:1] == b"{" else asked.fields(), asked)
        return given if isinstance(given, Response) else answer(given)

    url = serve(app)

    def run(endpoints, service, pages=None):
        site.update(service=service, pages={"/": SHELL, **(pages or {})}, asked=[])
        project = make_project({"sites/fc.yaml": f"domain: real_estate\nstart: [{url}/]\nendpoints: {{{endpoints}}}"})
        partition = project.partition("all/fc")
        with open_state(project.data) as state, open_store(partition) as store:
            summary = crawl(store, partition, reader := reader_for(project, partition), state)
            store.connection.execute("update readings set reader_version = ''")  # so the snapshots alone must do
            tables = [
                one for visit in walk(store, partition, reader) for one in visit.reading.extraction.get("tables", [])
            ]
        rows = [dict(zip(table["labels"], row, strict=True)) for table in tables for row in table["rows"]]
        return summary, rows, site["asked"]

    return run


def linked(sent, asked):
    number = int(sent.get("p", 1))
    onward = {"Link": f'</api?p=1>; rel="first", </api?p={number + 1}>; rel="next"'} if number < 3 else {}
    return answer(page(number), **onward, **{"X-Total-Count": 13})


def by_cursor(sent, asked):
    number = len(sent.get("after", "")) + 1
    return {"total": 13, "rows": page(number), "meta": {"after": "x" * number if number < 3 else None}}


def by_address(sent, asked):
    number = int(sent.get("at", 1))
    return {"count": 13, "results": page(number), "next": f"/api/more?at={number + 1}" if number < 3 else None}


def bare_rows(sent, asked):
    cells = (f"<tr><td>{row['项目名称']}</td><td>{row['项目地址']}</td></tr>" for row in page(sent["p"]))
    return {"total": 13, "pages": 3, "html": "".join(cells)}


WAYS = {
    "capped offset": (
        "url: /api, fields: {limit: 50}, paging: {field: at, first: 0, step: 50}",
        lambda sent, _: {"total": 13, "rows": ROWS[int(sent["at"]) :][:5]},
    ),
    "nested body": (
        "url: /api, send: json, fields: {page: {size: 5}, filter: {city: x}}, paging: {field: page.current}",
        lambda sent, _: {"total": 13, "rows": page(sent["page"]["current"]) if sent["filter"] == {"city": "x"} else []},
    ),
    "number in the path": (
        "url: '/api/{n}.json', paging: {field: n}",
        lambda _, asked: {"total": 13, "totalPages": 3, "rows": page(asked.path[5])},
    ),
    "keyed rows": (
        "url: /api, send: post, fields: {size: 5}, paging: {field: p}",
        lambda sent, _: {"total": 13, "data": {row["id"]: row for row in page(sent["p"])}},
    ),
    "cursor": ("url: /api, paging: {field: after, cursor: meta.after}", by_cursor),
    "next address": ("url: /api, fields: {kind: all}", by_address),
    "headers": ("url: /api", linked),
    "bare rows": ("url: /api, paging: {field: p}, labels: {0: 项目名称, 1: 项目地址}", bare_rows),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_paging_reads_all_rows_with_one_request_a_page(run, way):
    settings, service = WAYS[way]
    summary, rows, asked = run(f"projects: {{{settings}}}", service)
    assert [row["项目名称"] for row in rows] == NAMES
    assert (summary.status, summary.stated_records, summary.collected_records, len(asked)) == ("complete", 13, 13, 3)


@pytest.mark.parametrize("counts", [{"pages": 3}, {"total": 13}])
def test_an_empty_page_before_the_stated_last_is_passed(run, counts):
    pages = {"1": page(1), "2": [], "3": ROWS[5:], "4": []}
    summary, rows, _ = run(
        "projects: {url: /api, paging: {field: p}}", lambda sent, _: {**counts, "rows": pages[sent["p"]]}
    )
    assert (summary.status, len(rows)) == ("complete", 13)


def test_without_counts_an_empty_page_ends_a_list_of_full_pages(run):
    summary, rows, _ = run(
        "projects: {url: /api, paging: {field: p}}", lambda sent, _: page(sent["p"]) if int(sent["p"]) < 3 else []
    )
    assert (summary.status, len(rows)) == ("complete", 10)


def test_a_total_of_zero_beside_rows_does_not_end_the_list(run):
    _, rows, _ = run("projects: {url: /api, paging: {field: p}}", lambda sent, _: {"total": 0, "rows": page(sent["p"])})
    assert len(rows) == 13


def test_a_declared_service_with_other_keys_makes_the_crawl_incomplete(run):
    summary, rows, _ = run("", lambda *_: page(1), {"/": SPELLED_OUT + NAMED})
    assert (summary.status, rows) == ("incomplete", [])
    assert "none of the labelled keys" in summary.reasons[0]


def test_a_page_that_gains_only_a_link_header_is_read_again(run):
    run("projects: {url: /api}", lambda *_: answer(page(1)))
    assert len(run("projects: {url: /api}", linked)[1]) == 13


def test_a_secret_that_a_link_header_echoes_is_sent_again_but_not_saved(run, monkeypatch, tmp_path):
    monkeypatch.setenv("API_KEY", "kumquat-0451")

    def service(sent, asked):
        onward = {} if "p" in sent else {"Link": f'</api?key={sent["key"]}&p=2>; rel="next"'}
        return answer(page(sent.get("p", 1)), **onward)

    _, _, asked = run("projects: {url: '/api?key=${API_KEY}'}", service)
    assert [one.fields()["key"] for one in asked] == ["kumquat-0451"] * 2
    assert not any(b"kumquat" in file.read_bytes() for file in tmp_path.rglob("*.sqlite*"))


@pytest.mark.parametrize(
    ("endpoints", "value", "words"),
    [
        ("", {"total": 13, "rows": page(1)}, "states 13 records, but 5"),
        ("", {"total": 13, "rows": []}, "states 13 records, but 0"),
        ("", {"hasMore": True, "rows": page(1)}, "`paging`"),
        (
            ", units: {for_each: projects, url: '/lost/{id}'}",
            page(1),
            "Every request of the endpoint `units` failed (5)",
        ),
        (", units: {for_each: projects, url: '/api/{code}'}", page(1), "no row has `code`"),
    ],
)
def test_a_service_that_was_not_read_whole_makes_the_crawl_incomplete(run, endpoints, value, words):
    summary, _, _ = run("projects: {url: /api}" + endpoints, lambda *_: value)
    assert summary.status == "incomplete"
    assert words in " ".join(summary.reasons)


def test_rows_of_html_lead_to_a_service_by_the_parameters_of_their_links(run):
    buildings = list_table(("楼栋名称", "总层数"), [(f'<a href="/b?id={n}">{n}号楼</a>', "6") for n in (7, 8)])
    endpoints = "buildings: {url: /blocks}, units: {for_each: buildings, url: '/api?of={id}'}"
    _, rows, _ = run(endpoints, lambda sent, _: [{"房号": sent["of"] + "01", "楼层": 1}], {"/blocks": buildings})
    assert [row["房号"] for row in rows if "房号" in row] == ["701", "801"]


def test_a_code_without_a_word_is_left_blank_with_a_reason(run):
    units = [{"房号": f"10{n}", "yt": code, "zj": code} for n, code in enumerate([0, 7, "车位"])]
    endpoints = "units: {url: /api, labels: {yt: 用途}, values: {yt: {0: 住宅, 1: 商业}, zj: {0: 面议}}}"
    summary, rows, _ = run(endpoints, lambda *_: units)
    assert [(row["用途"], row["zj"]) for row in rows] == [("住宅", "面议"), ("", "7"), ("车位", "车位")]
    assert "code 7 of 用途" in summary.reasons[0]


SPELLED_OUT = """<table data-url="/api" data-pagination="true" data-side-pagination="server" data-page-size="5">
<tr><th data-field="mc" data-formatter="named">项目名称</th><th data-field="dz">项目地址</th>
<th data-formatter="actions">操作</th></tr></table>
<script>function actions(value, row) { return '<a href="/api/drop/' + row.id + '">删除</a>' }</script>"""
LISTED = """<table data-options="url:'/api',pagination:true,pageSize:5">
<tr><th field="mc" formatter="named">项目名称</th><th data-options="field:'dz'">项目地址</th></tr></table>"""
NAMED = """<script>function named(value, row) { return '<a href="/p/' + row.id + '">' + value + '</a>' }</script>"""


@pytest.mark.parametrize(("markup", "method"), [(SPELLED_OUT, "GET"), (LISTED, "POST")])
def test_markup_that_declares_its_service_needs_no_setting(run, markup, method):
    def service(sent, asked):
        rows = page(sent["page"]) if method == "POST" else ROWS[int(sent["offset"]) :][: int(sent["limit"])]
        return {"total": 13, "rows": [{"id": row["id"], "mc": row["项目名称"], "dz": row["项目地址"]} for row in rows]}

    details = detail_table({"项目名称": NAMES[6], "开发商": "砚山置业有限公司", "所在区县": "杉湖区"})
    summary, rows, asked = run("", service, {"/": markup + NAMED, "/p/7": details})
    assert [row for row in rows if "项目地址" in row] == [{key: row[key] for key in list(row)[1:]} for row in ROWS]
    assert [row["项目名称"] for row in rows if "开发商" in row] == [NAMES[6]]
    assert (summary.status, [one.method for one in asked]) == ("complete", [method] * 3)


def test_a_declared_column_that_shows_words_for_codes_is_not_read_raw(run):
    worded = "<script>function named(value) { return value == 1 ? '甲' : '乙' }</script>"
    _, rows, asked = run("", lambda *_: page(1), {"/": SPELLED_OUT + worded})
    assert (rows, asked) == ([], [])


def test_a_body_is_posted_with_its_own_types():
    endpoint = Endpoint(
        url="/api",
        body='{"a": "{id}", "b": [{id}, null], "t": "{t}", "on": true, "p": {"n": "1"}}',
        paging={"field": "p.n"},
    )
    second = with_paging_value(endpoint, first_request(endpoint, BASE, {"id": "7", "t": 'x"y'}), 2)
    assert json.loads(second.json_body) == {"a": "7", "b": [7, None], "t": 'x"y', "on": True, "p": {"n": "2"}}
    assert endpoint_of(second, {"units": endpoint}, BASE) == "units"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("paging: {cursor: after}", "field.*is missing"),
        ("body: '{a: 1}'", "not JSON"),
        ("fields: {a: {b: '{'}}", "brace"),
    ],
)
def test_mistaken_settings_name_their_line(run, settings, words):
    with pytest.raises(InputError, match=f"line 3.*{words}"):
        run(f"projects: {{url: /api, {settings}}}", None)


def test_paging_reaches_every_row_whatever_the_server_caps_or_states():
    rng, now = random.Random(4), datetime.now(UTC)
    for _ in range(500):
        total, asked_size, cap = rng.randrange(130), rng.choice([10, 15, 50]), rng.choice([5, 10, 20, 100])
        size, is_offset, first = min(asked_size, cap), rng.random() < 0.5, rng.randrange(2)
        counts = rng.choice([{}, {"total": total}, {"pages": -(-total // size)}, {"total": total, "size": asked_size}])
        paging = {"field": "p", "first": first, "step": asked_size if is_offset else 1}
        endpoint = Endpoint(url="/api", fields={"limit": str(asked_size)}, paging=paging)
        queue, seen = [first_request(endpoint, BASE, {})], []
        for request in queue:
            start = (int(paging_value(endpoint, request)) - first) * (1 if is_offset else size)
            seen += (rows := range(total)[start : start + size])
            snapshot = Snapshot("", request, request.url, 200, "", b"", "", now, now)
            queue += [one for one in service_page(counts, snapshot, endpoint, len(rows)).following if one not in queue]
        assert seen == list(range(total)), (paging, counts, size)
        assert len(queue) <= total // size + 2 or ("pages" in counts and size < asked_size)
