"""Guessing from a link's text what it leads to."""

import re
from collections import Counter
from functools import lru_cache

from gleanery.domain.columns.matcher import TableMatcher
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable
from gleanery.text.actions import is_action_word
from gleanery.text.normal import has_han, label_key

MAX_NAME_LENGTH = 16  # Chinese characters, or thrice as many letters; longer texts are headlines

ACTION_ADDRESS = re.compile(r"(?<![a-z])(?:log_?(?:in|on|out|off)|sign_?(?:in|out|up)|delete|register\.)(?![a-z])")
_MAY_BE_ACTION = re.compile("log|sign|delete|register")  # ten times quicker
MORE = re.compile(r"(?:查看)?(?:更多|全部).{0,6}|more.{0,12}|(?:view|see|show)(?:all|more)")
DETAILS = re.compile(
    r"(?:点击|进入)?(?:查看|详细|详情|明细|基本|销售).{0,4}|.{0,4}(?:详情|明细|一览)|view|details?|overview"
)
_REGISTER = re.compile(
    r"公示|查询|公开|名录|名单|一览|列表|数据|销售|交易|市场|进入|search|register|records|data|list|directory|browse|enter"
)
PROSE = re.compile(
    r"新闻|动态|资讯|政策|法规|通知|指南|须知|流程|下载|党|廉政|机构|领导|简介|关于|联系|帮助|声明|问答|解读|招聘|信箱|办法|链接"
    r"|news|about|contact|help|polic|privacy|terms|faq|guide|career"
)
_PROMPT = re.compile(r"^(?:请?选择|select|choose)")
_HEADLINE = re.compile(r"标\s*题|headline", re.IGNORECASE)
_SAMPLED_ROWS = 20
_OWN_LETTERS = 2  # the commonest characters in a domain's names are its subject; the next ones spell 信息


class LinkWords:
    """A domain's words, as they appear on links."""

    def __init__(self, domain: Domain, matcher: TableMatcher) -> None:
        self._matcher = matcher
        self._mentions = [
            (re.compile(rf"\w{{0,12}}?(?:{attribute.mention})\s*(?:[(（].{{0,12}}[)）])?"), entity, name)
            for entity, declared in domain.entities.items()
            for name, attribute in declared.attributes.items()
            if attribute.mention
        ]
        self._key_labels = {
            label_key(label): (entity, name)
            for entity, declared in domain.entities.items()
            for name in declared.key[0][-1:]
            for label in declared.attributes[name].labels
        }
        self._table_names = {label_key(name) for entity in domain.entities.values() for name in entity.names}
        letters = Counter(letter for entity in domain.entities.values() for name in entity.names for letter in name)
        self._own_letters = set([letter for letter, _ in letters.most_common() if has_han(letter)][:_OWN_LETTERS])
        self.promises_more = lru_cache(maxsize=4096)(self._promises_more)  # menus repeat on every page
        self.record_named = lru_cache(maxsize=4096)(self._record_named)

    def _promises_more(self, text: str) -> bool:
        """Whether a link on a record's page could be one of its tabs or children."""
        key = label_key(text)
        return bool(self.entity_named(text) or self.record_named(text) or DETAILS.fullmatch(key) or MORE.fullmatch(key))

    def is_likely(self, key: str) -> bool:
        """Whether a link that names no entity is a good guess: 信息查询, or 新建商品房 for its 房."""
        return bool(_REGISTER.search(key)) or not self._own_letters.isdisjoint(key)

    def entity_named(self, text: str) -> str | None:
        """The entity whose name is in a short text: 商品房预售许可查询."""
        key = label_key(text)
        return self._matcher.entity_named(text) if is_short(key) and not PROSE.search(key) else None

    def entity_in(self, text: str) -> str | None:
        """The entity whose name is in a text of any length, such as a file's title."""
        return self._matcher.entity_named(text)

    def mentions_record(self, text: str) -> bool:
        """Whether a value such as 3号楼 is somewhere in the text."""
        return any(pattern.search(text) for pattern, _, _ in self._mentions)

    def is_table_name(self, text: str) -> bool:
        """Whether a text is only what the domain calls a kind of table, as 楼栋列表 is."""
        return label_key(text) in self._table_names

    def may_list_records(self, table: WebTable) -> bool:
        """Whether a list that the domain does not know could lead to its data, unlike a list of news.

        Many bureaus publish each permit as a notice, so headlines count when most of them name an entity.
        """
        if table.labels and not any(_HEADLINE.search(label) for label in table.labels):
            return not PROSE.search(label_key(table.name or ""))
        headlines = [max(row, key=len, default="") for row in table.rows[:_SAMPLED_ROWS]]
        naming = sum(self._matcher.entity_named(headline) is not None for headline in headlines)
        return bool(table.anchors) and (bool(self.entity_named(table.name or "")) or 2 * naming > len(headlines) + 1)

    def _record_named(self, text: str) -> tuple[str, str] | None:
        """The entity and attribute of which the text is a value, such as 3号楼."""
        return next(((entity, name) for pattern, entity, name in self._mentions if pattern.fullmatch(text)), None)

    def key_labelled(self, label: str) -> tuple[str, str] | None:
        """The entity and key attribute that a selector's label names, as 选择项目 does."""
        return self._key_labels.get(_PROMPT.sub("", label_key(label)))


def is_short(key: str) -> bool:
    return len(key) <= MAX_NAME_LENGTH * (3 if key.isascii() else 1)


def is_action(text: str, url: str) -> bool:
    """Whether a link does something, or leaves the data, rather than showing more of it."""
    return is_action_word(text) or bool(_MAY_BE_ACTION.search(url := url.lower()) and ACTION_ADDRESS.search(url))
