"""Search forms, submitted once for each area."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.error_pages import CAPTCHA_FIELD
from gleanery.crawl.navigation.page_numbers import PAGE_FIELD
from gleanery.crawl.navigation.pager_controls import is_page_box
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.omissions import limited
from gleanery.page.forms import (
    chosen_value,
    controls_of,
    default_fields,
    form_of,
    has_view_state,
    kind_of,
    options_of,
    takes_personal_input,
)
from gleanery.page.links import link_text
from gleanery.page.parse import Element
from gleanery.project.navigation_settings import FormSettings
from gleanery.text.normal import label_key

MAX_QUERIES = 2000  # of one form: a province's 150 counties, for each of a dozen years

PLACE = re.compile(r"\w{1,12}(?:区|县|镇|市|旗|乡|街道|新城|district|county|town)")
_ESTATE = re.compile(r"[小社校]区$")  # spelled like an area, but not one
EVERYTHING = re.compile(r"全部.{0,4}|所有.{0,4}|不限.{0,4}|全[市区县省]|all(?:areas|districts|regions)?|any")
_PROMPT = re.compile(r"请?选择.*|(?:please)?(?:select|choose).*|")
_AREA_WORDS = re.compile(
    r"区域|区县|地区|行政区|城区|镇|片区|辖区|区属|板块|district|region|county|town|area|zone|xzq|qx|quyu"
)
_SEARCH = re.compile(r".{0,4}(?:查询|搜索|检索|查找|筛选).{0,2}|(?:.*)(?:search|query|filter|find).*")
_NEUTRAL = re.compile(r"确定|确认|提交|查看|显示|go|ok|submit|show|view|")
_PERSONAL = re.compile(
    r"user|login|account|passw|pwd|e?mail|phone|mobile|^tel|comment|message|content|idcard|sfz|nick|contact", re.I
)
_KEYWORDS = re.compile(r"^(?:q|s|kw|wd|query)$|keyword|search", re.IGNORECASE)
_NOT_A_FILTER = re.compile(r"sort|order|size|per_?page|rows|lang|skin|排序|每页|链接")


@dataclass(frozen=True)
class _Selector:
    control: Element
    options: list[tuple[str, str]]
    """Without the prompt and the option for everything."""
    everything: tuple[str, str] | None
    is_area: bool

    @property
    def name(self) -> str:
        return self.control.get("name") or self.control.get("id", "")


def query_links(clicker: Clicker, has_data: bool, settings: FormSettings | None = None) -> list[Link]:
    """The queries that show all of a list. A form for logging in, applying or commenting is never sent.

    An area selector is always gone through. Another selector is, if it cannot be set to everything; and on a page
    without data, a form with no selector is sent as it stands. A field that the page's own request set stays set.
    """
    settings = settings or FormSettings()
    if not settings.submit or next(clicker.page.root.iter("select", "input"), None) is None:
        return []
    if settings.each:
        return _each_named(clicker, settings)
    selectors = [selector for selector in _selectors(clicker) if selector.name not in settings.fields]
    if (dependent := _dependent(clicker, selectors, has_data)) and _is_safe(dependent.control):
        choices = [({dependent.name: value}, text) for value, text in dependent.options]
        return _submitted(clicker, dependent.control, choices, settings)
    selectors.sort(key=lambda selector: not selector.is_area)
    for selector in selectors:
        sent = clicker.sent.get(selector.name)
        if selector.is_area and sent is not None and not (selector.everything and sent == selector.everything[0]):
            if sent or clicker.request.form:
                return []
        elif sent is not None and (clicker.request.form or not selector.everything):
            return []
        is_needed = selector.everything is None and (has_data or not _is_site_search(selector.control))
        if (selector.is_area or is_needed) and _is_safe(selector.control):
            options = selector.options
            if selector.everything and not has_data:  # some records belong to no area
                options = [*options, selector.everything]
            choices = [({selector.name: value}, text) for value, text in options]
            if links := _submitted(clicker, selector.control, choices, settings):
                return links
    is_sent = bool(clicker.request.form) or (bool(settings.fields) and settings.fields.keys() <= clicker.sent.keys())
    return [] if is_sent or (has_data and not settings.fields) else _unfiltered(clicker, settings)


def narrowing_queries(clicker: Clicker) -> Iterator[list[Link]]:
    """For each selector that is set to everything, one query for each of its other options."""
    for selector in _selectors(clicker):
        chosen = clicker.sent.get(selector.name) or chosen_value(selector.control)
        if selector.everything and chosen not in dict(selector.options) and _is_safe(selector.control):
            choices = [({selector.name: value}, text) for value, text in selector.options]
            if links := _submitted(clicker, selector.control, choices, FormSettings()):
                yield links


def chosen_area(clicker: Clicker) -> str:
    """The area to which the page's query form is set, if it is set to one."""
    if next(clicker.page.root.iter("select"), None) is None:
        return ""
    for selector in _selectors(clicker):
        if selector.is_area and selector.control.tag == "select":
            is_marked = selector.control.find(".//option[@selected]") is not None
            value = clicker.sent.get(selector.name, chosen_value(selector.control) if is_marked else None)
            if text := next((text for option, text in selector.options if option == value), ""):
                return "" if _ESTATE.search(text) else text
    return ""


