"""The request that a click would send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from gleanery.crawl.reading import SavedFiles, Snapshot
from gleanery.crawl.request import Request
from gleanery.page.charset import decode
from gleanery.page.forms import (
    button_fields,
    controls_of,
    default_fields,
    form_of,
    has_view_state,
    kind_of,
    takes_personal_input,
)
from gleanery.page.links import base_url, is_download, resolve
from gleanery.page.parse import Element, Page
from gleanery.page.sandbox import Effect
from gleanery.page.scripts import Scripts, stays_on_page

MAX_SCRIPT_FILES = 12  # fetched for one page, and only when a click needs a function that the page lacks

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?(["'])(.*?)\\?\1\s*,\s*\\?(["'])(.*?)\\?\3"""
)
_PLAIN_OPEN = re.compile(
    r"""\s*+(?:javascript:)?\s*+(?:(?:window|document|self|top|parent)\.)*"""
    r"""(?:location(?:\.href)?\s*=|(?<=window\.)open\()\s*(["'])([^"'\\]+)\1\s*(?:[,);]|$)"""
)
_NO_CODE = re.compile(r"\s*+(?:javascript:)?\s*+(?:void[\s(0)]*+|return\s+false)?[\s;]*+", re.IGNORECASE)
_LIBRARY = re.compile(
    r"jquery[\d.-]*(?:min|pack)?\.js|jquery[.-]ui|bootstrap|layui|layer\b|vue|react|angular|echarts|swiper|datepicker"
    r"|easyui|ScriptResource|polyfill|vendor|chunk|analytics|tongji",
    re.IGNORECASE,
)


