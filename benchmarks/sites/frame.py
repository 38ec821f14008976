"""What both sites share: Chinese text, and the head, menu, pager and footer around each page's own part."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from random import Random

import rjieba

PER_LIST_PAGE = 24
STYLESHEET = ".hide, .drawer { display: none } .was { text-decoration: line-through }" + "".join(
    f"\n.col-{n} > .box-{n % 7} a:hover, .skin-{n} .title {{ margin: {n % 9}px; color: #{n:03x} }}" for n in range(400)
)

_PARTICLES = ("的", "了", "在", "和", "是", "将", "对", "等", "也", "从")
_INDENT = "\n" + " " * 8


@cache
def words() -> list[str]:
    """Some 15,000 dictionary words, in random order."""
    random = Random(0)
    common = [bytes((row, cell)).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)]
    pairs = (first + second for first in common for second in random.sample(common, 1_000))
    found = list(filter(rjieba.has_word, pairs))
    return random.sample(found, len(found))


@cache
def _zipf() -> list[float]:
    return list(accumulate(1 / rank for rank in range(10, len(words()) + 10)))


def phrase(random: Random, count: int, subject: Sequence[str] = ()) -> str:
    """Words as unevenly common as a language's. With a subject, a quarter of them are its own."""
    drawn = random.choices(words(), cum_weights=_zipf(), k=count)
    return "".join(random.choice(subject) if subject and random.random() < 0.25 else word for word in drawn)


def paragraph(random: Random, subject: Sequence[str] = ()) -> str:
    def clause() -> str:
        figure = f"{random.randrange(2, 900)}{random.choice('个人次项')}" if random.random() < 0.1 else ""
        return phrase(random, 2, subject) + random.choice(_PARTICLES) + figure + phrase(random, 3, subject)

    return "".join(f"{clause()}，{clause()}。" for _ in range(random.randint(2, 6)))


def lines(parts: Iterable[str]) -> str:
    return _INDENT + _INDENT.join(parts) + _INDENT


def pager(address: str, number: int, records: int) -> str:
    last = -(-records // PER_LIST_PAGE)
    near = range(max(1, number - 3), min(last, number + 3) + 1)
    links = [f"<b>{n}</b>" if n == number else f'<a href="{address}?page={n}">{n}</a>' for n in near]
    onward = [f'<a class="next" href="{address}?page={number + 1}">下一页</a>'] if number < last else []
    return f'<div class="pager">{lines([*links, *onward])}</div>'


@cache
def _around(groups: tuple[str, ...], sections: tuple[str, ...]) -> tuple[str, str]:
    random, size = Random(1), len(sections) // len(groups)
    items = [
        f'<li class="menu-item"><a class="menu-link" href="/list/{number}/" title="{name}"><span>{name}</span></a></li>'
        for number, name in enumerate(sections)
    ]
    drawers = (
        f'<li class="menu-group"><i class="icon icon-{n}"></i><span>{name}</span>'
        f'<ul class="drawer">{lines(items[n * size : (n + 1) * size])}</ul></li>'
        for n, name in enumerate(groups)
    )
    top = (
        '<div class="topbar"><a href="/login">登录</a> | <a href="/register">注册</a> | <a href="/help/">帮助</a></div>'
        '<div class="header"><a class="logo" href="/"><img src="/static/logo.png" alt="首页"></a>'
        '<form action="/search"><input name="q" placeholder="搜索"><button>搜索</button></form></div>'
        f'<div class="menu"><ul>{lines(drawers)}</ul></div>'
    )
    columns = (
        f"<dl><dt>{phrase(random, 2)}</dt>"
        + lines(f'<dd><a href="/help/{n}-{k}.html" rel="nofollow">{phrase(random, 2)}</a></dd>' for k in range(5))
        + "</dl>"
        for n in range(6)
    )
    partners = (f'<a href="https://partner{n}.example/" target="_blank">{phrase(random, 2)}</a>' for n in range(20))
    script = lines(f'$(".col-{n}").on("mouseenter", function () {{ track("hover", {n}); }});' for n in range(60))
    return top, (
        f'<div class="footer">{lines(columns)}<p class="partners">{lines(partners)}</p>'
        f"<p>本站及其内容均为虚构，仅用于测速 版权所有</p></div><script>{script}</script>"
    )


def framed(title: str, main: str, groups: tuple[str, ...], sections: tuple[str, ...], head: str = "") -> str:
    """A page under a menu of all the site's sections, in drawers."""
    top, bottom = _around(groups, sections)
    return (
        f'<!DOCTYPE html>\n<html lang="zh-CN"><head><meta charset="utf-8"><title>{title}</title>{head}'
        '<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/static/site.css">'
        f'<script src="/static/jquery.min.js"></script></head>\n<body>{top}<div class="wrap">{main}</div>{bottom}'
        "</body></html>"
    )
