"""Telling which of the sites' section names mean the same."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from gleanery.text.normal import fold

_GENERIC_ENDING = re.compile(
    r"(?<=..)(?:新闻|资讯|频道|要闻|动态|快讯|报道|消息|专栏|栏目|中心|版块|版)$|(?<=\w) (?:news|channel|section|desk)$"
)
_GENERIC_OPENING = re.compile(r"^(?:最新|今日)(?=..)|^(?:latest|the) ")
_SYNONYMS = {
    name: names[0]
    for names in (
        ("国际", "世界", "环球", "全球"),
        ("财经", "经济"),
        ("科技", "科学技术"),
        ("时政", "政治"),
        ("法治", "法制"),
        ("评论", "观点", "时评"),
        ("房产", "地产", "房地产", "楼市"),
        ("娱乐", "文娱"),
        ("world", "international", "global"),
        ("technology", "tech"),
        ("opinion", "comment", "commentary"),
    )
    for name in names
}


@lru_cache(maxsize=4096)
def section_key(name: str) -> str:
    """The same for 国内, 国内新闻 and 國內頻道, and for Sport and Sports News."""
    key = _GENERIC_OPENING.sub("", " ".join(re.findall(r"\w+", fold(name))))
    while (shorter := _GENERIC_ENDING.sub("", key).strip()) != key:
        key = shorter
    key = re.sub(r"(?<=[a-z]{3})(?<!s)s$", "", key).replace(" ", "") or name
    return _SYNONYMS.get(key, key)


def group_sections(sections: Iterable[str]) -> dict[str, list[str]]:
    """The sections of each topic, which is named after the plainest of them."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in sorted(sections, key=lambda name: (name.lower() != section_key(name), len(name), name)):
        groups[section_key(name)].append(name)
    return {names[0]: names for names in groups.values()}
