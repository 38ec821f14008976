import json
import re
import shlex
from pathlib import Path

import pytest

from gleanery.demo.server import NOT_FOUND, Response
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.domain.growth.collector import GrowthCollector
from gleanery.domain.growth.column_types import suggest_type
from gleanery.project.folder import load_project
from gleanery.project.proposals import Proposal, save_proposals
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.tables.model import WebTable

MANUAL = (Path(__file__).parents[2] / "docs/domains.md").read_text(encoding="utf-8")
SITE = "domain: {}\nstart: {}\ncrawl: {{delay_s: 0}}\n"


def table(labels, *rows, name=None):
    return WebTable("list", name, labels.split("|"), [row.split("|") for row in rows])


@pytest.fixture
def root(make_project):
    return make_project({"sites/a.yaml": SITE.format("real_estate", "http://a.example/")}).root


@pytest.fixture
def review(cli, root):
    return lambda *arguments: cli("review", *arguments, "--project", root)


@pytest.fixture
def see(root, review):
    """Read a table as a run would, and return its attributes and the open proposals."""

    def read(shown, context=None):
        project = load_project(root)
        domain = project.domains["real_estate"]
        match, collector = TableMatcher(domain).match(shown, context), GrowthCollector(domain, "a")
        collector.add(shown, match, context, "http://a.example/page")
        save_proposals(project, "growth", collector.proposals())
        return [column.attribute for column in match.columns], list(
            map(json.loads, review("--json").stdout.splitlines())
        )

    return read


@pytest.mark.parametrize(
    ("label", "texts", "expected"),
    [
        ("阳台", ["5.2㎡", "--", "6㎡"], ("area", "m2")),
        ("物业费", ["2.5元/㎡/月"], ("money", "CNY/m2/month")),
        ("资金(万元)", ["200", "50.5"], ("money", "CNY")),
        ("层高", ["2.9米", "3米"], ("decimal", "米")),
        ("车位数", ["120", "1,300"], ("integer", "")),
        ("邮编", ["523000"], ("identifier", "")),
        ("柜子", ["007", "120"], ("identifier", "")),
        ("验收", ["2024-03-05", "2024年4月1日"], ("date", "")),
        ("更新", ["2024-03-05 10:00"], ("datetime", "")),
        ("临街", ["是", "否"], ("boolean", "")),
        ("工期", ["3天", "2周"], ("text", "")),
        ("地点", ["1楼阅览室", "2楼阅览室"], ("text", "")),
    ],
)
def test_a_new_column_is_typed_by_its_values(label, texts, expected):
    assert suggest_type(label, texts) == expected


def test_an_unknown_label_becomes_a_typed_attribute_until_that_is_undone(see, review, root):
    units = table("序号|房号|建筑面积|阳台面积", "1|101|89|5.2", "2|102|70|4")
    _, [proposal] = see(units)
    assert proposal["choice"] == {"attribute": "yang_tai_mian_ji", "type": "area", "unit": "m2"}
    assert "5.2" in review().stdout
    assert "http://a.example/page" in review().stdout

    review("accept", proposal["id"], "--set", "name=balcony_area")
    assert see(units) == ([None, "unit_no", "gross_area", "balcony_area"], [])
    assert load_project(root).domains["real_estate"].entities["unit"].attributes["balcony_area"].type == "area"

    review("undo", proposal["id"][-10:-4])
    assert see(units) == ([None, "unit_no", "gross_area", None], [proposal])


def test_a_confident_synonym_applies_at_once_and_can_be_undone(see, review):
    units = table("房号|楼层|合同总价", "101|1|80万")
    attributes, [proposal] = see(units)
    assert (attributes[2], proposal["is_applied"]) == ("total_price", True)

    review("undo", proposal["id"])
    attributes, [proposal] = see(units)
    assert (attributes[2], proposal["kind"]) == (None, "attribute")


def test_a_doubtful_synonym_waits_and_then_helps_the_next_site(see, review):
    attributes, [proposal] = see(table("项目名称|地址|投资方", "青禾苑|青禾路1号|青禾置业有限公司"))
    assert (attributes[2], proposal["kind"], proposal["choice"]) == (None, "label", {"attribute": "developer"})

    review("accept", proposal["id"])
    assert see(table("楼盘|投資方：", "云溪府|云溪地产")) == (["project_name", "developer"], [])


