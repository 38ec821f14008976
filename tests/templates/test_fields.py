import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.errors import GleaneryError
from gleanery.page.parse import parse_page
from gleanery.templates.fields import FieldTemplate
from gleanery.templates.learning import FieldExample, learn_fields


def learn(shop, numbers=(0, 1, 2)):
    return learn_fields([FieldExample(shop.page(shop.old(shop.book(n))), shop.book(n)) for n in numbers])


def learn_and_read(layout, examples, unseen):
    def page(parts):
        return parse_page(f"<html><body><p>Shop</p>{layout.format(*parts)}<p>About</p></body></html>".encode())

    return (
        learn_fields([FieldExample(page(parts), {"x": values}) for parts, values in examples])
        .read(page(unseen))
        .get("x")
    )


def test_three_pages_teach_texts_lists_and_values_inside_a_text(shop):
    for order in permutations(range(3)):
        template = learn(shop, order)
        assert [template.read(shop.page(shop.old(shop.book(n)))) for n in range(8)] == list(map(shop.book, range(8)))


def test_a_list_is_read_whole_though_every_example_had_one_item(shop):
    assert learn(shop, (0, 3, 6)).read(shop.page(shop.old(shop.book(5))))["authors"] == shop.book(5)["authors"]


def test_a_new_row_does_not_move_the_fields_below_it(shop):
    html = shop.old(shop.book(4), extra="<tr><td>译者：</td><td><a href='/author/9'>某人</a></td></tr>")
    assert learn(shop).read(shop.page(html)) == shop.book(4)


def test_a_missing_field_is_not_filled_from_its_neighbour(shop):
    assert "publisher" not in learn(shop).read(shop.page(shop.old({**shop.book(4), "publisher": []})))


def test_an_empty_cell_is_not_filled_with_the_next_label(shop):
    assert "publisher" not in learn(shop).read(shop.page(shop.old({**shop.book(4), "publisher": [" "]})))


def test_a_page_of_another_kind_has_no_fields(shop):
    assert learn(shop).read(shop.page(shop.listing(0))) == {}


def test_a_stored_template_reads_as_before(shop):
    template = learn(shop)
    assert FieldTemplate.from_stored(json.loads(json.dumps(template.to_stored()))) == template


def test_a_price_split_over_elements_is_joined():
    examples = [((a, b), [f"{a}.{b}"]) for a, b in (("12", "50"), ("8", "00"), ("199", "90"))]
    assert learn_and_read("<div class=p>¥<b>{}</b>.<i>{}</i></div>", examples, ("1,045", "25")) == ["1,045.25"]


def test_a_list_inside_one_text_is_split():
    examples = [((" / ".join(names),), names) for names in (["甲", "乙"], ["丙"], ["丁", "戊", "己"])]
    assert learn_and_read("<div>主演：{}</div>", examples, ("子 / 丑 / 寅",)) == ["子", "丑", "寅"]


def test_a_value_that_all_examples_share_is_not_taken_from_the_menu():
    menu = "<ul><li>Home<li>Brands<li>Zenit<li>Orion<li>Lumo<li>Vega<li>Help<li>Cart<li>Log in</ul>"
    examples = [((name, "Orion"), ["Orion"]) for name in ("Cam One", "Cam Two", "Lens")]
    assert learn_and_read(menu + "<h1>{}</h1><div>{}</div>", examples, ("Tripod", "Vega")) == ["Vega"]


def test_the_full_title_beats_a_cut_breadcrumb():
    examples = [((name, name), [name]) for name in ("Red", "Green", "Blue")]
    layout = "<div id=crumb><span class=last>{}</span></div><div>{}</div>"
    assert learn_and_read(layout, examples, ("A very lo...", "A very long name")) == ["A very long name"]


@given(
    st.lists(
        st.sampled_from(["<td>", "<tr>", "<table>", "<a href=x>", "</a>", "<li>", "12", "作者：", ":", "甲"]),
        max_size=30,
    )
)
def test_any_markup_is_learned_and_read_without_error(pieces):
    page = parse_page(f"<html><body><h1>Title</h1>{''.join(pieces)}</body></html>".encode())
    template = learn_fields([FieldExample(page, {"title": ["Title"], "other": ["甲", "12"]})])
    assert template.read(page)["title"] == ["Title"]


@pytest.fixture
def examples(shop, tmp_path):
    for n in range(4):
        (tmp_path / f"{n}.html").write_text(shop.old(shop.book(n)), encoding="utf-8")
    lines = [json.dumps({"file": f"{n}.html", "values": {**shop.book(n), "isbn": ["none"]}}) for n in range(3)]
    (tmp_path / "examples.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    return tmp_path / "examples.jsonl"


def test_the_command_reads_good_pages_and_reports_the_rest(cli, shop, examples, tmp_path):
    (tmp_path / "empty.html").touch()
    result = cli("extract", "fields", "--examples", examples, "--json", tmp_path / "empty.html", tmp_path / "3.html")
    assert json.loads(result.stdout) == {"id": "3", "values": {**shop.book(3), "isbn": []}}
    assert result.exit_code == 1
    assert "empty.html: the page is empty" in result.stderr
    assert "`isbn` was not learned" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "line 2: not valid JSON"),
        ('{"file": "0.html"}', "line 2: an example needs `file` and `values`"),
        ('{"file": "gone.html", "values": {}}', "gone.html cannot be read"),
        ('{"file": "0.html", "values": {"a": [{}]}}', "line 2: `a` should be a text"),
        ('{"format": 2, "file": "0.html", "values": {}}', "Upgrade Gleanery"),
        ("", "has no examples"),
    ],
)
def test_a_bad_examples_file_is_refused_with_its_line(cli, examples, tmp_path, line, message):
    examples.write_text(f"\n{line}")
    result = cli("extract", "fields", "--examples", examples, tmp_path / "3.html")
    assert result.exit_code and message in result.stderr


def test_a_neighbour_that_the_examples_happen_to_share_is_not_taken_for_a_label():
    examples = [(("Orion", name, n), [name]) for n, name in enumerate(["Cam One", "Cam Two", "Lens"])]
    layout = "<div><p>{}</p><p>{}</p><p>{} left</p></div>"
    assert learn_and_read(layout, examples, ("Vega", "Tripod", 9)) == ["Tripod"]


def test_a_label_without_a_colon_finds_its_value_in_any_row():
    def rows(*pairs):
        return ("".join(f"<tr><td>{label}</td><td>{value}</td></tr>" for label, value in pairs),)

    examples = [(rows(("Width", f"{n} cm"), ("Height", f"{n}0 cm")), [f"{n}0 cm"]) for n in (2, 3, 4)]
    assert learn_and_read("<table>{}</table>", examples, rows(("Height", "5 cm"), ("Width", "6 cm"))) == ["5 cm"]
    assert learn_and_read("<table>{}</table>", examples, rows(("Width", "5 cm"), ("Depth", "6 cm"))) is None


def test_a_field_is_found_at_the_end_of_a_long_page_and_a_longer_one_is_refused(shop, monkeypatch):
    template, html = learn(shop), shop.old(shop.book(4))
    page = shop.page(html.replace("<body>", "<body><nav>" + "·<br>" * 20_001 + "</nav>"))
    assert len(page.source) > 100_000
    assert template.read(page) == shop.book(4)
    monkeypatch.setattr("gleanery.templates.fields.MAX_TEXT_NODES", 100)
    with pytest.raises(GleaneryError, match="over 100 texts"):
        template.read(page)