def option_labels(clicker: Clicker) -> dict[str, str]:
    """For the text of each option on the page, the words before its selector."""
    labelled = ((selector, _label_before(selector.control)) for selector in _selectors(clicker))
    return {text: label for selector, label in labelled for _, text in selector.options}


def _dependent(clicker: Clicker, selectors: list[_Selector], has_data: bool) -> _Selector | None:
    """The select that the choice before it has just filled, as a district fills the select of projects."""
    for before, selector in pairwise(selectors):
        is_filled = before.control.get("onchange") and clicker.sent.get(before.name) in dict(before.options)
        sent = clicker.sent.get(selector.name)
        is_open = sent not in dict(selector.options) and selector.everything is None
        if is_filled and is_open and not (has_data and _is_blank(selector)):
            return selector
    return None


def _is_blank(selector: _Selector) -> bool:
    return chosen_value(selector.control) not in dict(selector.options)


def _each_named(clicker: Clicker, settings: FormSettings) -> list[Link]:
    selects = {select.get("name"): select for select in clicker.page.root.iter("select")}
    if any(name not in selects for name in settings.each) or all(name in clicker.sent for name in settings.each):
        return []
    options = [
        [one for one in options_of(selects[name]) if not _PROMPT.fullmatch(label_key(one[1]))] for name in settings.each
    ]
    choices = [
        (dict(zip(settings.each, (value for value, _ in chosen), strict=True)), " ".join(text for _, text in chosen))
        for chosen in limited(product(*options), MAX_QUERIES, "queries")
    ]
    control = selects[settings.each[0]]
    return _submitted(clicker, control, choices, settings) if _is_safe(control) else []


def _selectors(clicker: Clicker) -> Iterator[_Selector]:
    groups: dict[str, list[Element]] = {}
    for radio in clicker.page.root.iterfind(".//input[@type='radio'][@name]"):
        groups.setdefault(radio.get("name", ""), []).append(radio)
    choices = [(select, options_of(select)) for select in clicker.page.root.iter("select") if not is_page_box(select)]
    choices += [
        (radios[0], [(one.get("value", "on"), _radio_text(one)) for one in radios]) for radios in groups.values()
    ]
    for control, options in choices:
        words = f"{control.get('name', '')} {control.get('id', '')} {_label_before(control)}".lower()
        keyed = [(option, label_key(option[1])) for option in options]
        everything = next((option for option, key in keyed if EVERYTHING.fullmatch(key)), None)
        real = [(option, key) for option, key in keyed if not EVERYTHING.fullmatch(key) and not _PROMPT.fullmatch(key)]
        if not real or _NOT_A_FILTER.search(words) or any("://" in value for value, _ in options):
            continue
        is_numeric = all(re.search(r"\d", key) for _, key in real)  # 面积 is "area" too
        places = sum(PLACE.fullmatch(key) is not None for _, key in real)
        is_area = 2 * places > len(real) or (not is_numeric and _AREA_WORDS.search(words) is not None)
        if is_area or control.tag == "select":
            yield _Selector(control, [option for option, _ in real], everything, is_area)


