"""Invented records, rendered by a seed in many layouts, charsets and kinds of damage."""

import re
from dataclasses import dataclass
from html import escape
from random import Random


def _word(random, letters, least, most):
    return "".join(random.choices(letters, k=random.randint(least, most)))


def _date(random):
    year, month, day = random.randint(2005, 2025), random.randint(1, 12), random.randint(1, 28)
    return random.choice([f"{year}-{month:02}-{day:02}", f"{year}/{month}/{day}"])


def _name(random):
    return _word(random, "山水天青石田林川月明白河", 2, 3)


def _english(random):
    return f"{_word(random, 'BCDFGHKLMNPRST', 1, 1)}{_word(random, ['al', 'en', 'or', 'is', 'um'], 2, 3)}"


_NUMBERS = [
    lambda r: f"{r.randint(0, 9999):05}",
    _date,
    lambda r: f"{r.uniform(30, 400):.2f}",
    lambda r: str(r.randint(1, 900)),
]
_CHINESE = [
    lambda r: _name(r) + "苑",
    lambda r: f"{_name(r)}路{r.randint(1, 99)}",
    lambda r: _name(r) + "公司",
    *_NUMBERS,
]
_ENGLISH = [lambda r: _english(r) + " Court", lambda r: f"{r.randint(1, 99)} {_english(r)} Road", _english, *_NUMBERS]
# Each language's labels, its makers of values, and the charsets that can hold them.
_LANGUAGES = [
    (
        ["项目名称", "地址", "开发商", "编号", "批准日期", "面积(㎡)", "套数"],
        _CHINESE,
        ["utf-8", "gbk", "gb18030", "utf-16"],
    ),
    (["名称", "坐落", "建设方", "证号", "开盘", "均价", "余量"], _CHINESE, ["utf-8-sig", "gbk"]),
    (["項目名稱", "地址", "發展商", "編號", "批准日期", "面積", "數量"], _CHINESE, ["utf-8", "big5"]),
    (["Name", "Address", "Builder", "Permit no", "Date", "Size (m²)", "Homes"], _ENGLISH, ["utf-8", "cp1252"]),
]


@dataclass(frozen=True)
class Sample:
    body: bytes
    kind: str
    labels: list[str]
    rows: list[list[str]]
    recipe: str


def _cells(texts, tag="td"):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def _rows(rows, tag="td"):
    return "".join(f"<tr>{_cells(row, tag)}</tr>" for row in rows)


def _pairs(form, labels, row):
    return "".join(form.format(*pair) for pair in zip(labels, row, strict=True))


def _banner(text, labels):
    return f'<tr><td colspan="{len(labels)}">{text}</td></tr>'


def _two_pairs_a_row(labels, row, colon):
    cells = [text for label, value in zip(labels, row, strict=True) for text in (label + colon, value)]
    return f"<table>{_rows(cells[at : at + 4] for at in range(0, len(cells), 4))}</table>"


_LISTS = {
    "td header": lambda labels, rows: f"<table>{_rows([labels, *rows])}</table>",
    "th header": lambda labels, rows: f"<table><thead>{_rows([labels], 'th')}</thead>{_rows(rows)}</table>",
    "header apart": lambda labels, rows: f"<div><table>{_rows([labels])}</table></div><table>{_rows(rows)}</table>",
    "table a row": lambda labels, rows: "".join(f"<table>{_rows([row])}</table>" for row in [labels, *rows]),
    "header again": lambda labels, rows: f"<table>{_rows([labels, *rows[:2], labels, *rows[2:]])}</table>",
    "title and note": lambda labels, rows: (
        f"<table>{_banner('2024', labels)}{_rows([labels, *rows])}{_banner('Page 1 of 1', labels)}</table>"
    ),
    "transposed": lambda labels, rows: (
        "<table>"
        + "".join(f"<tr><th>{label}</th>{_cells(values)}</tr>" for label, *values in zip(labels, *rows, strict=True))
        + "</table>"
    ),
    "div rows": lambda labels, rows: "".join(f"<div>{_cells(row, 'div')}</div>" for row in [labels, *rows]),
    "header block": lambda labels, rows: (
        f"<div>{_cells(labels, 'span')}</div><ul>{_cells((_cells(row, 'span') for row in rows), 'li')}</ul>"
    ),
    "text cards": lambda labels, rows: _cells((_pairs("<p>{}: {}</p>", labels, row) for row in rows), "div"),
    "dl cards": lambda labels, rows: _cells((_pairs("<dt>{}</dt><dd>{}</dd>", labels, row) for row in rows), "dl"),
    "table cards": lambda labels, rows: "".join(_two_pairs_a_row(labels, row, ":") for row in rows),
}
_DETAILS = {
    "two pairs a row": lambda labels, row: _two_pairs_a_row(labels, row, ":"),
    "no colons": lambda labels, row: _two_pairs_a_row(labels, row, ""),
    "th and td": lambda labels, row: f"<table>{_pairs('<tr><th>{}</th><td>{}</td></tr>', labels, row)}</table>",
    "dl": lambda labels, row: f"<dl>{_pairs('<dt>{}</dt><dd>{}</dd>', labels, row)}</dl>",
    "spans": lambda labels, row: f"<ul>{_pairs('<li><span class=label>{}</span>{}</li>', labels, row)}</ul>",
    "lines": lambda labels, row: f"<div>{_pairs('<b>{}:</b> {}<br>', labels, row)}</div>",
}