class Clicker:
    """Works out the requests that a page's links, buttons and forms send. Scripts run only if a click needs them."""

    def __init__(self, page: Page, request: Request | None = None, files: SavedFiles | None = None) -> None:
        self.page = page
        self.request = request or Request(page.url)
        self.base = base_url(page)
        self.needed_files: list[Request] = []
        """The files that the reading depends on. They belong in `Reading.files`."""
        self._files = files
        self._scripts: Scripts | None = None
        self._has_script_files = False
        self._defaults: dict[Element, list[tuple[str, str]] | None] = {}

    def on(self, page: Page) -> "Clicker":
        """A clicker for what the scripts made of this page. Both share `needed_files`."""
        clicker = Clicker(page, self.request, self._files)
        clicker.needed_files = self.needed_files
        return clicker

    def open(self, href: str) -> Request | None:
        url = resolve(self.base, href, self.page.charset)
        return Request(url) if url else None

    def click(self, element: Element, values: Mapping[str, str] | None = None) -> Request | None:
        """What clicking the element sends, once the named controls hold `values`. A select is changed instead."""
        plain = self.open(href) if (href := _plain_href(element)) else None
        if plain and "return" not in (element.get("onclick") or ""):
            return plain
        codes = _codes(element)
        is_link = not codes and element.tag != "table"  # a table's `data-url` is the service that fills it
        if is_link and (target := element.get("data-href") or element.get("data-url")):
            return plain or self.open(target)
        return self._scripted(element, codes, values or {}) or plain

    def linked_page(self, element: Element, runs_scripts: bool) -> Request | None:
        """The page that a link opens: never a download, nor a posted form, which may buy or send something."""
        href = _plain_href(element)
        request = self.open(href) if href else self.click(element) if runs_scripts else None
        return request if request and request.method == "GET" and not is_download(request.url) else None

    def is_puzzling(self, element: Element) -> bool:
        """Whether the element has code that may navigate, to an address that we cannot work out."""
        is_scripted = element.get("data-page") or not all(stays_on_page(self.page, code) for code in _codes(element))
        return bool(is_scripted) and self.click(element) is None

    def submit(self, form: Element, values: Mapping[str, str], action: str = "", method: str = "") -> Request | None:
        """The form, sent with its hidden fields and with `values` in place of its own. Never a login or a comment."""
        if form not in self._defaults:  # each row of a list may post the same form back
            is_personal = takes_personal_input(form) and not has_view_state(form)
            self._defaults[form] = None if is_personal else self._as_it_stands(form)
        if (defaults := self._defaults[form]) is None:
            return None
        fields = [(name, values.get(name, value)) for name, value in defaults]
        known = {name for name, _ in fields}
        fields += [(name, value) for name, value in values.items() if name not in known]
        return self.send(action or form.get("action") or "", method or form.get("method") or "get", fields)

    def send(self, action: str, method: str, fields: Iterable[tuple[str, str]]) -> Request | None:
        """Fields sent as a form would send them, in the page's charset."""
        charset = self.page.charset
        url = resolve(self.base if action.strip() else self.page.url, action, charset)
        if url is None:
            return None
        if method.lower() != "post":
            query = urlencode(list(fields), encoding=charset, errors="xmlcharrefreplace")
            return Request(f"{url.partition('?')[0]}?{query}" if query else url)
        form = tuple(fields)
        is_postback = any(name.endswith(("VIEWSTATE", "ViewState")) for name, _ in form)
        return Request(url, "POST", form, charset, origin=self.request.key if is_postback else "")

    def perform(self, effect: Effect, values: Mapping[str, str] | None = None) -> Request | None:
        """The request for something that a script asked for."""
        if effect.kind == "open":
            return self.open(effect.url)
        if effect.kind == "submit":
            fields = {**(values or {}), **dict(effect.fields)}
            if 0 <= effect.form < len(self._forms):
                return self.submit(self._forms[effect.form], fields, effect.url, effect.method)
            return self.send(effect.url, effect.method, fields.items())
        if effect.method.lower() != "post":
            return self.open(effect.url + ("&" if "?" in effect.url else "?") * bool(effect.data) + effect.data)
        target = self.open(effect.url)
        if target and effect.data.startswith("{"):
            return replace(target, method="POST", json_body=effect.data)
        return target and replace(target, method="POST", form=tuple(parse_qsl(effect.data, keep_blank_values=True)))

    @property
    def scripts(self) -> Scripts:
        if self._scripts is None:
            self._scripts = Scripts(self.page)
        return self._scripts

    def load_script_files(self) -> bool:
        """Run the site's own script files too. False if there is nothing more to run."""
        if self._has_script_files or self._files is None:
            return False
        self._has_script_files = True
        sources = [src for script in self.page.root.iter("script") if (src := script.get("src"))]
        own = [source for source in sources if not _LIBRARY.search(source) and self._is_on_site(source)]
        codes = {source: code for source in own[:MAX_SCRIPT_FILES] if (code := self.file_text(source))}
        if codes:
            self._scripts = Scripts(self.page, codes.get)
        return bool(codes)

    def file(self, href: str) -> Snapshot | None:
        """A script, stylesheet or picture, if it has been saved. Either way it joins `needed_files`."""
        if self._files is None or (request := self.open(href)) is None:
            return None
        if request not in self.needed_files:
            self.needed_files.append(request)
        saved = self._files(request)
        return saved if saved and saved.status == 200 else None

    def file_text(self, href: str) -> str | None:
        return decode(saved.body, saved.content_type)[0] if (saved := self.file(href)) else None

    def _is_on_site(self, href: str) -> bool:
        request = self.open(href)
        return request is not None and urlsplit(request.url).netloc == urlsplit(self.page.url).netloc

    @cached_property
    def sent(self) -> dict[str, str]:
        """The query and form fields of the request that fetched this page."""
        query = parse_qsl(urlsplit(self.request.url).query, encoding=self.page.charset)
        return dict([*query, *self.request.form])

    @cached_property
    def _forms(self) -> list[Element]:
        return list(self.page.root.iter("form"))

    def _as_it_stands(self, form: Element) -> list[tuple[str, str]]:
        """The form's current fields, with earlier choices filled in where the server has not marked them."""
        selects = (control for control in controls_of(form) if control.tag == "select")
        unmarked = {select.get("name") for select in selects if select.find(".//option[@selected]") is None}
        return [
            (name, self.sent.get(name, value) if name in unmarked else value) for name, value in default_fields(form)
        ]

    def _scripted(self, element: Element, codes: list[str], values: Mapping[str, str]) -> Request | None:
        is_button = kind_of(element) in ("submit", "image")
        for code in codes:
            if opened := _PLAIN_OPEN.match(code):
                return self.open(opened[2])
            if not is_button and (postback := _POSTBACK.search(code)) and (form := form_of(element)) is not None:
                return self.submit(form, {**values, "__EVENTTARGET": postback[2], "__EVENTARGUMENT": postback[4]})
        if is_button and all("WebForm_" in code for code in codes) and (form := form_of(element)) is not None:
            return self.submit(form, {**values, **button_fields(element)}, element.get("formaction", ""))
        if codes and not is_button and all(stays_on_page(self.page, code) for code in codes):
            return None
        report = self.scripts.click(element, codes, values)
        if (report.missing or not (codes or report.effects)) and self.load_script_files():
            report = self.scripts.click(element, codes, values)
        # A handler may report the click to a counter before it leaves the page.
        effect = min(report.effects, key=lambda effect: effect.kind in ("call", "load"), default=None)
        if effect and kind_of(element) == "image":
            values = {**values, **button_fields(element)}
        return self.perform(effect, values) if effect else None


def _plain_href(element: Element) -> str:
    href = (element.get("href") or "").strip()
    return "" if href.startswith("#") or _is_script(href) else href


def _is_script(href: str) -> bool:
    return href[:11].lower() == "javascript:"


def _codes(element: Element) -> list[str]:
    """The code that an element itself runs: its handler, then its `javascript:` address."""
    handler = element.get("onchange" if element.tag == "select" else "onclick") or element.get("ondblclick") or ""
    href = (element.get("href") or "").strip()
    return [code for code in (handler, unquote(href) if _is_script(href) else "") if not _NO_CODE.fullmatch(code)]