def _submitted(
    clicker: Clicker, control: Element, choices: list[tuple[dict[str, str], str]], settings: FormSettings
) -> list[Link]:
    form, links = form_of(control), []
    button = _search_button(control if form is None else form)
    fixed = {**_first_page(form), **settings.fields}
    for chosen, text in limited(choices, MAX_QUERIES, "queries"):
        values = {**fixed, **chosen}
        request = None if button is None else clicker.click(button, values)
        if request is None and control.tag == "select" and (control.get("onchange") or button is None):
            request = clicker.click(control, values)
        is_sendable = button is not None or control.get("onchange") or settings.each
        if request is None and form is not None and is_sendable and control.get("name"):
            request = clicker.submit(form, values)
        if request is None:
            break
        links.append(_link(request, text))
    return links


def _unfiltered(clicker: Clicker, settings: FormSettings) -> list[Link]:
    for form in clicker.page.root.iter("form"):
        controls, button = controls_of(form), _search_button(form)
        if button is None or not settings.fields.keys() <= {one.get("name") for one in controls}:
            continue
        is_query = settings.fields or "查询" in link_text(button) or not _is_site_search(button)
        if is_query and _is_safe(button) and (request := clicker.click(button, settings.fields)):
            return [_link(request, link_text(button))]
    return []


def _link(request: Request, text: str) -> Link:
    return Link(replace(request, origin=""), Role.QUERY, text)  # a query means the same whichever page sends it


def _first_page(form: Element | None) -> dict[str, str]:
    """A new query starts at page 1. A field named only `p` may as well be a project, and is left."""
    fields = () if form is None else default_fields(form)
    later = (name for name, value in fields if value.isdecimal() and value != "0" and "page" in name.lower())
    return {name: "1" for name in later if PAGE_FIELD.fullmatch(name)}


def _search_button(holder: Element) -> Element | None:
    """In a form, its search button; for a control without a form, one near it."""
    if holder.tag == "form":
        candidates = [*controls_of(holder), *holder.iter("a", "img")]
    else:
        around = list(holder.iterancestors())[:3]
        candidates = list(around[-1].iter("input", "button", "a", "img")) if around else []
    buttons = [one for one in candidates if _is_button(one)]
    named = [(one, label_key(link_text(one) or f"{one.get('src', '')}{one.get('name', '')}")) for one in buttons]
    searching = [one for one, key in named if _SEARCH.fullmatch(key)]
    neutral = [one for one, key in named if one.tag != "a" and (_NEUTRAL.fullmatch(key) or kind_of(one) == "image")]
    return next(iter(searching or neutral), None)


def _is_button(element: Element) -> bool:
    if element.tag in ("a", "img"):
        return bool(element.get("onclick")) or element.get("href", "").lower().startswith("javascript:")
    return kind_of(element) in ("submit", "image", "button")


def _is_safe(control: Element) -> bool:
    """Whether the control's form is only a query. ASP.NET puts a whole page, login box and all, into one form."""
    form = form_of(control)
    if form is None:
        return True
    fields = [one for one in controls_of(form) if kind_of(one) != "hidden" and not _is_button(one)]
    names = [one.get("name") or one.get("id") or "" for one in fields]
    if not takes_personal_input(form) and not any(_PERSONAL.search(one) or CAPTCHA_FIELD.search(one) for one in names):
        return True
    button = _search_button(form)
    is_search = button is not None and _SEARCH.fullmatch(label_key(link_text(button))) is not None
    return is_search and (has_view_state(form) or not any(map(CAPTCHA_FIELD.search, names)))


def _is_site_search(control: Element) -> bool:
    """A form around one box for keywords, which finds nothing while that is empty."""
    form = form_of(control)
    boxes = [] if form is None else [one for one in controls_of(form) if kind_of(one) in ("text", "search")]
    return len(boxes) == 1 and _KEYWORDS.search(boxes[0].get("name", "")) is not None


def _label_before(control: Element) -> str:
    texts = control.xpath("preceding::text()[normalize-space()][1][not(parent::option or parent::script)]")
    return str(texts[0]).strip()[-12:] if isinstance(texts, list) and texts else ""


def _radio_text(radio: Element) -> str:
    following = radio.getnext()
    return (radio.tail or "").strip() or (
        link_text(following) if following is not None and following.tag != "input" else ""
    )
