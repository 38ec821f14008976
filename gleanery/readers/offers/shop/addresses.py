"""Which of a shop's addresses are worth a request."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import translate
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from gleanery.crawl.navigation.page_numbers import PAGE_FIELD
from gleanery.crawl.request import Request
from gleanery.page.addresses import address_words, split_query, without_extension, without_parameters
from gleanery.project.domain import Domain
from gleanery.text.normal import label_key
from gleanery.text.words import any_of

_SCRIPT_PATH = re.compile(r"(?:\.(?:php|aspx?|jsp|do|action|cgi)|/)$", re.IGNORECASE)
_ROUTE = re.compile(r"(?:\w+=)?/?\w+(?:/[\w-]+)+\.html?")
_TOKEN = re.compile(r"[^\W_]+")
_PRICE_BAND = re.compile(
    r"\W*\d[\d,.]*\s*元?\s*(?:[-–~至]\W*\d[\d,.]*\s*元?|以[上下]|and (?:up|above))(?:\s*\(\d+\))?|(?:under|over) \W\d+",
    re.I,
)
_ORDER_IN_PATH = re.compile(r"[-_/](?:asc|desc)(?:[-_/.]|$)|/(?:sort|order|filter)(?:by)?[-_/]", re.IGNORECASE)
_NAMES_PAGE = re.compile(
    r"^(?:\w*(?:cat|cate|category|class|type|sub|path|goods|product|item|sku)\w*|[ac-z]?id|[ac]|route)=", re.I
)  # not `bid`, which is a brand
_NAMES_CATEGORY = re.compile(r"(?:cid|cat|cate|category)(?:_?id)?=[1-9]", re.IGNORECASE)
MIN_PACKED_TOKENS = 6  # list-3-0-0-0-1.html packs a category, its filters and its order into one name

_remembered = lru_cache(maxsize=4096)


@dataclass(frozen=True, eq=False)
class AddressRules:
    """The answers that are asked for on every page of a shop, about its menu, are cached."""

    skipped_texts: frozenset[str]
    skipped_paths: frozenset[str]
    buy: re.Pattern[str]
    sorting: re.Pattern[str]
    view_parameter: re.Pattern[str]
    tracking_parameter: re.Pattern[str]

    @_remembered
    def is_skipped_text(self, text: str) -> bool:
        """Whether a link says that it leads to an account, a cart or a help page, or that it buys something."""
        is_short = len(text) < 24
        return is_short and (re.sub(r"\d+件?", "", label_key(text)) in self.skipped_texts or bool(self.buy.match(text)))

    def is_skipped_path(self, url: str, here: str) -> bool:
        """A word that this page's own address has is part of the shop's, as in a start URL that is a search."""
        return bool((_words(url) & self.skipped_paths) - _words(here))

    def is_skipped_script(self, url: str, here: str) -> bool:
        """As `search.php?hot=1`. Stricter than `is_skipped_path`: a product's address may name any folder."""
        path = split_query(url)[0]
        script = without_extension(path.rpartition("/")[2]).lower()
        return bool(_SCRIPT_PATH.search(path)) and script in self.skipped_paths - address_words(here)

    def untracked(self, url: str) -> str:
        """Without the domain's `tracking_parameter`s, unless they may be all that names the page.

        The words are the domain's own because the result is part of the id of an offer that has a namesake.
        """
        plain = without_parameters(url, lambda pair: _matches(self.tracking_parameter, pair))
        return plain if "?" in plain or not _SCRIPT_PATH.search(plain) else url

    @_remembered
    def plain_request(self, url: str) -> Request:
        return Request(self.untracked(url))

    @_remembered
    def list_of(self, url: str) -> tuple[str, frozenset[str]]:
        """What an address shows, whatever its order, layout, price band or page."""
        path, pairs = _split_routed(url)
        named = (pair for pair in pairs if not _matches(self.view_parameter, pair) and not _is_paging(pair))
        return path.rstrip("/"), frozenset(pair for pair in named if not pair.endswith(("=", "=0")))

    @_remembered
    def _says_sorting(self, text: str) -> bool:
        return len(text) < 24 and self.sorting.search(text) is not None

    def only_sorts(self, url: str, text: str, here: str) -> bool:
        """Whether a link such as 按价格排序 orders this list, even where it names the list by other parameters."""
        if not self._says_sorting(text) or url.partition("?")[0] != here.partition("?")[0]:
            return False
        is_all_sorting = len(label_key(self.sorting.sub("", text))) <= 2  # 按, "by"
        return is_all_sorting and any(_matches(self.view_parameter, pair) for pair in split_query(url)[1])

    def is_same_list(
        self, url: str, text: str, here: str, is_among_filters: Callable[[], bool], is_list: bool = True
    ) -> bool:
        """Whether a link on the list at `here` only sorts or narrows it.

        On a page that is not plainly a list, a narrower address may be the only way to the products.
        """
        (path, named), (own_path, own_named) = self.list_of(url), self.list_of(here)
        is_worded_so = is_price_band(text) or self._says_sorting(text)
        is_front_page = not own_named and _is_front_path(own_path)
        if self.only_sorts(url, text, here) and not is_front_page:
            return True
        if path == own_path:
            if named == own_named or is_front_page:
                return named == own_named
            if any(_NAMES_PAGE.search(pair) for pair in named - own_named):
                return False
            is_narrower = named > own_named or (is_among_filters() and set() < _numbers(own_named) <= _numbers(named))
            return is_worded_so or (is_narrower and (is_list or any(map(_NAMES_CATEGORY.match, own_named))))
        if is_front_page or not _is_variation(path, own_path):
            return False
        return bool(is_worded_so or _ORDER_IN_PATH.search(path) or is_among_filters())


