"""A credential in a site file reaches its site, and nothing that is published, shown or logged."""

import json
import random
import string
from urllib.parse import quote, unquote, urlsplit

import pytest

from gleanery.alerts.alert import AlertItem
from gleanery.crawl.http.messages import FetchError
from gleanery.crawl.http.scope import split_url
from gleanery.crawl.http.variables import AddressVariables
from gleanery.crawl.navigation.endpoints import first_request
from gleanery.crawl.recipe import Recipe
from gleanery.crawl.request import Request
from gleanery.crawl.storage.export import kept_snapshots
from gleanery.crawl.store import open_store
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError, InputError
from gleanery.observations import content
from gleanery.project.crawl_settings import proxy_url
from gleanery.project.navigation_settings import Endpoint
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.steps.snapshots import crawl_partition
from gleanery.text import credentials
from gleanery.text.credentials import masked
from gleanery.warehouse.reading import connect, table_names

MARK = "q7Zk41mXw9Tb3v"  # in every token of these tests
NAMES = ("青岚府", "望溪苑", "松涧里")


@pytest.fixture(autouse=True)
def nothing_registered(monkeypatch):
    monkeypatch.setattr(credentials, "_known", frozenset())


class Bureau:
    """An invented site that wants its token with each request, and echoes it in each link."""

    def __init__(self, name, token):
        self.name, self.token = name, token

    def __call__(self, asked):
        fields = asked.fields() | (json.loads(asked.body) if asked.body else {})
        if fields.get(self.name) != self.token:
            return Response("", 404 if asked.path == "/robots.txt" else 403)
        key = f"{self.name}={quote(self.token, safe='')}"
        if asked.path == "/data":
            rows = [{"项目名称": name, "开发商": f"{name}置业有限公司"} for name in NAMES]
            return Response(json.dumps({"list": rows}), content_type="application/json")
        if asked.path == "/project":
            name = NAMES[int(fields["id"])]
            pairs = {
                "项目名称": name,
                "项目地址": f"石桥路{fields['id']}8号",
                "所在区县": "东港区",
                "绿化单位": "园林一队",
            }
            rows = "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in pairs.items())
            other = "<tr><th>植物</th><th>花期</th></tr><tr><td>桂</td><td>秋</td></tr><tr><td>梅</td><td>冬</td></tr>"
            return Response(f"<table>{rows}</table><table>{other}</table>")
        rows = "".join(
            f'<tr><td><a href="/project?id={number}&amp;{key}">{name}</a></td><td>{name}置业有限公司</td></tr>'
            for number, name in enumerate(NAMES)
        )
        return Response(f"<table><tr><th>项目名称</th><th>开发商</th></tr>{rows}</table>")


def site(url, more=""):
    return {"sites/bureau.yaml": f"domain: real_estate\nstart: ['{url}']\n{more}"}


def run(project, work=Work.CRAWL):
    return list(run_batch(project, project.select(), work, "test"))


def query(project, sql):
    with connect(project) as connection:
        return connection.execute(sql).fetchall()


def published(project):
    with connect(project) as connection:
        return str([connection.execute(f"from {name}").fetchall() for name in table_names(connection)])


def keys(project):
    with open_store(project.partition("all/bureau")) as store:
        return store.connection.execute("select key, changes from pages order by key").fetchall()


def files_with_mark(folder):
    return [path for path in folder.rglob("*") if path.is_file() and MARK.encode() in path.read_bytes()]


def test_a_variable_is_stored_nowhere_and_a_new_value_changes_nothing(serve, make_project, monkeypatch):
    bureau = Bureau("pass", f"{MARK}/a+b=")
    monkeypatch.setenv("KEY", bureau.token)
    project = make_project(site(f"{serve(bureau)}/?pass=${{KEY}}"))
    run(project)
    before = keys(project), query(project, "select id, address, source_url from real_estate.project order by id")
    assert len(before[0]) == 4 and all(address for _, address, _ in before[1])

    bureau.token = f"second{MARK}"
    monkeypatch.setenv("KEY", bureau.token)
    assert not any(result.failure for result in run(project))
    assert keys(project) == before[0]
    assert query(project, "select id, address, source_url from real_estate.project order by id") == before[1]
    assert not files_with_mark(project.root)
    with open_store(project.partition("all/bureau")) as store:
        assert not any(MARK.encode() in store.snapshot(key).body for key, _ in before[0])


def test_a_typed_token_is_masked_wherever_it_would_be_shown(serve, make_project, cli, monkeypatch):
    bureau = Bureau("key", f"{MARK}first")
    url = f"{serve(bureau)}/?key={bureau.token}"
    project = make_project(site(url))
    monkeypatch.setattr(credentials, "_known", frozenset())  # as in a worker process, which loads no site file
    shown = [run(project), published(project)]
    assert (Request(url).key, 0) in keys(project)
    assert "key=***" in shown[1]
    with open_store(project.partition("all/bureau")) as store:
        shown += [(page.url, page.request, page.body) for page in kept_snapshots(store, True)]

    bureau.token = f"{MARK}second"
    shown.append(refused := run(project))
    assert "refuses the crawl" in str(refused)
    for command in ("status", "review --json", "snapshots log", "snapshots list", "search 青岚府 --json"):
        shown.append(cli(*command.split(), "--project", project.root).output)
    assert MARK not in str(shown)
    assert all(path.is_relative_to(project.data / "sites") for path in files_with_mark(project.data))


