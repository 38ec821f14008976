import json

import pytest

from gleanery.errors import GleaneryError, InputError
from gleanery.project.examples import teach
from gleanery.templates import stored
from gleanery.templates.groups import learn_page_templates
from gleanery.templates.learned_fields import learn_sure_fields
from gleanery.templates.overrides import Overrides
from gleanery.templates.review import review_templates


def whole_site(shop, design):
    books = {f"/book/{n}": design(shop.book(n)) for n in range(6)}
    return books | {"/list?p=1": shop.listing(0), "/list?p=2": shop.listing(4)}


def review(shop, site, pages):
    snapshots = shop.saved(pages)
    return review_templates(*site, {key: snapshot.url for key, snapshot in snapshots.items()}, snapshots.get)


def test_pages_are_grouped_with_what_is_fixed_what_varies_and_their_record_links(shop):
    pages = {path: shop.page(html, f"http://books.example{path}") for path, html in whole_site(shop, shop.old).items()}
    books, lists = learn_page_templates(pages)
    assert (books.name, len(books.pages), lists.name, len(lists.pages)) == ("/book/*", 6, "/list?p", 2)
    assert {"首页", "出版社"} <= set(books.fixed)
    assert next(slot for slot in books.slots if slot.label == "出版社").samples["/book/1"] == ["南文出版社"]
    assert [(link.pattern, link.most_per_page) for link in lists.links] == [("book/*", 4)]
    assert learn_page_templates(dict(reversed(pages.items()))) == [books, lists]


def test_no_pages_give_no_verdict(shop, site):
    assert review(shop, site(), {}) is None


def test_new_values_and_one_withdrawn_page_are_not_drift(shop, site):
    site = site()
    assert review(shop, site, whole_site(shop, shop.old)).is_passed
    pages = whole_site(shop, lambda values: shop.old({**values, "price": ["9.00"]}))
    assert review(shop, site, pages | {"/book/0": "<html><body><div class=gone>已下架</div></body></html>"}).is_passed


def test_a_redesign_is_reported_and_learned_again_from_labels_and_values(shop, site, cli):
    site = site()
    review(shop, site, whole_site(shop, shop.old))
    check = review(shop, site, whole_site(shop, shop.new))
    found = {row["field"]: (row["found_again_by"], row["new_label"]) for row in check.rows}
    assert not check.is_passed and not check.is_blocking
    assert (found["作者"], found["出版社"], found["仓库"]) == (("label", ""), ("values", "出品方"), ("", ""))
    assert review(shop, site, whole_site(shop, shop.new)) == check
    shown = cli("templates", "--project", site[0].root).stdout
    assert "/book/*, version 2" in shown and "/list?p, version 1" in shown
    assert review(shop, site, whole_site(shop, shop.new) | {"/list?p=2": shop.listing(3)}).is_passed


def test_taught_fields_are_read_and_repaired_after_a_redesign(shop, site):
    site = site()
    for n in range(3):
        for field in ("title", "publisher"):
            teach(
                site[0].root,
                "books",
                f"http://books.example/book/{n}",
                shop.old(shop.book(n)),
                field,
                shop.book(n)[field],
            )
    wanted = {field: shop.book(7)[field] for field in ("title", "publisher")}
    before = Overrides(*site)
    assert before.fields(shop.page(shop.old(shop.book(7)))) == wanted
    review(shop, site, whole_site(shop, shop.old))
    assert Overrides(*site).version == before.version
    assert Overrides(*site).fields(shop.page(shop.new(shop.book(7)))) != wanted
    review(shop, site, whole_site(shop, shop.new))
    assert Overrides(*site).fields(shop.page(shop.new(shop.book(7)))) == wanted
    assert Overrides(*site).version != before.version


def test_a_value_that_is_not_on_the_page_cannot_be_taught(shop, tmp_path):
    with pytest.raises(InputError, match="does not show '别的书'"):
        teach(tmp_path, "books", "http://books.example/", shop.old(shop.book(0)), "title", ["别的书"])


def test_fields_are_learned_from_sure_pages_despite_one_mistake_but_not_from_one_page(shop):
    pages = {key: shop.page(html) for key, html in whole_site(shop, shop.old).items()}
    sure = {f"/book/{n}": f"{20 + 7 * n}.5" for n in range(4)} | {"/book/4": "夜航记"}
    learned = learn_sure_fields({"price": sure}, pages.get)
    assert learned.read(pages["/book/5"]) == {"price": ["55.50"]}
    assert learned.read(pages["/list?p=1"]) == {}
    assert not learn_sure_fields({"price": {"/book/0": "20.50"}}, pages.get).fields


def test_damaged_templates_are_learned_again_and_newer_ones_refused(shop, site):
    site = site()
    review(shop, site, whole_site(shop, shop.old))
    path = stored.template_path(site[1], "pages")
    path.write_text("{cut")
    assert review(shop, site, whole_site(shop, shop.old)).figures["templates"] == 2
    path.write_text(json.dumps({"format": 99, "content": {}}))
    with pytest.raises(GleaneryError, match="Upgrade"):
        review(shop, site, whole_site(shop, shop.old))