@_remembered
def is_price_band(text: str) -> bool:
    """A filter such as 1000-2999元, which has a link and an amount as a product's card does."""
    return _PRICE_BAND.fullmatch(text) is not None


def address_rules(domain: Domain) -> AddressRules:
    def words(name: str) -> tuple[str, ...]:
        return domain.words.get(name, ())

    def globs(name: str) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, words(name))) or "(?!)", re.IGNORECASE)

    return AddressRules(
        frozenset(map(label_key, words("skipped_link"))),
        frozenset(word.lower() for word in words("skipped_path")),
        any_of(words("buy")),
        any_of(words("sorting")),
        globs("view_parameter"),
        globs("tracking_parameter"),
    )


@_remembered
def _words(url: str) -> set[str]:
    """Those of an address and its route. Many shops serve their categories from the search page."""
    path, pairs = _split_routed(url)
    words = address_words(url) | address_words(f"{path}?{'&'.join(pairs)}")
    return words - {"search"} if len(pairs) == 1 and _NAMES_CATEGORY.match(pairs[0]) else words


@_remembered
def _is_front_path(path: str) -> bool:
    return re.fullmatch(r"(?:/(?:index|default)\.\w+)?", urlsplit(path).path) is not None


def _split_routed(url: str) -> tuple[str, list[str]]:
    """As `split_query`, but unpacking a route: `/?s=goods/list/cid/3.html` is `/goods/list` with `cid=3`."""
    path, pairs = split_query(url)
    routes = [pair for pair in pairs if _ROUTE.fullmatch(unquote(pair))]
    if not routes:
        return path, pairs
    steps = without_extension(unquote(routes[-1]).rpartition("=")[2]).strip("/").split("/")
    pairs = [pair for pair in pairs if pair not in routes]
    while len(steps) > 3:  # a controller and its action come first
        *steps, name, value = steps
        pairs.append(f"{name}={value}")
    return "/".join([path.removesuffix("index.php").rstrip("/"), *steps]), pairs


def _matches(pattern: re.Pattern[str], pair: str) -> bool:
    return bool(pattern.match(pair.partition("=")[0]) or pattern.match(pair))


def _numbers(pairs: frozenset[str]) -> set[str]:
    return {token for pair in pairs for token in _TOKEN.findall(pair.partition("=")[2]) if token.isdecimal()}


def _is_paging(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return value.isdecimal() and bool(PAGE_FIELD.fullmatch(name))


@_remembered
def _tokens(path: str) -> list[str]:
    return _TOKEN.findall(without_extension(urlsplit(path).path))


def _is_variation(path: str, own_path: str) -> bool:
    tokens, own = _tokens(path), _tokens(own_path)
    if tokens[: len(own)] == own:
        return True
    category = next((index + 1 for index, token in enumerate(own) if token.isdecimal()), 0)
    return bool(category) and len(tokens) >= MIN_PACKED_TOKENS and tokens[:category] == own[:category]
