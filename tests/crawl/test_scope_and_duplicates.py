import re

from gleanery.crawl.reading import Role
from gleanery.crawl.summary import CrawlStatus
from gleanery.demo.server import Response


def outline(rig):
    return [(visit.depth, visit.url.removeprefix(rig.url), visit.is_repeat) for visit in rig.walk()]


def test_walk_is_depth_first_with_a_pagers_pages_side_by_side(rig):
    a = rig.links
    rig.pages = {
        "/": a("pager", "/2") + a("record", "/a", "/gone") + "共3条",
        "/2": a("record", "/b") + a("pager", "/"),
        "/a": a("record", "/a1", "/shared"),
        "/b": a("record", "/shared", "/"),
        "/a1": "<p>a1</p>",
        "/shared": "<p>shared</p>",
    }
    summary = rig.crawl()
    assert (summary.status, summary.fetched, summary.dead) == (CrawlStatus.COMPLETE, 6, 1)
    assert (summary.stated_records, summary.collected_records) == (3, 3)
    assert outline(rig) == [
        (0, "/", False),
        (1, "/a", False),
        (2, "/a1", False),
        (2, "/shared", False),
        (0, "/2", False),
        (1, "/b", False),
        (2, "/shared", True),
    ]
    assert rig.walk()[4].link.role is Role.START
    assert rig.reader.calls == 6


def test_paging_is_free_and_depth_is_the_shortest_path(rig):
    a = rig.links
    rig.configure("max_depth: 3, concurrency: 1")
    rig.pages = {
        "/": a("section", "/long", "/short"),
        "/long": a("section", "/way"),
        "/way": a("section", "/list"),
        "/short": a("section", "/list"),
        "/list": a("record", "/r1") + a("pager", "/list2"),
        "/list2": a("record", "/r2"),
        "/r1": "<p>1</p>" + a("record", "/too-deep"),
        "/r2": "<p>2</p>",
    }
    rig.crawl()
    assert rig.data() == ["1", "2"]
    assert "/too-deep" not in rig.paths
    assert len(rig.paths) == len(set(rig.paths))


def test_guessing_stops_where_data_is_found(rig):
    a = rig.links
    rig.pages = {"/": a("explore", "/list"), "/list": a("record", "/r") + a("explore", "/about"), "/r": "<p>r</p>"}
    rig.crawl()
    assert rig.paths == ["/", "/list", "/r"]


def test_a_menu_deep_in_the_site_does_not_adopt_a_section(rig):
    a = rig.links
    rig.pages = {"/": a("record", "/r") + a("section", "/s"), "/r": "<p>r</p>" + a("section", "/s"), "/s": "<p>s</p>"}
    rig.crawl()
    assert outline(rig)[-1] == (1, "/s", False)


def test_a_spent_budget_is_incomplete(rig):
    rig.configure("max_pages: 4")
    rig.pages = {"/": rig.links("record", *(f"/{n}" for n in range(10))), "*": lambda asked: f"<p>{asked.path}</p>"}
    summary = rig.crawl()
    assert (summary.status, len(rig.paths), summary.queued) == (CrawlStatus.INCOMPLETE, 4, 7)
    assert "max_pages" in summary.reasons[0]


def test_a_list_that_falls_short_of_its_total_is_incomplete(rig):
    rig.pages = {"/": rig.links("record", "/r") + "共40条", "/r": "<p>r</p>"}
    summary = rig.crawl()
    assert summary.status is CrawlStatus.INCOMPLETE
    assert "states 40 records, but 1 were read" in summary.reasons[0]


def test_a_pager_ends_when_a_page_repeats(rig):
    def page(asked):
        number = int(asked.fields().get("p", 1))
        return rig.links("record", f"/r{min(number, 3)}") + rig.links("pager", f"/?p={number + 1}")

    rig.pages = {"*": page, **{f"/r{n}": f"<p>{n}</p>" for n in (1, 2, 3)}}
    summary = rig.crawl()
    assert (summary.duplicate, summary.status, rig.data()) == (1, CrawlStatus.COMPLETE, ["1", "2", "3"])
    assert "/?p=5" not in rig.paths


def test_a_list_that_the_home_page_repeats_is_still_paged(rig):
    a = rig.links
    rig.pages = {
        "/": a("record", "/r1") + a("section", "/list"),
        "/list": a("record", "/r1") + a("pager", "/list2"),
        "/list2": a("record", "/r2"),
        "/r1": "<p>1</p>",
        "/r2": "<p>2</p>",
    }
    assert rig.crawl().duplicate == 1
    assert rig.data() == ["1", "2"]


