"""Blocking checks, accuracy and samples, on sightings of an invented domain."""

from collections import Counter
from datetime import UTC, datetime
from itertools import count

import pytest

from gleanery.crawl.summary import CrawlMode, CrawlStatus, CrawlSummary
from gleanery.domain.sighting import Fact, Sighting
from gleanery.errors import InputError
from gleanery.observations.observe import observe
from gleanery.observations.proof import Proof
from gleanery.project.decisions import save_decision
from gleanery.project.folder import load_project
from gleanery.project.sheets import read_sheet
from gleanery.quality import gate
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.quality.judge import confirm, judge_for, judge_version, pending_drops, with_accuracy
from gleanery.quality.scoring import interval

DOMAIN = """
entities:
  shelf:
    key: label
    attributes: {label: {labels: [书架]}}
  book:
    parent: shelf
    key: code
    attributes:
      code: {type: identifier, labels: [编号]}
      pages: {type: integer, labels: [页数]}
"""
GOLD = "gold/all/library/book.csv"


class Library:
    """A site with ten books on each page."""

    def __init__(self, root):
        self.root, self._numbers = root, count(1)

    def open(self):
        project = load_project(self.root)
        return project, project.partition("all/library")

    def crawl(self, books, pages=100):
        """Each check, by its name."""
        now, (project, partition) = datetime.now(UTC), self.open()
        version = f"{books} {pages}"
        crawl = CrawlSummary(
            next(self._numbers),
            CrawlMode.FULL,
            CrawlStatus.COMPLETE,
            now,
            now,
            version=version,
        )

        def seen(entity, record_id, parent_id, page, **values):
            facts = {name: Fact(value, name, str(value)) for name, value in values.items() if value}
            return Sighting(entity, record_id, parent_id, str(page), f"http://library.test/{page}", now, facts)

        sightings = [seen("book", f"b{n}", "s", n // 10, code=f"{n:03}", pages=pages) for n in range(books)]
        sightings += [seen("shelf", "s", None, 0, label="=A")] * bool(books)
        inputs = judge_version(project, partition)
        proof = Proof(project.domain_of(partition))
        judge = judge_for(project, partition, crawl, proof)
        outcome = confirm(project, partition, crawl, inputs) or observe(
            project, partition, crawl, sightings, inputs, judge, proof
        )
        self.figures = with_accuracy(partition, outcome).figures
        self.blockers = [check.name for check in outcome.blockers]
        return {check.name: check for check in outcome.checks}

    def drops(self):
        project, partition = self.open()
        return pending_drops(project, [partition])

    def accuracy(self):
        return next(each for each in load_accuracy(self.open()[1]) if each.entity == "book")


@pytest.fixture
def library(make_project):
    def library(files=None, site=""):
        site = f"domain: books\nstart: http://library.test/\n{site}"
        return Library(make_project({"domains/books.yaml": DOMAIN, "sites/library.yaml": site, **(files or {})}).root)

    return library


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ((100, 100), (90, 90), []),
        ((100, 100), (50, 50), ["book"]),
        ((3, 3), (1, 1), []),
        ((100, 100), (100, 10), ["book.pages"]),
        ((100, 100), (400, 100), []),
        ((100, 10), (100, 0), []),
    ],
)
def test_collapse_is_told_from_ordinary_change(before, after, lost):
    before, after = ({"book": records, "book.pages": values} for records, values in (before, after))
    assert [loss.name for loss in gate.lost_records(before, after) + gate.lost_values(before, after)] == lost


def test_emptied_site_is_held_back_until_the_next_healthy_crawl(library):
    site = library()
    checks = site.crawl(20)
    assert list(checks) == ["has_records", "valid_values"]  # no earlier crawl, no stated count and no gold
    assert "precision" not in site.figures
    assert (site.blockers, site.accuracy().estimated_coverage) == ([], None)

    assert "gleanery accept --city all --site library" in site.crawl(0)["has_records"].description
    assert (site.blockers, site.accuracy().is_held_back, len(site.drops())) == (["has_records", "row_count"], True, 1)
    assert list(site.crawl(20)) == ["has_records", "row_count", "fill_rate", "valid_values"]
    assert (site.blockers, site.accuracy().is_held_back, site.drops()) == ([], False, [])


def test_accepting_a_drop_excuses_no_other(library):
    site = library()
    site.crawl(40)
    site.crawl(20, pages=None)
    assert site.blockers == ["row_count", "fill_rate"]
    save_decision(site.root, site.drops()[0].decide("accept"))
    for books, pages, blockers in ((5, None, ["row_count"]), (19, None, []), (40, 100, []), (20, 100, ["row_count"])):
        site.crawl(books, pages)
        assert site.blockers == blockers


def test_first_crawl_without_records_fails_and_is_no_drop(library, cli):
    site = library()
    site.crawl(0)
    assert site.blockers == ["has_records"]
    assert "No drop" in cli("accept", "--project", site.root).output


