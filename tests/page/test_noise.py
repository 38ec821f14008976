import pytest

from gleanery.page.noise import holds_data, is_noise
from gleanery.page.parse import parse_page

LINKS = "<a href=/>Home</a><a href=/n>News</a>"


def is_dropped(markup):
    element = parse_page(markup.encode()).root.find(".//*[@data-it]")
    return is_noise(element) and not holds_data(element)


@pytest.mark.parametrize(
    "opening", ["nav", "div role=navigation", "div id=topNav", "ul class='x main-menu'", "div class=ad_300"]
)
def test_menus_and_advertisements_are_noise(opening):
    assert is_dropped(f"<{opening} data-it>{LINKS}")


@pytest.mark.parametrize(
    "markup",
    [
        f"<div class=address data-it>{LINKS}</div>",
        f"<div class=has-nav data-it>{LINKS}</div>",
        f"<div id=5870e8-4801-ad5f-8c08 data-it>{LINKS}</div>",
        "<span id=lblShareArea data-it>21.5</span>",
        "<li><h3>Lamp</h3><div class=card-footer data-it>$12</div></li>",
        f"<div class=nav data-it>{LINKS}<table><tr><td>Name<td>Price<tr><td>Lamp<td>12</table>",
    ],
)
def test_data_with_a_noisy_name_is_kept(markup):
    assert not is_dropped(markup)
