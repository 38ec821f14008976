"""What Dagster shows for partitions, tables and checks, whether assets or the batch job did the work."""

from datetime import UTC, datetime

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.definitions.partitions.context import partition_loading_context
from dagster._core.loader import LoadingContextForTest

from assets.partitions import SITES, sync_partitions
from assets.published import published_assets
from assets.sites import SITE_ASSETS
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.project.folder import load_project
from gleanery.runs.planning import Batch, is_publishing_owed, owed_batches
from gleanery.state.backlog import Work
from pipelines.refresh import Listener, refresh
from resources.instance import open_instance
from resources.project import ProjectResource
from resources.pruning import prune_runs
from sensors.launching import run_config

pytestmark = pytest.mark.long

ROWS = "".join(f"<tr><td>翠湖花园<td>1号楼<td>{floor}01<td>{80 + floor}<td>可售" for floor in (1, 2, 3))
UNITS = f"<h2>房屋列表</h2><table><tr><th>项目名称<th>楼栋名称<th>房号<th>建筑面积<th>销售状态{ROWS}</table>"
SITE_KEYS = [asset.key for asset in SITE_ASSETS]


class Deployment:
    """A project with a healthy site, one that is down and one that its gold holds back."""

    def __init__(self, root, address):
        site = "domain: real_estate\ncities: {{{}: [{}]}}\ncrawl: {{retries: 0}}\n".format
        files = {
            "sites/healthy.yaml": site("north", f"{address}/"),
            "sites/down.yaml": site("south", f"{address}/missing"),
            "sites/held.yaml": site("west", f"{address}/") + "min_precision: 0.9",
            "gold/west/held/unit.csv": "unit_no,gross_area\n101,81\n201,1\n301,1\n",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        self.project, self.instance = load_project(root), open_instance(root)
        self.resources = {"project": ProjectResource(root=str(root))}
        self.published = published_assets(root, self.project.domains.values())
        sync_partitions(self.instance, self.project)

    def batch(self, keys=(), work=Work.CRAWL, listener=None):
        resources = self.resources | {"listener": listener or Listener()}
        config = run_config(Batch(work, keys=tuple(keys)))
        return refresh.execute_in_process(config, self.instance, raise_on_error=False, resources=resources)

    def materialize(self, assets, **options):
        return dg.materialize(assets, instance=self.instance, resources=self.resources, raise_on_error=False, **options)

    def partition_states(self, key):
        with partition_loading_context(dynamic_partitions_store=self.instance):
            states = self.instance.get_status_by_partition(key, list(self.project.partitions), SITES)
        return {partition: state and state.name for partition, state in states.items()}

    def check_results(self):
        keys = [key for asset in (*SITE_ASSETS, self.published) for key in asset.check_keys]
        return {
            (info.check_key.to_user_string(), info.partition_key): info.latest_execution_status.name
            for info in self.instance.event_log_storage.get_asset_check_partition_info(keys)
            if info.is_current and info.latest_execution_status.name != "PLANNED"
        }

    def table_states(self):
        """As the UI decides them: failed if the last run that planned the asset failed without materializing it."""
        states = {}
        for record in self.instance.get_asset_records(list(self.published.keys)):
            done = record.asset_entry.last_materialization
            planned = self.instance.get_latest_planned_materialization_info(record.asset_entry.asset_key)
            is_newer = planned and (not done or planned.storage_id > record.asset_entry.last_materialization_storage_id)
            is_failed = is_newer and self.instance.get_run_by_id(planned.run_id).is_failure
            states[record.asset_entry.asset_key.to_user_string()] = "failed" if is_failed else done and "materialized"
        return states


@pytest.fixture
def deploy(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("DAGSTER_HOME", "")
    address = serve(lambda asked: Response(UNITS) if asked.path == "/" else NOT_FOUND)
    made = []
    yield lambda name: made.append(Deployment(tmp_path / name, address)) or made[-1]
    for deployment in made:
        deployment.instance.dispose()


def materialized(run):
    return [event.asset_key.to_user_string() for event in run.get_asset_materialization_events()]


def test_assets_and_the_batch_show_the_same_states_and_checks(deploy):
    batched, by_asset, meanwhile = deploy("batched"), deploy("by_asset"), []

    class Watcher(Listener):
        def on_result(self, result):
            meanwhile.append(meanwhile[0] if meanwhile else batched.partition_states(dg.AssetKey("records")))

    assert not batched.batch(batched.project.partitions, listener=Watcher()).success
    assert set(meanwhile[0].values()) == {"IN_PROGRESS"}
    for key in by_asset.project.partitions:
        assert by_asset.materialize(SITE_ASSETS, partition_key=key).success == (key == "north/healthy")
    assert is_publishing_owed(by_asset.project)
    assert by_asset.materialize([by_asset.published]).success

    states = {key.to_user_string(): batched.partition_states(key) for key in SITE_KEYS}
    assert states == {key.to_user_string(): by_asset.partition_states(key) for key in SITE_KEYS}
    assert states["web_tables"] == {
        "north/healthy": "MATERIALIZED",
        "south/down": "FAILED",
        "west/held": "MATERIALIZED",
    }
    assert states["records"] == {"north/healthy": "MATERIALIZED", "south/down": "FAILED", "west/held": "FAILED"}

    checks = batched.check_results()
    assert checks == by_asset.check_results()
    assert checks["snapshots:crawl_complete", "south/down"] == checks["records:gold_accuracy", "west/held"] == "FAILED"
    assert ("records:gold_accuracy", "north/healthy") not in checks
    assert not [name for name, _ in checks if name.startswith(("offers", "articles", "stories", "matched"))]

    assert checks["records:has_records", "north/healthy"] == "SUCCEEDED"

    assert batched.table_states() == by_asset.table_states()
    assert set(batched.table_states().values()) == {"materialized"}
    for deployment in (batched, by_asset):
        assert (owed_batches(deployment.project, busy=()), is_publishing_owed(deployment.project)) == ([], False)

    prune_runs(batched.instance, datetime.now(UTC), batched.project.partitions)
    assert states == {key.to_user_string(): batched.partition_states(key) for key in SITE_KEYS}
    assert (checks, by_asset.table_states()) == (batched.check_results(), batched.table_states())


def test_tables_are_assets_and_a_mart_fails_and_is_built_alone(deploy):
    one = deploy("project")
    assert one.batch(["north/healthy"]).success
    assert {key.path[0] for key in one.published.keys if len(key.path) > 1} == {"real_estate", "quality", "staging"}
    unit = dg.AssetKey(["real_estate", "unit"])
    assert unit in one.published.asset_deps[dg.AssetKey(["real_estate", "unit_history"])]
    assert unit in one.published.asset_deps[dg.AssetKey(["real_estate", "stock_by_project"])]
    metadata = one.instance.get_latest_materialization_event(unit).asset_materialization.metadata
    meanings = {column.name: column.description for column in metadata["dagster/column_schema"].value.columns}
    assert (metadata["dagster/row_count"].value, "square metres" in meanings["gross_area"]) == (3, True)
    assert {record.data["unit_no"] for record in metadata["preview"].records} == {"101", "201", "301"}

    def build(name):
        return one.materialize([one.published], selection=[name])

    published_at = one.project.warehouse_path.stat().st_mtime_ns
    assert materialized(build("real_estate/stock_by_city")) == ["real_estate/stock_by_city"]
    assert one.project.warehouse_path.stat().st_mtime_ns > published_at

    source = one.project.root / "models/real_estate/mine.sql"
    source.parent.mkdir(parents=True)
    source.write_text("select no_such_column from {{ ref('unit') }}")
    one.published = published_assets(one.project.root, one.project.domains.values())
    for run in (one.batch, lambda: one.materialize([one.published])):
        assert not run().success
        assert [name for name, state in one.table_states().items() if state == "failed"] == ["real_estate/mine"]
    source.write_text("select unit_no from {{ ref('unit') }}")
    assert materialized(build("real_estate/mine")) == ["warehouse", "real_estate/mine"]  # it holds one more table


def test_a_poll_clears_a_failed_crawl_and_leaves_nothing_unsynced(deploy, tmp_path):
    (tmp_path / "project/sites").mkdir(parents=True)
    (tmp_path / "project/sites/paper.yaml").write_text("domain: news\nstart: [http://paper.example/]")
    one, key = deploy("project"), "north/healthy"
    assert not one.batch([key, "south/down"]).success
    site_file = one.project.root / "sites/down.yaml"
    site_file.write_text(site_file.read_text().replace("/missing", "/"))
    poll = one.batch([key, "south/down"], Work.POLL)
    assert poll.success
    assert {one.partition_states(asset)["south/down"] for asset in SITE_KEYS} == {"MATERIALIZED"}

    assert {"warehouse", "news/article"} & set(materialized(poll)) == {"warehouse"}
    graph = dg.Definitions([*SITE_ASSETS, one.published], resources=one.resources).resolve_asset_graph()
    with partition_loading_context(dynamic_partitions_store=one.instance):
        status = CachingStaleStatusResolver(one.instance, graph, LoadingContextForTest(one.instance)).get_status
        statuses = {status(asset, key).name for asset in SITE_KEYS}
        statuses |= {status(asset).name for asset in one.published.keys if len(asset.path) > 1}
    assert statuses == {"FRESH"}


def test_a_failed_warehouse_stops_its_tables_and_search_but_not_alerts(deploy):
    one = deploy("project")
    assert one.batch().success
    one.project.warehouse_path.unlink()
    one.project.warehouse_path.mkdir()
    for run in (one.batch, lambda: one.materialize([one.published])):
        assert set(materialized(run())) == {"matched_products", "stories", "alerts"}
        assert [one.table_states()[name] for name in ("warehouse", "search_index", "real_estate/unit")] == [
            "failed"
        ] * 3
