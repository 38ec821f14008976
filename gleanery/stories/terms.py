"""The words that say what an article is about."""

import re
from dataclasses import dataclass
from functools import lru_cache

from gleanery.text.segments import FUNCTION, NAME, segment_with_roles

MAX_CHARACTERS = 20_000  # the rest of a longer text adds time, and nothing about its subject
MAX_WORD_LENGTH = 30
MAX_CREDIT_LENGTH = 120

_CREDIT = re.compile(
    r"^\W*(?:责任编辑|责编|编辑|来源|原标题|声明|免责声明|作者声明|source:|editing by|reporting by|copyright)"
    r"|转载|侵权|版权(?:所有|归)|不代表本|仅代表作者|all rights reserved|originally (?:appeared|published)",
    re.IGNORECASE,
)
_STOP_WORDS = frozenset(
    """
    a about above according after again against ago all also although am among an and another any are around as at back
    be because been before being between both but by came can can't come could did didn't do does doesn't doing don't
    down during each even ever every few for from get go going got had has have having he her here him his how
    however i i'm if in including into is isn't it its just know last later least less like made make
    many may me might more most mr mrs ms much must my never new next no nor not now of off on once one only or other
    our out over own per said same say says she should since so some still such take than that the their them then there
    these they think this those though through to told too two under until up us very want was way we we're
    well were what when where whether which while who whom whose why will with within without won't
    would yet you your com www http https
    一个 一些 一种 没有 可以 可能 应该 能够 进行 表示 认为 觉得 知道 就是 还有 成为 作为 出现 开始 需要
    目前 现在 今天 昨天 今年 去年 近日 日前 时候 时间 情况 问题 方面 有关 相关 据悉 了解 介绍 告诉 发现 看到
    记者 报道 消息 来源 编辑 责任编辑 标题 本报 本报讯 快讯 日电 新华社 新华网 中新网 中新社 人民网
    """.split()  # noqa: SIM905
)


Terms = dict[str, tuple[int, int, bool]]
"""For each term: how often it comes, its first place among the words (0 in the headline), and whether it is a name."""


@dataclass(frozen=True)
class ArticleTerms:
    body: list[str]
    """Every word and number of the body, in order."""
    terms: Terms
    """The topic words of headline and body."""


def read_wording(title: str, text: str) -> ArticleTerms:
    heading, body = segment_with_roles(title[:MAX_CHARACTERS]), segment_with_roles(_without_credits(text))
    found: dict[str, list[int]] = {}
    for place, (word, role) in enumerate(heading + body, 1 - len(heading)):
        if role != FUNCTION and (term := _term(word)):
            # An English headline may have capitals on every word.
            is_named = role == NAME and (place > 0 or not word.isascii())
            if tally := found.get(term):
                tally[0] += 1
                tally[2] += is_named
            else:
                found[term] = [1, place if place > 0 else 0, is_named]
    terms = {term: (times, first, 2 * named >= times) for term, (times, first, named) in found.items()}
    return ArticleTerms([word for word, _ in body], terms)


def _without_credits(text: str) -> str:
    """The text without credits and notices at either end, which would make one site's articles look alike."""
    lines = [line for line in text[:MAX_CHARACTERS].split("\n") if line.strip()]
    kept = [index for index, line in enumerate(lines) if len(line) > MAX_CREDIT_LENGTH or not _CREDIT.search(line)]
    return "\n".join(lines[kept[0] : kept[-1] + 1] if kept else lines)


@lru_cache(maxsize=100_000)
def _term(word: str) -> str:
    """The form in which a word is counted, or "" if it says nothing about the subject."""
    word = word.replace("’", "'").removesuffix("'s")
    if not 1 < len(word) <= MAX_WORD_LENGTH or word in _STOP_WORDS:
        return ""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "siu" else word