def test_an_unknown_table_becomes_an_entity_with_a_key_and_a_parent(see, review):
    accounts = table("项目名称|监管银行|监管账号", "青禾苑|青禾银行|0061", "青禾苑|青禾银行|0062", name="资金监管")
    _, [proposal] = see(accounts)
    assert (proposal["choice"]["parent"], proposal["choice"]["key"]) == ("project", "监管账号")

    review("accept", proposal["id"], "--set", "name=account", "--set", "监管账号=number", "--set", "监管银行=ignore")
    assert see(accounts) == (["project_name", None, "number"], [])


@pytest.mark.parametrize(
    ("change", "message"),
    [("name=city", "uses the name"), ("type=aera", "Did you mean `area`?"), ("nmae=x", "no `nmae` to change")],
)
def test_a_change_that_would_break_the_domain_is_refused(see, review, root, change, message):
    _, [proposal] = see(table("房号|建筑面积|阳台面积", "101|89|5.2"))
    done = review("accept", proposal["id"], "--set", change)
    assert done.exit_code == 2
    assert message in done.stderr
    assert load_project(root).decisions == ()


def test_other_kinds_are_rejected_listed_and_undone_alike(review, root):
    proposal = Proposal("merge", {"a": "1", "b": "2"}, "Are these one project?")
    save_proposals(load_project(root), "fusion", [proposal])
    review("reject", proposal.id)
    assert review().stdout == "Nothing to review.\n"
    assert json.loads(review("--decided", "--json").stdout)["verdict"] == "reject"
    assert "already decided" in review("accept", proposal.id).stderr
    review("undo", proposal.id)
    assert "Are these one project?" in review("--kind", "merge").stdout
    assert review("accept", "merge-ffffff").exit_code == 2


def library(asked):
    """The invented site that the manual describes."""
    head, *books = (line.strip("| ").split(" | ") for line in re.findall(r"^\| (?:序号|\d) \|.*", MANUAL, re.M))
    if asked.path == "/":
        rows = "".join(
            f"<tr><td>{n}<td>{no}<td><a href=/{no}>{title}</a><td>{price}<td>{day}"
            for n, no, title, price, day in books
        )
        return Response(f"<h2>馆藏图书</h2><table><tr><th>{'<th>'.join(head)}{rows}</table>")
    for number, call_no, title, price, _ in books:
        if asked.path == f"/{call_no}":
            copies = "".join(f"<tr><td>C{number}{n}<td>{n}楼阅览室" for n in range(1, int(number) + 2))
            return Response(
                f"<table><tr><th>书名<td>{title}<tr><th>定价<td>{price}<tr><th>页数<td>21{number}页</table>"
                f"<h3>馆藏副本</h3><table><tr><th>条码号<th>馆藏地{copies}</table>"
            )
    return NOT_FOUND


def test_the_manuals_library_grows_from_an_empty_file(make_project, serve, cli):
    root = make_project({"domains/library.yaml": "", "sites/town.yaml": SITE.format("library", serve(library))}).root
    for line in "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.S)).splitlines():
        arguments = shlex.split(line)[1:]
        if arguments[0] == "run":  # the same steps, without Dagster's start-up
            project = load_project(root)
            list(run_batch(project, project.select(), Work.REBUILD if "--offline" in line else Work.CRAWL, "test"))
        else:
            done = cli(*arguments, "--project", root)
            assert done.exit_code == 0, done.output
    assert [line.split() for line in done.stdout.splitlines()[-2:]] == [
        ["山中四季", "52", "212", "3"],
        ["河边的灯", "39.5", "211", "2"],
    ]


def test_the_manuals_domain_files_load(make_project):
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
    extension, own = (example for example in examples if re.search("^entities:", example, re.M))
    sites = {f"sites/{name}.yaml": SITE.format(name, "http://a.example/") for name in ("library", "real_estate")}
    domains = make_project(sites | {"domains/library.yaml": own, "domains/real_estate.yaml": extension}).domains
    assert domains["library"].ancestors("book_copy") == ["book"]
    assert domains["real_estate"].entities["unit"].attributes["balcony_area"].type == "area"
