import pytest

from gleanery.page.colours import paint_of
from gleanery.page.parse import parse_page


@pytest.mark.parametrize(
    ("attributes", "css", "paint"),
    [
        ("bgcolor=FF0000", "", {"background": "#ff0000"}),
        ("style='background: #F00 url(a/B.gif) no-repeat'", "", {"background": "#ff0000", "image": "a/B.gif"}),
        ("class=a bgcolor=blue", ".a { background-color: rgb(255, 0, 0) }", {"background": "#ff0000"}),
        ("class=a style=color:red", ".a { color: blue }", {"color": "#ff0000"}),
        ("class='a b'", "#grid .a { color: red } .a.b { color: blue }", {"color": "#ff0000"}),
        ("class=a", "@charset 'gbk'; @media screen { .x, td.a { color: red } }", {"color": "#ff0000"}),
        ("class=a", "#other .a, .a:hover, li.a { color: red } /* .a { color: red } */ .a { background: none }", {}),
    ],
)
def test_the_strongest_rule_paints_an_element(attributes, css, paint):
    page = parse_page(f"<style>{css}</style><table id=grid><tr><td {attributes}>1</table>".encode())
    assert paint_of(page.view.style(page.root.find(".//td"))) == paint
