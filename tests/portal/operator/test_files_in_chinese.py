"""Mistakes in the files and forms that an operator submits, as the Chinese portal explains them."""

import pytest

from gleanery.errors import InputError
from gleanery.messages import worded
from gleanery.project.domain_files import load_domain
from tests.portal.chinese import english_in, english_on
from tests.portal.operator.conftest import alert, field

SITE = "domain: real_estate\nstart: https://a.example/\n"
SITE_FILES = {
    "domain：news": "全角冒号",
    "domain: [news": "括号没有闭合",
    'domain: "news': "引号没有闭合",
    SITE + "  x: y": "不应出现冒号",
    "domain: nwes\nstart: https://a.example/": "是不是想写 `news`",
    "domain: news\nstart: a b": "不是有效的网址",
    "start: https://a.example/": "缺少 `domain`",
    SITE + "domain: news": "已在第 1 行设置过",
    SITE + "shedule: off": "没有 `shedule` 这项设置",
    SITE + "schedule: every day at noon": "定时表达式",
    SITE + "paused: perhaps": "应为 `true`",
    SITE + "crawl: {max_pages: many}": "应为整数",
    SITE + "crawl: {max_pages: -1}": "应",
    SITE + "crawl: fast": "应写成若干行",
    SITE + "pins: {tables: 'a[['}": "CSS 选择器",
}
WATCH_TEXTS = {
    "a: {news: {keywords: (地铁}}": "左括号没有闭合",
    "a: {record: {entity: unit, where: {sale_status: 火爆}}}": "已售",
    "a: {record: {entity: unit, events: [x]}}": "没有事件",
    "a: {news: {keywords: 地铁}, notify: 群}": "没有名为 `群` 的渠道",
    "a: {}": "只选一种",
}
WATCH_FORMS = [
    ({"kind": "price", "drop_percent": "120"}, "降幅达到（%）：应小于 100"),
    ({"kind": "price", "keywords": "水壶"}, "没有设置触发条件"),
    (
        {"kind": "record", "entity": "real_estate.unit", "when": "new", "min.gross_area": "大"},
        "建筑面积：`大` 不是数字",
    ),
]
SHEETS = {
    ("a.csv", b""): "文件是空的",
    ("a.csv", "颜色,重量\n红,1\n".encode()): "缺少",
    ("a.csv", '编号,名称,网址\n1,"水壶\n'.encode()): "没有闭合",
    ("a.xlsx", b"PK\x03\x04broken"): "已损坏",
}


def check(response, expected):
    assert expected in alert(response)
    assert not english_on(response.text)


def test_refused_files_and_forms_are_explained_in_chinese(desk):
    desk.client.headers["Accept-Language"] = "zh-CN"
    desk.write("watches.yaml", "watches:\n  a:\n    news: {keywords: 地铁}\n")
    for address, texts in (("sites/yunlan/bureau/edit", SITE_FILES), ("watches/edit/a", WATCH_TEXTS)):
        version = field(desk.get(f"/operator/{address}"), "version")
        for text, expected in texts.items():
            check(desk.post(f"/operator/{address}", {"text": text, "version": version}), expected)
    for fields, expected in WATCH_FORMS:
        check(desk.post("/operator/watches/new", {"name": "b", **fields}), expected)
    for file, expected in SHEETS.items():
        for address in ("/operator/catalog", "/operator/sites/upload"):
            check(desk.post(address, files={"file": file}), expected)
    left_out = desk.post("/operator/catalog", files={"file": ("a.csv", "编号,名称,价格\n1,水壶,5\n合计,,5\n".encode())})
    assert "第 3 行“合计”（视为合计行）" in left_out.text and not english_on(left_out.text)
    desk.write("sites/bad.yaml", "domain: nwes\nstart: https://a.example/")
    warned = desk.get("/operator/watches").text
    assert "bad.yaml 第 1 行：没有名为" in warned and not english_on(warned)


@pytest.mark.parametrize(
    "entity",
    [
        "{attributes: {a: {type: colour}}}",
        "{attributes: {a: {type: enum}}}",
        "{attributes: {名称: {type: text}}}",
        "{key: [b], attributes: {a: {type: text}}}",
        "{key: [a], parent: other, attributes: {a: {type: text}}}",
        "{attributes: {a: {type: text, pattern: '('}}}",
    ],
)
def test_a_domain_files_mistakes_are_explained_in_chinese(tmp_path, entity):
    (tmp_path / "domains").mkdir()
    (tmp_path / "domains/own.yaml").write_text(f"entities:\n  thing: {entity}\n", "utf-8")
    with pytest.raises(InputError) as caught:
        load_domain("own", tmp_path, [])
    assert not english_in(worded(str(caught.value), "zh"))
