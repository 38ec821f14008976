import random

import pytest

from gleanery.page.parse import parse_page
from gleanery.page.stylesheets import with_stylesheets
from gleanery.page.visible import Hiding, shown_text

HIDDEN, TRANSPARENT, OFF_SCREEN, COVERED = Hiding


def styled(css, attributes="", head="", files=None):
    """A page with the number 9120, and the element that holds its 9."""
    html = f"<style>{css}</style>{head}<p id=n class=row><i class='x y' {attributes}>9</i><b>120</b></p>"
    saved = {f"http://a.example/{name}": text.encode() for name, text in (files or {}).items()}
    page = with_stylesheets(parse_page(html.encode(), "http://a.example/"), saved.get)
    return page.view, page.root.find(".//i")


@pytest.mark.parametrize(
    ("css", "attributes", "hiding"),
    [
        (".x{DISPLAY:None}", "", HIDDEN),
        ("#n .x{display:none} .row .x.y{display:inline}", "", HIDDEN),
        (".x.y{display:inline} .x{display:none}", "", None),
        (".x{display:none}", "style=display:inline", None),
        (".x{display:none!important}", "style=display:inline", HIDDEN),
        ("html body p i{display:none} div p i, p body i{display:inline!important}", "", HIDDEN),
        ("p > :first-child{visibility:hidden}", "", HIDDEN),
        ("[data-k='a,b']{display:none}", "data-k=a,b", HIDDEN),
        ("b + i, div i, i:hover, i::before, i:unknown{display:none}", "", None),
        ("@media print{.x{display:none}} @media (max-width:40em){.x{display:none}}", "", None),
        ("@media only screen and (min-width:768px){.x{display:none}}", "", HIDDEN),
        ("@keyframes a{i{opacity:0}} a{content:'}.x{display:none}'} /* .x{display:none} */", "", None),
        ("[v-cloak]{display:none}", "v-cloak", None),
        (".x{font-size:0}", "", HIDDEN),
        (".x{width:0;overflow:hidden}", "", HIDDEN),
        (".x{opacity:0}", "", TRANSPARENT),
        (".x{opacity:0.5}", "", None),
        (".x{opacity:0;animation:appear 1s forwards}", "", None),
        (".x{color:#fff}", "", TRANSPARENT),
        (".x{color:#fff} p{background:navy}", "", None),
        (".x{position:absolute;left:-9999px}", "", OFF_SCREEN),
        ("i,b{position:absolute;left:0} b{background:#fff}", "", COVERED),
        ("i,b{position:absolute;left:0} b{background:#fff;left:8px}", "", None),
    ],
)
def test_the_view_tells_why_a_digit_is_not_seen(css, attributes, hiding):
    view, digit = styled(css, attributes)
    assert view.hiding(digit) is hiding
    assert shown_text(digit.getparent(), view) == ("120" if hiding else "9120")


def test_linked_and_imported_sheets_cascade_in_the_order_of_the_page():
    link = "<link rel=stylesheet href=css/a.css><link rel=stylesheet href=gone.css>"
    link += "<link rel=stylesheet media=print href=print.css>"
    files = {"css/a.css": "@import 'b.css';", "css/b.css": "@import url(a.css); .x{display:none}"}
    files["print.css"] = ".x{display:inline}"
    view, digit = styled(".x{display:inline}", head=link, files=files)
    assert view.hiding(digit) is HIDDEN
    assert styled(".x{display:inline}", head=link, files=files)[0].sheets == view.sheets  # parsed once
    view, digit = styled("", head=f"{link}<style>.x{{display:inline}}</style>", files=files)
    assert view.hiding(digit) is None


def test_the_view_tells_struck_raised_and_generated_text_and_the_font():
    css = r'#n i{text-decoration:line-through;vertical-align:super} .x:before{content:"\a5"} p{font-family:digits}'
    view, digit = styled(css + '.x:after{content:".";visibility:hidden}')
    assert [(view.is_struck(each), view.is_raised(each)) for each in digit.getparent()] == [
        (True, True),
        (False, False),
    ]
    assert (view.generated_text(digit, "before"), view.generated_text(digit, "after")) == ("¥", "")
    assert view.inherited(digit, "font-family") == "digits"


def test_broken_css_never_spoils_the_rule_before_it():
    pieces = [
        *"{}()[];:,'\"\\>+~*|",
        " ",
        "i",
        ".x",
        "#n",
        "@media",
        ":not(",
        "/*",
        "url(",
        "color:rgb(",
        "left:-",
        "价",
    ]
    chance = random.Random(1)
    for _ in range(300):
        view, digit = styled(".x{display:none}" + "".join(chance.choices(pieces, k=20)))
        assert view.hiding(digit) is HIDDEN
        view.hiding(digit.getnext())
