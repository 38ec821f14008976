"""A small invented bureau on its bad days, through every step."""

import pytest

from gleanery.demo.server import NOT_FOUND, Response
from gleanery.domain.growth.review import decide, open_proposals
from gleanery.project.folder import load_project
from gleanery.quality.health import site_health
from gleanery.runs.batch import run_batch
from gleanery.state.backlog import Work
from gleanery.warehouse.reading import connect

NAMES = ("翠湖花园", "金桂苑")
UNITS = "<tr><th>房号<th>楼层<th>建筑面积<tr><td>101<td>1<td>8{0}.5<tr><td>201<td>2<td>9{0}.5"


class Bureau:
    def __init__(self, serve, make_project):
        rows = "".join(f"<tr><td><a href='/p{n}'>{name}</a><td>中山路{n}号" for n, name in enumerate(NAMES))
        self.pages = {"/": f"<table><tr><th>项目名称<th>项目地址{rows}</table>"}
        for n in range(len(NAMES)):
            self.pages[f"/p{n}"] = f"<table><tr><th>楼栋名称<th>总层数<tr><td><a href='/b{n}'>1号楼</a><td>6</table>"
            self.pages[f"/b{n}"] = f"<table>{UNITS.format(n)}</table>"
        url = serve(lambda asked: Response(self.pages[asked.path]) if asked.path in self.pages else NOT_FOUND)
        self.root = make_project({"sites/bureau.yaml": f"domain: real_estate\nstart: [{url}/]"}).root

    def run(self, work=Work.CRAWL):
        """The failures, the site's health, and the number of published units."""
        project = load_project(self.root)
        results = run_batch(project, project.select(site="bureau"), work, "test")
        failures = " ".join(result.failure for result in results).strip()
        with connect(project) as connection:
            [(units,)] = connection.execute("select count(*) from real_estate.unit").fetchall()
        return failures, site_health(project, project.select())[0], units


@pytest.fixture
def bureau(serve, make_project):
    bureau = Bureau(serve, make_project)
    assert bureau.run()[::2] == ("", 4)
    return bureau


@pytest.mark.long
def test_no_outage_removes_a_record_until_the_drop_is_accepted(bureau):
    sound = dict(bureau.pages)
    bureau.pages = sound | {"/b1": "<h1>系统维护中</h1>"}
    failures, health, units = bureau.run()
    assert (health.condition, units, failures.count("系统维护中")) == ("failed", 4, 1)
    assert "Run again when the site is back" in failures

    bureau.pages = sound | {"/robots.txt": "User-agent: *\nDisallow: /b1"}
    failures, health, units = bureau.run()
    assert (failures, health.condition, units) == ("", "incomplete", 4)

    bureau.pages = sound | {"/": "<h1>Welcome to nginx</h1>"}
    failures, health, units = bureau.run()
    assert (health.condition, units, failures.count("really emptied")) == ("failed", 4, 1)
    failures, health, units = bureau.run()
    assert (health.condition, units, failures.count("gleanery accept")) == ("held back", 4, 1)
    [drop] = open_proposals(project := load_project(bureau.root))
    decide(project, drop.id, "accept", {})
    assert bureau.run(Work.REBUILD)[::2] == ("", 0)


@pytest.mark.long
def test_damaged_files_are_named_and_the_other_sites_are_shown(bureau, cli, monkeypatch):
    monkeypatch.setenv("DAGSTER_HOME", "")  # so that it is put back
    (bureau.root / "sites/later.yaml").write_text("domain: real_estate\nstart: [http://later.example/]")
    for path in (bureau.root / "data").glob("**/*.json"):
        if path.name != "manifest.json":
            path.write_text("{")
    assert bureau.run(Work.REBUILD)[1].records == 8

    (bureau.root / "data/sites/all/bureau/snapshots.sqlite").write_text("junk" * 999)
    status = cli("status", "--project", bureau.root)
    assert status.exit_code == 0 and "snapshots.sqlite is damaged" in status.stdout and "all/later" in status.stdout

    (bureau.root / "data/dagster/history").mkdir(parents=True)
    (bureau.root / "data/dagster/history/runs.db").write_text("junk" * 999)
    (bureau.root / "data/state.sqlite").write_text("junk" * 999)
    (bureau.root / "data/dagster/dagster.yaml").write_bytes(bytes(999))
    result = cli("run", "--project", bureau.root, "--site", "bureau")
    assert result.exit_code == 1 and "snapshots.sqlite is damaged" in " ".join(result.output.split())
    set_aside = {path.stem for path in bureau.root.glob("data/**/*.damaged")}
    assert set_aside == {"runs.db", "state.sqlite", "dagster.yaml"}

    for mistake in ("telemetry: [", "telemetri: {}"):
        (bureau.root / "data/dagster/dagster.yaml").write_text(mistake)
        result = cli("run", "--project", bureau.root, "--site", "bureau")
        assert result.exit_code and "delete it to get the defaults" in " ".join(result.output.split())


def test_an_offline_run_before_any_crawl_says_so_and_names_misplaced_gold(make_project, cli):
    site = "domain: real_estate\nstart: [http://later.example/]"
    root = make_project({"sites/later.yaml": site, "gold/later/unit.csv": "", "gold/all/later/unit.csv": ""}).root
    result = cli("run", "--offline", "--project", root)
    assert (result.exit_code, result.stderr.count("is not used")) == (1, 1)
    assert "Not crawled yet: all/later" in result.stderr
    assert site_health(project := load_project(root), project.select())[0].condition == "new"


def test_status_says_what_a_complete_crawl_had_to_leave_out(serve, make_project, cli):
    bureau = Bureau(serve, make_project)
    bureau.pages["/robots.txt"] = "User-agent: *\nDisallow: /b1"
    _, health, units = bureau.run()
    assert (health.condition, units) == ("ok", 2)
    assert "/b1 was left out: robots.txt forbids it." in cli("status", "--project", bureau.root).stdout
