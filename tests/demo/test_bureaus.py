import json

import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import STYLES, bureau, samples
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition

SAMPLES = samples()
OTHER_STYLES = sorted(STYLES.keys() - {sample.app.style for sample in SAMPLES})


def as_csv(rows):
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])


def assert_whole(partition, crawl, asked, gold):
    assert (crawl.figures["status"], crawl.figures["dead"]) == ("complete", 0)
    unwanted = {"/news/", "/laws/", "/login", "/about", "/files/site-plan.pdf", "/files/form.xlsx"}
    assert asked and unwanted.isdisjoint(target.partition("?")[0] for target in asked)
    scores = {one.entity: one.f1 for one in load_accuracy(partition) if one.entity in gold}
    assert scores == dict.fromkeys(gold, 1.0)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.app.style)
def test_a_demo_site_gives_all_its_records_from_the_start_url(sample, demo_sites):
    assert sample.settings.keys() <= {"crawl", "priority"} or sample.app.style == "json"
    site = demo_sites[sample.site]
    assert_whole(site.partition, site.crawl, site.asked, sample.gold)


@pytest.mark.parametrize(("style", "is_scouted"), [*((style, False) for style in OTHER_STYLES), ("json", True)])
@pytest.mark.long
def test_the_other_styles_and_the_scout_do_too(style, is_scouted, serve, make_project, request):
    if is_scouted:
        request.getfixturevalue("quick_scout")
    sample = bureau(invent_city("云岚市", projects=10 if is_scouted else 3), style, is_scouted=is_scouted)
    asked = []
    url = serve(lambda request: asked.append(request.target) or sample.app(request))
    assert sample.settings.keys() == {"crawl"}
    site = json.dumps({"domain": "real_estate", "start": [f"{url}/"], **sample.settings})
    gold = {f"gold/all/bureau/{entity}.csv": as_csv(rows) for entity, rows in sample.gold.items()}
    project = make_project({"sites/bureau.yaml": site, **gold})
    partition = project.partition("all/bureau")

    crawl = crawl_partition(project, partition)
    make_records(project, partition)

    assert_whole(partition, crawl, asked, sample.gold)


def test_the_demo_has_six_cities_and_a_portal_that_overlaps_one():
    *bureaus, portal = SAMPLES
    assert len({sample.city for sample in bureaus}) == 6
    [same_city] = [sample for sample in bureaus if sample.city == portal.city]
    ours, theirs = ({row["project_name"] for row in sample.gold["project"]} for sample in (same_city, portal))
    assert ours & theirs
    assert theirs - ours