def test_gold_counts_each_row_once_and_holds_back_low_precision(library):
    gold = "书架;编号;页数;Remarks\n=A;000;100\n=A;000;100\n;００１;\n=A;002;99\n=A;900;100\n"
    site = library({GOLD: gold}, "min_precision: 0.6")
    check = site.crawl(4)["gold_accuracy"]
    found = site.accuracy()
    assert (found.basis, found.gold, found.proposed, found.correct) == ("gold", 5, 4, 2)
    assert (found.precision, found.recall, found.f1, found.precision_low) == (0.5, 0.4, 0.4444, None)
    assert "no attribute: Remarks" in check.description
    assert Counter(row["fault"] for row in check.rows) == {"not in gold": 2, "not found": 3}
    assert (site.blockers, site.drops()) == (["gold_accuracy"], [])


def gold_of(books, pages=100):
    return "code,pages\n" + "".join(f"{n:03},{pages}\n" for n in range(books))


def test_accuracy_under_95_percent_warns_and_is_a_figure_of_every_run(library):
    site = library({GOLD: gold_of(20)})
    for books, is_passed in ((20, True), (19, True), (18, False), (20, True), (25, False), (25, False)):
        check = site.crawl(books)["gold_accuracy"]
        assert (check.is_passed, site.blockers) == (is_passed, [])
    for figures in (site.figures, check.figures):
        assert [repr(figures[name]) for name in ("precision", "recall", "f1")] == ["0.8", "1.0", "0.8889"]


def test_fall_in_precision_is_held_back_until_accepted(library):
    site = library({GOLD: gold_of(10)})
    site.crawl(10)
    assert "fell from 1.000 to 0.500" in site.crawl(20)["gold_accuracy"].description
    assert site.blockers == ["gold_accuracy"]
    save_decision(site.root, site.drops()[0].decide("accept"))
    for pages, blockers in ((7, ["gold_accuracy"]), (100, []), (7, ["gold_accuracy"])):
        assert (site.crawl(20, pages)["gold_accuracy"].is_passed, site.blockers) == (False, blockers)


def test_editing_gold_holds_nothing_back_and_renewing_it_releases_a_crawl(library):
    site = library({GOLD: gold_of(10)})
    site.crawl(10)
    for gold_pages, pages, blockers in ((5, 100, []), (100, 7, ["gold_accuracy"]), (7, 7, [])):
        (site.root / GOLD).write_text(gold_of(10, gold_pages))
        site.crawl(10, pages)
        assert (site.blockers, len(site.drops())) == (blockers, len(blockers))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("books.csv", "code\n1\n", "Did you mean `book`"),
        ("book.csv", "code,pagse\n1,2\n", "Did you mean `pages`"),
        ("book.csv", "code,pages\n1,2\n2,thick\n", "line 3: `pages` holds 'thick'"),
        ("book.csv", "url,code\n,1\n", "line 2: the `url` is blank"),
    ],
)
def test_mistake_in_gold_is_named(library, name, text, cause):
    with pytest.raises(InputError, match=cause):
        library({f"gold/all/library/{name}": text}).crawl(1)


def test_sample_counts_only_the_pages_that_a_person_has_checked(library, cli):
    site = library()
    site.crawl(50)
    assert "30 records on 3 pages" in cli("sample", "--project", site.root, "--pages", 3, "--seed", 1).output
    assert cli("sample", "--project", site.root).exit_code == 1
    assert "gold_accuracy" not in site.crawl(50)
    assert "book.xlsx does not count yet" in cli("status", "--project", site.root).output
    assert site.accuracy().basis == "no gold"

    path = site.root / "gold/all/library/book.xlsx"
    rows = [row.cells for row in read_sheet(path).rows]
    assert rows[0]["label"] == "=A" and rows[0]["code"].startswith("0")
    rows[0] |= {"checked": "yes", "pages": "7"}
    rows[15] |= {"checked": "是"}
    del rows[1]
    path.unlink()
    (site.root / GOLD).write_text("\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])), "gbk")
    site.crawl(50)
    found = site.accuracy()
    assert (found.basis, found.gold, found.proposed, found.correct) == ("sample", 19, 20, 18)
    assert 0 < found.precision_low < found.precision < found.precision_high <= 1


def test_interval_is_wilsons_on_pages_and_not_on_records():
    assert interval(0.9, Counter(dict.fromkeys(range(100), 1))) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert interval(0.9, Counter(dict.fromkeys(range(100), 50))) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert interval(1, Counter(a=1000, b=1))[0] < 0.25


@pytest.mark.parametrize(("codes", "correct"), [("0 1 2", 3), ("000 1 2", 1)])
def test_leading_zeros_count_unless_a_spreadsheet_dropped_them_all(library, codes, correct):
    assert (
        library({GOLD: "\n".join(["code", *codes.split()])}).crawl(3)["gold_accuracy"].figures["book correct"]
        == correct
    )