def test_observations_of_an_earlier_release_are_published_masked(serve, make_project, monkeypatch):
    project = make_project(site(f"{serve(Bureau('access_token', MARK))}/?access_token={MARK}"))
    monkeypatch.setattr(content, "masked", str)
    run(project)
    assert MARK not in published(project)
    assert all(url.endswith("access_token=***") for (url,) in query(project, "select url from quality.provenance"))


def test_an_endpoint_sends_a_variable_as_a_field(serve, make_project, monkeypatch):
    monkeypatch.setenv("KEY", token := f'{MARK}"/')
    address = serve(lambda asked: Bureau("key", token)(asked) if asked.path == "/data" else Response("<p>查询</p>"))
    project = make_project(site(address, "endpoints:\n  项目: {url: /data, send: json, fields: {key: '${KEY}'}}\n"))
    run(project)
    assert query(project, "select count(*) from real_estate.project") == [(3,)]
    assert not files_with_mark(project.root)


def test_a_page_cannot_ask_for_another_variable_or_send_ours_elsewhere(monkeypatch):
    monkeypatch.setenv("KEY", MARK)
    monkeypatch.setenv("OTHER", "private")
    variables = AddressVariables({"KEY": ["https://a.invalid/"]})

    def sent(url):
        return variables.filled(*split_url(url), Request(url))[0]

    assert unquote(sent("https://a.invalid/?a=${KEY}&b=${OTHER}")) == f"/?a={MARK}&b=${{OTHER}}"
    for url in ("https://b.invalid/?a=${KEY}", "http://a.invalid/?a=%24%7BKEY%7D"):
        with pytest.raises(FetchError, match="not meant for"):
            sent(url)


def test_a_variable_cannot_be_the_host(make_project):
    with pytest.raises(InputError, match="not for its host"):
        make_project(site("${ADDRESS}"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At http://a.invalid/?id=1&API_KEY=x.y: refused", "At http://a.invalid/?id=1&API_KEY=***: refused"),
        ('<a href="?p=1&amp;token=abc&amp;q=2">', '<a href="?p=1&amp;token=***&amp;q=2">'),
        ("http://me:p@ss@a.invalid:80/a@b", "http://me:***@a.invalid:80/a@b"),
        ("http://a.invalid/?key=3f2a9c1e77b04d5e8a61&keyword=token&token=${KEY}", None),
    ],
)
def test_only_credentials_are_masked(text, expected):
    assert masked(text) == (expected or text)


def test_a_proxy_password_may_hold_any_character(monkeypatch):
    draw = random.Random(1)
    for _ in range(200):
        monkeypatch.setenv("PASSWORD", password := "".join(draw.choices(string.punctuation + "a4密", k=8)))
        parts = urlsplit(proxy_url("http://me:${PASSWORD}@proxy.invalid:3128"))
        assert (unquote(parts.password), parts.hostname, parts.port) == (password, "proxy.invalid", 3128)
    assert proxy_url("http://me:a/b#c%z%40@proxy.invalid") == "http://me:a%2Fb%23c%25z%40@proxy.invalid"


def test_an_endpoint_tells_a_variable_from_a_dollar_sign_before_a_key():
    endpoint = Endpoint(url="/data", send="post", fields={"row": "Select${id}", "key": "${KEY}"})
    assert first_request(endpoint, "http://a.invalid/", {"id": "7"}).form == (("row", "Select$7"), ("key", "${KEY}"))


def test_a_rows_key_after_a_dollar_sign_needs_no_variable_and_reads_none(serve, make_project, monkeypatch):
    monkeypatch.setenv("ID", MARK)
    asked = []

    def app(request):
        asked.append(request.fields().get("row"))
        projects = [{"ID": key, "no": 1, "项目名称": name} for key, name in ((7, "雾杉苑"), ("", "柳汀府"))]
        answers = {"/projects": projects, "/buildings": [{"楼栋名称": "1号楼", "总层数": 6}]}
        return Response(json.dumps(answers[request.path]) if request.path in answers else "<p>预售项目")

    child = "{for_each: projects, url: /buildings, send: post, fields: {row: 'Select${ID}${no}'}}"
    site = f"domain: real_estate\nstart: [{serve(app)}/]\ncrawl: {{delay_s: 0}}\n"
    project = make_project({"sites/s.yaml": f"{site}endpoints: {{projects: {{url: /projects}}, buildings: {child}}}"})
    assert crawl_partition(project, project.partition("all/s")).figures["status"] == "complete"
    assert list(filter(None, asked)) == ["Select$7$1"]

    project = make_project({"sites/s.yaml": f"{site}endpoints: {{projects: {{url: '/projects?key=${{UNSET_KEY}}'}}}}"})
    with pytest.raises(GleaneryError, match="Export UNSET_KEY"):
        crawl_partition(project, project.partition("all/s"))


def test_a_recipe_does_not_show_the_token_that_a_page_passed_on_to_its_service(make_project):
    make_project({"sites/s.yaml": f"domain: real_estate\nstart: ['http://a.invalid/?token={MARK}']"})
    assert "t: ***" in Recipe(endpoints={"unit": {"url": "/data", "fields": {"t": MARK}}}).text


def test_an_alert_holds_no_credential():
    url = f"http://a.invalid/?token={MARK}"
    assert MARK not in repr(AlertItem(f"Open {url} in a browser", url))
