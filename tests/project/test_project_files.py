import pytest

from gleanery.errors import GleaneryError, InputError
from gleanery.project.decisions import Decision, load_decisions, save_decision, undo_decision
from gleanery.project.folder import load_project
from gleanery.project.rules import parse_rule

SITE = "domain: {}\nstart: http://site.example/\n"
BOOK = "entities:\n  book:\n    key: title\n    attributes:\n      title: {labels: [书名]}\n"


def error_of(make_project, files):
    with pytest.raises(InputError) as raised:
        make_project(files)
    return str(raised.value)


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("domian: real_estate\nstart: http://a.example/", 1, "Did you mean `domain`?"),
        ("domain: realestate\nstart: http://a.example/", 1, "Did you mean `real_estate`?"),
        ("domain: real_estate\nstart: a.example", 2, "http://"),
        ("domain: real_estate\ncities:\n  ../up: [http://a.example/]", 3, "cannot be a name"),
        ("domain: real_estate\ncities:\n\ta: [http://a.example/]", 3, "not tabs"),
        ("domain：real_estate", 1, "full-width colon"),
        ("domain: real_estate\nstart：http://a.example/", 2, "full-width colon"),
        ("domain: real_estate\nstart:http://a.example/", 2, "space after"),
        ("domain: real_estate\ndomain: news", 2, "already set on line 1"),
        (SITE.format("real_estate") + "crawl: {delay: 1}", 3, "Did you mean `delay_s`?"),
        (SITE.format("real_estate") + "labels:\n  建面: gros_area", 4, "Did you mean `gross_area`?"),
        ("", 1, "`domain` is missing"),
        ("- a\n- b", 1, "key: value"),
        ("domain: &a [*a]", 1, "levels"),
    ],
)
def test_a_mistaken_site_file_gives_its_line_and_a_fix(make_project, text, line, hint):
    message = error_of(make_project, {"sites/bureau.yaml": text})
    assert f"bureau.yaml, line {line}:" in message
    assert hint in message


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        (BOOK.replace("key: title", "key: titel"), 3, "Did you mean `title`?"),
        (BOOK.replace("    key: title\n", ""), 2, "has no key"),
        (BOOK.replace("labels", "lables"), 5, "Did you mean `labels`?"),
        (BOOK + "    parent: books", 6, "Did you mean `book`?"),
        (BOOK + "    parent: book", 6, "circle"),
        (BOOK + "      price: {type: monye}", 6, "Did you mean `money`?"),
        (BOOK + "      city: {}", 6, "source_city"),
        (BOOK + "      Page Count: {}", 6, "Write `page_count`"),
        (BOOK + "      state: {type: enum}", 6, "needs `values`"),
        (BOOK + "      pages: {min: 1}", 6, "needs a number"),
        (BOOK + "      code: {pattern: '('}", 6, "regular expression"),
        (BOOK + "      name: {labels: [书名]}", 6, "already a label of `title`"),
        (BOOK + "      shelf: {refers_to: shelf}", 6, "no entity `shelf`"),
        (BOOK + "    rules: [title > 3]", 6, "only numbers"),
        (BOOK + "    rules:\n      - open('x')", 7, "not a condition"),
        ("entities: [book]", 1, "key: value"),
    ],
)
def test_a_mistaken_domain_file_gives_its_line_and_a_fix(make_project, text, line, hint):
    message = error_of(make_project, {"sites/a.yaml": SITE.format("books"), "domains/books.yaml": text})
    assert f"books.yaml, line {line}:" in message
    assert hint in message


def test_a_domain_cannot_take_a_schema_that_the_database_uses(make_project):
    assert "uses the name" in error_of(
        make_project, {"sites/a.yaml": SITE.format("quality"), "domains/quality.yaml": ""}
    )


def test_a_block_that_is_commented_out_counts_as_unset(make_project):
    project = make_project({"sites/a.yaml": SITE.format("real_estate") + "labels:\n#  建面: gross_area\n"})
    assert project.sites["a"].labels == {}


def test_an_empty_file_starts_a_domain(make_project):
    project = make_project({"sites/a.yaml": SITE.format("books"), "domains/books.yml": "# nothing yet\n"})
    assert project.domains["books"].entities == {}


