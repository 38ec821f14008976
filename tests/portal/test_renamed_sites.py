"""A rename of each kind of site, in a crawled project of all three domains."""

import dagster as dg

from assets.partitions import sync_partitions
from gleanery.project.folder import load_project
from gleanery.runs.site_changes.applying import apply_change
from gleanery.runs.site_changes.planning import plan_rename
from gleanery.search.index import open_index
from gleanery.warehouse.reading import connect
from tests.portal.conftest import crawl

QUERIES = (
    "select id, building_id, valid_from from real_estate.unit_history",
    "select id, valid_from from products.offer_history",
    "select id, valid_from from news.article_history",
    "select offer_id, product_id from products.offer_match",
    "from news.article_story",
)


def published(project):
    with connect(project) as connection:
        return [connection.execute(f"{query} order by all").fetchall() for query in QUERIES]


def indexed(project):
    with open_index(project.data) as index:
        return index.execute("select id, sites, topics from entry join source using (number) order by id").fetchall()


def test_ids_matches_stories_the_index_and_dagster_follow_a_rename(own_copy):
    project = load_project(own_copy)
    tables, entries = published(project), indexed(project)
    assert all(tables)
    for site in {site.domain: name for name, site in project.sites.items()}.values():
        apply_change(project, plan_rename(project, site, None, f"{site}（新）"))
        project = load_project(own_copy)
    instance = dg.DagsterInstance.ephemeral()
    sync_partitions(instance, project)
    renamed = {key for key in project.partitions if "（新）" in key}
    assert instance.get_materialized_partitions(dg.AssetKey("snapshots")) == renamed
    assert [
        result.failure for result in crawl(own_copy, [key.split("/")[1] for key in renamed]) if result.failure
    ] == []
    assert published(project) == tables
    after = indexed(project)
    assert after != entries
    assert [(key, sites.replace("（新）", ""), topics) for key, sites, topics in after] == entries
