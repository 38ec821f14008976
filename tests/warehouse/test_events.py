"""Events: one site changing its word, counted once."""

from decimal import Decimal

import pytest

from gleanery.crawl.coverage.unproven import Cause, Doubt
from gleanery.observations.proof import Proof
from gleanery.project.domain_files import load_domain
from gleanery.project.folder import load_project
from gleanery.warehouse.echoes import Statement, find_echoes

STATUSES = {"f": "for_sale", "r": "reserved", "s": "sold", "x": "not_for_sale", "n": "not_yet_for_sale"}
EVENTS = """
    select unit_no, day(day), event, event.site from real_estate.event
    join (select distinct id, unit_no from real_estate.unit_history) using (id) order by all"""


def estate(feed, district="河西区", **statuses):
    project = feed.project("青竹园", district=district)
    building = feed.building(project, "1号楼")
    shown = {number: STATUSES[letter] for number, letter in statuses.items() if letter != "-"}
    area = Decimal(90)
    return project, building, *(feed.unit(building, n, sale_status=s, gross_area=area) for n, s in shown.items())


def play(feed, first_day=1, **lives):
    """Each unit's life has a letter for each day's status, and `-` where the site does not show it."""
    for day, letters in enumerate(zip(*lives.values(), strict=True), first_day):
        feed.crawl(day, *estate(feed, **dict(zip(lives, letters, strict=True))))


def test_each_change_of_word_is_named_and_a_lagging_site_adds_none(bureau, portal, query):
    play(bureau, a="frsf", b="sxss", c="sxff", d="-sss", e="ff--", g="nsss")
    expected = [
        ("a", 2, "reserved", "bureau"),
        ("a", 3, "sold", "bureau"),
        ("a", 4, "returned", "bureau"),
        ("c", 3, "returned", "bureau"),
        ("d", 2, "already_sold", "bureau"),
        ("d", 2, "listed", "bureau"),
        ("e", 3, "withdrawn", "bureau"),
        ("g", 2, "sold", "bureau"),
    ]
    assert query(EVENTS) == expected
    play(portal, 5, a="frsf", b="ffss", c="sssf", d="--fs", e="fff-", g="nnns")
    assert query(EVENTS) == expected
    portal.crawl(9, *estate(portal, a="f", b="s", c="s", d="s", g="s"))
    updated = query("from real_estate.event")
    (bureau.root / "data" / "warehouse.duckdb").unlink()
    assert query("from real_estate.event") == updated
    assert query(EVENTS) == sorted([*expected, ("c", 9, "sold", "portal")])
    assert query("select previous_value, previous_revision, revision from real_estate.event where day(day) = 4") == [
        ("sold", 3, 4)
    ]


def test_a_launch_in_a_whole_list_is_news_though_the_site_was_never_whole(bureau, query):
    def tower(project, name, listed_on):
        building = bureau.building(project, name, page=listed_on)
        page = f"{listed_on}-{name}"
        return building, *(bureau.unit(building, f"{n}", page=page, sale_status="sold") for n in range(101, 161))

    def crawl(day, *records, short):
        domain = load_project(bureau.root).domain_of(bureau.partition)
        proof = Proof(domain, {f"snapshot-{short}": Doubt(Cause.SHORT_LIST, "http://bureau.example/")})
        bureau.crawl(day, *records, status="incomplete", has_accounts=True, proof=proof)

    whole, cut = bureau.project("青竹园"), bureau.project("远山府")
    first = whole, cut, *tower(whole, "1号楼", "whole"), *tower(cut, "1号楼", "cut")
    crawl(1, *first, short="cut")
    crawl(2, *first, *tower(whole, "2号楼", "whole"), *tower(cut, "2号楼", "cut"), short="elsewhere")
    counts = (
        "select project_name, event, count(*) from real_estate.event where entity = 'unit' group by all order by all"
    )
    assert query(counts) == [("青竹园", "already_sold", 60), ("青竹园", "listed", 60)]


def test_a_sale_keeps_its_district_and_outlives_its_project(bureau, query):
    other = bureau.project("远山府")
    bureau.crawl(1, other, *estate(bureau, a="f", b="f"))
    bureau.crawl(2, other, *estate(bureau, a="s", b="f"))
    bureau.crawl(3, other, *estate(bureau, "新城区", a="s", b="s"))
    bureau.crawl(4, other)
    assert query("select day(day), district, project_name, units_sold from real_estate.sales_per_day") == [
        (2, "河西区", "青竹园", 1),
        (3, "新城区", "青竹园", 1),
    ]


@pytest.mark.parametrize(
    ("said", "news"),
    [
        ("Af Bf As Af Bs Bf", "As Af"),  # B repeats a sale that was already undone
        ("As Bf Af Bs Bf", "Af"),
        ("Bf As Bs", ""),  # the lagging site was crawled first
        ("Af Bf As Br Bs", "As"),  # a step that the quicker site skipped
        ("Af Bf Br As Bs", "Br As"),  # only one site shows reservations
        ("Af Bf Bs As Af Bf As Bs", "Bs Af As"),
    ],
)
def test_two_sites_of_equal_priority_report_a_change_once(said, news):
    statements, last = [], {}
    for number, (site, letter) in enumerate(said.split()):
        statements.append(Statement(number, site, 0, ord(site), last.get(site), STATUSES[letter]))
        last[site] = STATUSES[letter]
    echoes = {0, *find_echoes(load_domain("real_estate").entities["unit"].events, "sale_status", statements)}
    assert [word for number, word in enumerate(said.split()) if number not in echoes] == news.split()