def test_equal_pages_under_different_records_are_not_duplicates(rig):
    rig.pages = {"/": rig.links("record", "/a", "/b"), "/a": "<p>101</p>", "/b": "<p>101</p>"}
    assert rig.crawl().duplicate == 0
    assert rig.data() == ["101", "101"]


def test_session_and_tracking_parameters_do_not_make_a_new_page(rig):
    spellings = ("/r?a=1&b=2", "/r?b=2&a=1#top", "/r;jsessionid=AB12?a=1&b=2&utm_source=x")
    rig.pages = {"/": rig.links("record", *spellings), "*": "<p>r</p>"}
    rig.crawl()
    assert rig.paths == ["/", "/r?a=1&b=2"]


def test_endless_calendars_and_self_extending_links_end(rig):
    def endless(asked):
        if month := re.search(r"(calendar|archive)\?m=(-?\d+)", asked.target):
            role = "pager" if month[1] == "calendar" else "section"
            return rig.links(role, *(f"/{month[1]}?m={int(month[2]) + step}" for step in (1, -1, 12)))
        return rig.links("part", "more/")

    rig.configure("concurrency: 2")
    rig.pages = {"/": rig.links("section", "/calendar?m=0", "/archive?m=500", "/more/"), "*": endless}
    assert rig.crawl().status is CrawlStatus.COMPLETE
    assert len(rig.paths) < 25


def test_links_and_redirects_stay_on_the_sites_hosts(rig, serve):
    elsewhere = []
    other = serve(lambda asked: elsewhere.append(asked.path) or Response("<p>other</p>"))
    rig.pages = {
        "/": rig.links("record", f"{other}/link", "/away", "/scheme", "mailto:someone"),
        "/away": Response("", 302, headers={"Location": f"{other}/redirect"}),
        "/scheme": Response("", 302, headers={"Location": rig.url.replace("http", "ftp")}),
    }
    summary = rig.crawl()
    assert (elsewhere, summary.skipped, summary.status) == ([], 2, CrawlStatus.COMPLETE)
    assert any("not under `hosts:`" in reason for reason in summary.reasons)
    rig.configure(more=f"hosts: ['{other.removeprefix('http://')}']")
    rig.crawl()
    assert sorted(elsewhere) == ["/link", "/redirect", "/robots.txt"]


def test_a_public_name_may_not_lead_to_a_private_address(rig):
    async def resolve(host):
        return ["127.0.0.1"]

    rig.pages = {"/": "<p>inside</p>"}
    start = rig.url.replace("127.0.0.1", "bureau.example")
    rig.configure("delay_s: 0", start=start)
    summary = rig.crawl(resolve=resolve)
    assert (summary.status, rig.asked) == (CrawlStatus.FAILED, [])
    assert "private_network" in summary.reasons[0]
    rig.configure("delay_s: 0, private_network: true", start=start)
    assert rig.crawl(resolve=resolve).status is CrawlStatus.COMPLETE


def test_a_page_that_breaks_the_reader_spares_the_others(rig):
    rig.pages = {"/": rig.links("record", "/bad", "/good"), "/bad": "<crash>", "/good": "<p>good</p>"}
    summary = rig.crawl()
    assert (summary.status, summary.failed, rig.data()) == (CrawlStatus.INCOMPLETE, 1, ["good"])
    assert "RuntimeError" in summary.reasons[0]


def test_queries_that_live_in_the_session_are_paged_one_at_a_time(rig):
    session = {}

    def search(asked):
        if asked.path == "/search":
            session["area"] = asked.fields()["area"]
            return f"<p>{session['area']}1</p>" + rig.links("pager", f"/next?from={session['area']}")
        return f"<p>{session['area']}2</p>"

    form = rig.links("query", *(f"/search?area={area}" for area in "abc"))
    rig.pages = {"/": Response(form, headers={"Set-Cookie": "session=1"}), "*": search}
    rig.crawl()
    assert rig.data() == ["a1", "a2", "b1", "b2", "c1", "c2"]


def test_a_record_link_that_redirects_home_is_dead(rig):
    rig.pages = {"/": rig.links("record", "/r", "/old"), "/r": "<p>r</p>"}
    rig.pages["/old"] = Response("", 302, headers={"Location": "/"})
    assert (rig.crawl().dead, outline(rig)) == (1, [(0, "/", False), (1, "/r", False)])