_MENU = "".join(f'<td><a href="/{text}">{text}</a></td>' for text in ("Home", "News", "Help", "About"))
_SURROUNDINGS = {
    "plain": "{}",
    "layout table": f"<table><tr>{_MENU}</tr><tr><td><a href=/a>A</a></td><td colspan=3>{{}}</td></tr></table>",
    "form": "<form><p>Search: <input name=q><select><option>All<option>Some</select></p><div>{}</div></form>",
    "deep": "<div>" * 320 + "{}" + "</div>" * 320,
    "tab": "<div>Welcome</div><div style='display:none'>{}</div>",
    "after the end": "<p>Welcome</p></body></html><div>{}</div>",
    "open menu": "<nav><a href=/>Home</a></nav><div>{}</div><div class=footer>Tel: 555 0100<br>Fax: 555 0101</div>",
}
_DAMAGE = {
    "none": lambda markup: markup,
    "open cells": lambda markup: re.sub("</(?:td|th|tr|li|dd|dt|p)>", "", markup),
    "open fonts": lambda markup: re.sub("</t[dh]>", "", markup).replace("<td>", "<td><font size=2>"),
    "open blocks": lambda markup: re.sub("</t[dhr]>", "", markup).replace("<td>", "<td><div>"),
    "upper case": lambda markup: re.sub(r"</?\w+", lambda tag: tag[0].upper(), markup),
    "white space": lambda markup: re.sub("(</(?:td|th|tr|li|div)>)", "&nbsp;\r\n\t\\1<!-- <td>9</td> -->", markup),
    "decoys": lambda markup: re.sub("(</(?:td|dd|li)>)", "<i style='DISPLAY: none'>77</i>\\1", markup),
    "scripts": lambda markup: markup.replace("</td>", "<script>w('<td>9</td>')</script></td>"),
}


def sample(seed):
    random = Random(seed)
    names, makers, charsets = random.choice(_LANGUAGES)
    columns = [0, *sorted(random.sample(range(1, len(names)), random.randint(3, len(names) - 1)))]
    layout, around, damage = (random.choice(list(kinds)) for kinds in (_LISTS | _DETAILS, _SURROUNDINGS, _DAMAGE))
    labels = [names[column] for column in columns]
    rows = [
        [makers[column](random) for column in columns] for _ in range(random.randint(3, 9) if layout in _LISTS else 1)
    ]
    written = [list(map(escape, row)) for row in rows]
    markup = _LISTS[layout](labels, written) if layout in _LISTS else _DETAILS[layout](labels, written[0])
    charset = random.choice(charsets)
    declared = random.choice([charset, charset, "utf-8", "iso-8859-1", None])
    head = f'<meta charset="{declared}">' * bool(declared)
    page = f"<html><head>{head}</head><body>{_SURROUNDINGS[around].format(_DAMAGE[damage](markup))}</body></html>"
    recipe = f"seed {seed}: {layout}, {around}, {damage}, {charset} declared as {declared}"
    return Sample(page.encode(charset), "list" if layout in _LISTS else "detail", labels, rows, recipe)
