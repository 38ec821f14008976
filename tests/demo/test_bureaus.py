import json

import pytest

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import STYLES, bureau, samples
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.steps.records import make_records
from gleanery.steps.snapshots import crawl_partition


def as_csv(rows):
    return "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])


@pytest.mark.parametrize(("style", "is_scouted"), [*((style, False) for style in STYLES), ("json", True)])
def test_every_style_gives_all_its_records_from_the_start_url(style, is_scouted, serve, make_project, request):
    if is_scouted:
        request.getfixturevalue("quick_scout")
    sample = bureau(
        invent_city("云岚市", projects=3 if style in ("xlsx", "docx", "pdf") else 10), style, is_scouted=is_scouted
    )
    asked = []
    url = serve(lambda request: asked.append(request.path) or sample.app(request))
    assert sample.settings.keys() == {"crawl"} or (style == "json" and not is_scouted)
    site = json.dumps({"domain": "real_estate", "start": [f"{url}/"], **sample.settings})
    gold = {f"gold/all/bureau/{entity}.csv": as_csv(rows) for entity, rows in sample.gold.items()}
    project = make_project({"sites/bureau.yaml": site, **gold})
    partition = project.partition("all/bureau")

    crawl = crawl_partition(project, partition)
    make_records(project, partition)

    assert (crawl.figures["status"], crawl.figures["dead"]) == ("complete", 0)
    assert not {"/news/", "/laws/", "/login", "/about", "/files/site-plan.pdf", "/files/form.xlsx"} & set(asked)
    scores = {one.entity: one.f1 for one in load_accuracy(partition) if one.entity in sample.gold}
    assert scores == dict.fromkeys(sample.gold, 1.0)


def test_the_demo_has_six_cities_and_a_portal_that_overlaps_one():
    *bureaus, portal = samples()
    assert len({sample.city for sample in bureaus}) == 6
    [same_city] = [sample for sample in bureaus if sample.city == portal.city]
    ours, theirs = ({row["project_name"] for row in sample.gold["project"]} for sample in (same_city, portal))
    assert ours & theirs
    assert theirs - ours
