"""One invented bureau through all that happens to a site, from its pages to the warehouse."""

import shutil
from contextlib import ExitStack, closing

import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.domain.growth.review import decide, open_proposals
from gleanery.project.folder import load_project
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition
from gleanery.steps.warehouse import publish
from gleanery.steps.web_tables import extract_tables
from gleanery.warehouse.reading import connect

UNITS = """
select project_name, building_name, unit_no, sale_status, unit.id
from real_estate.unit
join real_estate.building on building.id = unit.building_id
join real_estate.project on project.id = building.project_id
"""


class Life:
    def __init__(self, project, bureau):
        self.project, self.bureau, self._open = project, bureau, ExitStack()
        [self.partition] = project.select()

    def run(self, is_offline=False):
        """The names of the checks that held the data back."""
        self.close()
        step = self.project, self.partition
        crawled = [] if is_offline else crawl_partition(*step).blockers
        tables, records = extract_tables(*step), make_records(*step)
        publish(self.project)
        self.versions = tables.version, records.version
        self._connection = self._open.enter_context(connect(self.project))
        return [check.name for check in crawled + records.blockers]

    def close(self):
        self._open.close()

    def sql(self, query, *parameters):
        return self._connection.execute(query, parameters).fetchall()

    def unit_ids(self):
        """Each unit's id, once the published units are seen to be exactly the city's."""
        rows = self.sql(UNITS)
        units = self.bureau.city.units()
        assert sorted(row[:4] for row in rows) == sorted((p.name, b.name, u.number, u.status) for p, b, u in units)
        return {row[:3]: row[4] for row in rows}

    def history(self):
        return set(
            self.sql("select id, sale_status, valid_from::varchar, valid_to::varchar from real_estate.unit_history")
        )

    def statuses(self, unit_id):
        query = "select sale_status, valid_to is null from real_estate.unit_history where id = ? order by valid_from"
        return self.sql(query, unit_id)

    def accept(self, kind, **changes):
        [proposal] = [each for each in open_proposals(self.project) if each.kind == kind]
        decide(self.project, proposal.id, "accept", changes)
        self.project = load_project(self.project.root)

    def dump(self, columns="*"):
        tables = self.sql("select table_name from information_schema.tables where table_schema = 'real_estate'")
        entities = self.project.domains["real_estate"].entities
        return {
            name: sorted(self.sql(f"select each::varchar from (select {columns} from real_estate.{name}) as each"))
            for (name,) in tables
            if columns == "*" or name in entities
        }


@pytest.fixture
def life(serve, make_project):
    bureau = Bureau(invent_city("云岚市", projects=5), "get_pager")
    site = f"domain: real_estate\ncities: {{yunlan: [{serve(bureau)}/]}}\ncrawl: {{delay_s: 0}}\n"
    with closing(Life(make_project({"sites/bureau.yaml": site}), bureau)) as life:
        yield life


@pytest.mark.long
def test_rows_ids_and_history_through_the_life_of_a_site(life):
    assert life.run() == []
    ids = life.unit_ids()
    assert len(life.history()) == len(ids)
    for stage in (_quiet_day, _sale, _withdrawal, _new_column, _new_table, _outage, _redesign):
        stage(life, ids)
        assert life.unit_ids().items() <= ids.items(), stage.__name__
    _rebuild(life)


def _quiet_day(life, ids):
    versions, history = life.versions, life.history()
    [(seen_at,)] = life.sql("select max(last_seen_at)::varchar from real_estate.unit")
    assert life.run() == []
    assert (life.versions, life.history()) == (versions, history)
    assert life.sql("select distinct last_seen_at > ?::timestamptz from real_estate.unit", seen_at) == [(True,)]


def _sale(life, ids):
    project, building, unit = next(found for found in life.bureau.city.units() if found[2].status == "for_sale")
    unit.status = "sold"
    life.bureau.city.projects.reverse()
    assert life.run() == []
    assert life.statuses(ids[project.name, building.name, unit.number]) == [("for_sale", False), ("sold", True)]
    assert len(life.history()) == len(ids) + 1


def _withdrawal(life, ids):
    gone = life.bureau.city.projects.pop(0)
    assert life.run() == []
    for building in gone.buildings:
        unit = building.units[0]
        assert life.statuses(ids[gone.name, building.name, unit.number]) == [(unit.status, False)]
    assert len(life.history()) == len(ids) + 1


def _new_column(life, ids):
    history = life.history()
    units = [unit for _, _, unit in life.bureau.city.units()]
    for unit in units:
        unit.extra["飘窗个数"] = str(unit.floor)
    assert life.run() == []
    assert life.sql("select label, count(*) from quality.unmapped_value group by 1") == [("飘窗个数", len(units))]
    life.accept("attribute", name="bay_windows")
    assert life.run(is_offline=True) == []
    assert life.sql("select count(*) from real_estate.unit where bay_windows = floor") == [(len(units),)]
    assert life.history() == history


def _new_table(life, ids):
    history = life.history()
    for project in life.bureau.city.projects:
        rows = [{"学校名称": f"{project.name}{kind}", "班级数": "24", "步行分钟": "9"} for kind in ("小学", "中学")]
        project.extra_tables["周边学校"] = rows
    assert life.run() == []
    joined = "join real_estate.project on project.id = {} and starts_with({}, project_name)"
    assert life.sql(f"select count(*) from quality.unknown_table {joined.format('parent_id', 'text')}") == [(8,)]
    life.accept("entity", name="school")
    assert life.run(is_offline=True) == []
    assert life.sql("select count(*), count(distinct project_id) from real_estate.school") == [(8, 4)]
    assert life.sql("select count(*) from quality.unknown_table") == [(0,)]
    assert life.history() == history


def _outage(life, ids):
    before, history = life.dump(), life.history()
    life.bureau.city.is_down = True
    assert life.run() != []
    assert life.dump() == before
    life.bureau.city.is_down = False
    assert life.run() == []
    assert life.history() == history


def _redesign(life, ids):
    """New markup, pagers and addresses. The new site has no list of permits, which is a drop to accept."""
    history, ids_before = life.history(), life.sql("select id from real_estate.building order by id")
    life.bureau.style = "postback"
    assert life.run() == ["row_count"]
    life.accept("drop")
    assert life.run(is_offline=True) == []
    assert life.sql("select id from real_estate.building order by id") == ids_before
    assert life.history() == history


def _rebuild(life):
    """Snapshots hold the present, and the observations the past."""
    timeless = "* exclude (first_seen_at, last_seen_at)"
    whole, present = life.dump(), life.dump(timeless)
    life.close()
    life.project.warehouse_path.unlink()
    (life.partition.folder / "web_tables.parquet").unlink()
    assert life.run(is_offline=True) == []
    assert life.dump() == whole
    shutil.rmtree(life.partition.folder / "observations")
    assert life.run(is_offline=True) == []
    assert life.dump(timeless) == present
