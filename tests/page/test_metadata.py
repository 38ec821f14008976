import html
import json

import pytest

from gleanery.page.metadata import Metadata
from gleanery.page.parse import parse_page

ARTICLE = json.dumps({"@type": "NewsArticle", "headline": "Ferry resumes"})


def metadata_of(head):
    return Metadata(parse_page(f"<html><head>{head}</head><body>x</body></html>".encode(), "http://a.example/x/y"))


def json_ld(text):
    return metadata_of(f'<script type="application/ld+json">{text}</script>')


@pytest.mark.parametrize(
    "text",
    [
        f"//<![CDATA[\n{ARTICLE}\n//]]>",
        f"<![CDATA[[{ARTICLE}]]]>",
        f"<!-- {ARTICLE} -->",
        ARTICLE.replace('"', "'"),
        ARTICLE.replace("}", ",}"),
        html.escape(ARTICLE),
        f'{{"@type": "Organization"}};\n{ARTICLE}',
        f'{{"@graph": [{ARTICLE}]}}',
        ARTICLE.replace('"NewsArticle"', '["Thing", "https://schema.org/NewsArticle"]'),
    ],
)
def test_json_ld_is_read_however_it_is_wrapped(text):
    assert json_ld(text).first("ld:headline") == "Ferry resumes"


@pytest.mark.parametrize("text", ["", "{", "[" * 999, '{"@graph":' * 200 + "1" + "}" * 200, '{"@id": [], "@type": {}}'])
def test_broken_json_ld_declares_nothing(text):
    assert json_ld(text).types == set()


def test_a_reference_stands_for_its_node():
    graph = [{"@type": "Article", "author": [{"@id": "#me"}]}, {"@id": "#me", "@type": "Person", "name": "Lin Wei"}]
    assert json_ld(json.dumps({"@graph": graph})).first("ld:author") == "Lin Wei"


def test_the_canonical_address_starts_from_the_base():
    assert metadata_of("<base href=/news/><link rel=canonical href=1>").first("canonical") == "http://a.example/news/1"