def test_a_projects_file_extends_a_built_in_domain(make_project):
    extension = """
entities:
  unit:
    rules: []
    attributes:
      inner_area: {labels: 建面, max: }
      sale_status: {values: {for_sale: [待售]}}
      balcony_area: {type: area, labels: [阳台面积]}
"""
    project = make_project({"sites/a.yaml": SITE.format("real_estate"), "domains/real_estate.yaml": extension})
    unit = project.domains["real_estate"].entities["unit"]
    inner, status = unit.attributes["inner_area"], unit.attributes["sale_status"]
    assert {"建面", "套内面积"} <= set(inner.labels)
    assert (inner.type, inner.max, unit.rules) == ("area", None, ())
    assert "建面" not in unit.attributes["gross_area"].labels
    assert [value for value, words in status.values.items() if "待售" in words] == ["for_sale"]
    assert unit.attributes["balcony_area"].type == "area"
    assert "建面" in project.domains["real_estate"].entities["listing"].attributes["gross_area"].labels


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_files_load_as_notepad_saves_them(tmp_path, encoding):
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites/房管局.yaml").write_text("domain: real_estate\r\ncities:\r\n  沈阳: http://a.example/", encoding)
    assert list(load_project(tmp_path).partitions) == ["沈阳/房管局"]


def test_a_charset_that_a_file_mentions_is_not_its_own(tmp_path):
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites/a.yaml").write_text(
        "# charset: gb18030\ndomain: real_estate\ncities:\n  沈阳: http://a.example/"
    )
    assert list(load_project(tmp_path).partitions) == ["沈阳/a"]


def test_rules_skip_what_is_missing_and_blame_their_first_attribute():
    rule = parse_rule("close(total, price * outer, 0.05) or close(total, price * inner, 0.05)")
    assert rule.attributes[0] == "total"
    assert rule.is_broken({"total": 700, "price": 10, "outer": 100, "inner": 90})
    assert not rule.is_broken({"total": 700, "price": 10, "outer": 100})  # the missing one may be 70
    assert parse_rule("a < b and a < c").is_broken({"a": 2, "b": 1})
    assert not rule.is_broken({"total": 700, "price": 10, "outer": 100, "inner": 71})
    assert not rule.is_broken({"total": 700})
    assert not parse_rule("0 <= a / b < 1").is_broken({"a": 1, "b": 0})


def test_a_renamed_decision_can_be_replaced_and_undone(tmp_path):
    accepted = Decision(kind="merge", subject={"a": "0101", "b": "no"}, verdict="accept")
    save_decision(tmp_path, accepted).rename(tmp_path / "decisions/mine.yaml")
    rejected = accepted.model_copy(update={"verdict": "reject"})
    save_decision(tmp_path, rejected)
    assert load_decisions(tmp_path) == (rejected,)
    assert undo_decision(tmp_path, accepted.id)
    assert load_decisions(tmp_path) == ()


def test_a_decision_from_a_later_release_is_refused(make_project):
    with pytest.raises(GleaneryError, match="Upgrade"):
        make_project({"decisions/a.yaml": "format: 2\nkind: other"})


def test_a_mistaken_decision_is_blamed_and_not_the_domain_file(make_project):
    decision = "kind: attribute\nsubject: {domain: books, entity: book, label: 城市}\nverdict: accept\n"
    files = {"sites/a.yaml": SITE.format("books"), "domains/books.yaml": BOOK}
    assert "mine.yaml" in error_of(
        make_project, files | {"decisions/mine.yaml": decision + "choice: {attribute: city}"}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start: [http://a.example/，http://b.example/]", "line 2: .* holds several addresses"),
        ("start: [http://a b.example/]", "line 2: .* is not a web address"),
        ("start: [http://a.example/?a[]=1]", "line 2: an address that holds brackets goes in quotes"),
        ("start: [http://a.example/]\nhosts: ['*.a.example']", "line 3: .* is not a host"),
        ("start: [http://a.example/]\ndelay_s: 1", "line 3: .* belongs under `crawl:`"),
        ("start: [http://a.example/]\npoll: {max_s: inf}", "line 3: .* finite"),
        ("cities:\n  Sy: [http://a.example/]\n  sy: [http://b.example/]", "line 4: .* only in case"),
    ],
)
def test_slips_in_a_site_file_are_refused_with_their_fix(make_project, text, message):
    with pytest.raises(InputError, match=message):
        make_project({"sites/site.yaml": f"domain: real_estate\n{text}"})


def test_a_folder_that_duckdb_cannot_write_in_is_refused_before_any_crawl(tmp_path, cli):
    (root := tmp_path / "why?").mkdir()
    result = cli("run", "--project", root)
    assert result.exit_code == 2 and "Rename the folder" in result.stderr
