"""Reasons, evidence and choices on the Chinese pages, from two invented sites that raise most kinds of proposal."""

import re

from lxml import html

from gleanery.demo.server import Response
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.domain.growth.review import open_proposals
from gleanery.domain.growth.unlabelled_cards import CardSet, propose_columns
from gleanery.matching.items import Match, MatchItem, ProductLink, ShopOffer
from gleanery.matching.review import doubtful_links
from gleanery.matching.scoring import WEIGHTS
from gleanery.messages import is_known, keys_of
from gleanery.project.proposals import save_proposals
from gleanery.tables.model import WebTable
from gleanery.warehouse.correcting import correct_value
from tests.portal.chinese import english_on
from tests.portal.operator.conftest import alert

REVIEW = "/operator/review"
IDS = re.compile(r"\b(?:gross_area|inner_area|sale_status|for_sale|real_estate|decimal|money|unit|project|column)\b")


def table(*rows):
    head, *body = (row.split("|") for row in rows)
    return "<table><tr><th>" + "<th>".join(head) + "".join("<tr><td>" + "<td>".join(row) for row in body) + "</table>"


def bureau(asked):
    units = table(
        "项目名称|楼栋|房号|建筑面积|套内面积|销售状态|露台|备案总价款",
        "青禾雅苑一期|1号楼|101|89.5㎡|70㎡|可售|6㎡|100万元",
        "青禾雅苑一期|1号楼|102|89.5㎡|95㎡|已售|8㎡|110万元",
        "青禾雅苑一期|1号楼|103|宽敞|70㎡|丙类|7㎡|120万元",
        "青禾雅苑一期|1号楼|104|89.5㎡|70㎡|可售|9㎡|130万元",
    )
    projects = table("项目名称|所在区县|开发企业", "青禾雅苑一期|杉湖区|岚泽置业", "白鹭洲花园|杉湖区|岚泽置业")
    schools = table("学校|学费|班级数", "青禾小学|800元|24", "杉湖中学|1200元|36", "白鹭小学|900元|18")
    return Response(f"<meta charset=utf-8>{projects}{units}<h2>周边学校</h2>{schools}")


def agency(asked):
    rows = ("白鹭洲花园|北港区|岚泽置业", "云栖里|北港区|栖云地产")
    return Response("<meta charset=utf-8>" + table("项目名称|所在区县|开发企业", *rows))


def other_proposals(domain):
    """Those that need cards or shops."""
    cards = WebTable("list", None, None, [["甲", "80"], ["乙", "90"]])
    yield propose_columns(domain, "a", "unit", CardSet(cards, TableMatcher(domain).match(cards), ""), set())
    offer, link = (
        MatchItem("o", "星澜电水壶"),
        ProductLink("P1", 0.5, ("same_brand", "accessory:底座", "alike_share:70")),
    )
    shop = ShopOffer(offer, site="shop", sku="", url="https://shop.invalid/1")
    yield from doubtful_links([shop], {"P1": MatchItem("P1", "电水壶")}, [Match("o", (link,))])


def publish_sites(desk, serve):
    for name, app in (("bureau", bureau), ("agency", agency)):
        desk.write(f"sites/{name}.yaml", f"domain: real_estate\nstart: {serve(app)}/\ncrawl: {{delay_s: 0}}\n")
        desk.crawl(f"all/{name}")
    desk.publish("bureau", "agency")
    save_proposals(desk.project, "test", other_proposals(desk.project.domains["real_estate"]))


def chinese_text(desk, address):
    markup = desk.get(f"{address}?lang=zh").raise_for_status().text
    assert not english_on(markup), address
    page = html.fromstring(markup)
    text = " ".join(page.xpath("//main//text() | //main//@title | //input[@type='text']/@value"))
    assert not IDS.findall(text), address
    return text


def form_of(desk, proposal):
    """The fields of a proposal as its Chinese form would send them."""
    page = html.fromstring(desk.get(f"{REVIEW}?lang=zh").text)
    return dict(page.get_element_by_id(proposal.id).getparent().form_values()) | {"verdict": "accept"}


def test_values_and_decisions_need_no_english(desk, serve):
    publish_sites(desk, serve)
    proposals = open_proposals(desk.project)
    assert {one.kind for one in proposals} == {"label", "attribute", "entity", "word", "merge", "match"}
    queue = chinese_text(desk, REVIEW)
    assert all(said in queue for said in ("出现在站点 bureau", "所在位置不同", "卖的是配件（底座）", "第 2 列"))

    rejected = chinese_text(desk, "/tables/quality.rejected_value")
    assert "应为面积" in rejected and "套内面积为 95" in rejected and "应为以下之一：可售" in rejected
    rows = desk.get("/api/tables/quality.rejected_value").json()["rows"]
    assert "expected an area" in [row["reason"] for row in rows] and "reason_message" not in rows[0]
    [(unit,)] = desk.rows("select id from quality.rejected_value where reason = 'expected an area'")
    assert "应为面积" in chinese_text(desk, f"/records/real_estate/unit/{unit}")
    refused = desk.post(f"/operator/correct/real_estate.unit/{unit}", {"attribute": "gross_area", "value": "3个"})
    assert "不是面积单位" in alert(refused)
    assert "没有这个编号" in alert(desk.post(f"/operator/merge/{unit}", {"action": "merge", "other": "0"}))
    assert correct_value(desk.project, unit, "建筑面积", "89.5")[0].subject["attribute"] == "gross_area"
    for described in desk.get("/api/tables").json()["tables"]:
        if described["table"].startswith("quality."):
            assert all(is_known(f"names.{column}") for column in described["columns"]), described["table"]
    assert "房地产,房屋," in desk.get("/export/zh/quality.rejected_value.csv").text
    for name in ("check_result", "provenance", "open_word", "crawl"):
        chinese_text(desk, f"/tables/quality.{name}")

    terrace = next(one for one in proposals if one.subject.get("label") == "露台")
    desk.post(REVIEW, form_of(desk, terrace) | {"set.attribute": "露台面积"})
    added = desk.project.domains["real_estate"].entities["unit"].attributes["lu_tai_mian_ji"]
    assert (added.labels, added.type, added.unit) == (("露台面积", "露台"), "area", "m2")

    schools = next(one for one in proposals if one.choice.get("table") == "周边学校")
    form = form_of(desk, schools) | {"set.name": "学校", "set.type:column:班级数": "ignore"}
    assert "有两列" in alert(desk.post(REVIEW, form | {"set.column:学费": "学校"}))
    desk.post(REVIEW, form | {"set.column:学费": "每年学费"})
    school = desk.project.domains["real_estate"].entities["xue_xiao"]
    assert (school.names[0], school.key, school.ignored_labels) == ("学校", (("xue_xiao",),), ("班级数",))
    assert school.attributes["mei_nian_xue_fei"].unit == "CNY"
    cards = next(one for one in proposals if one.kind == "entity" and "entity" in one.subject)
    desk.post(REVIEW, form_of(desk, cards) | {"set.column:column 2": "gross_area"})
    assert "column 2" in desk.project.domains["real_estate"].entities["unit"].attributes["gross_area"].labels
    desk.post(REVIEW, form_of(desk, next(one for one in proposals if one.kind == "merge")))
    decided = chinese_text(desk, f"{REVIEW}/decided")
    assert all(said in decided for said in ("→ 露台面积", "白鹭洲花园 (agency)", "103 (bureau)"))
    assert "source_url:" not in desk.get("/records/real_estate/unit?source_url=x&lang=zh").raise_for_status().text


def test_attributes_and_domains_go_by_their_chinese_names(desk, serve):
    desk.client.cookies.set("gleanery_language", "zh")
    preview = desk.post("/operator/sites/add", {"url": serve(bureau), "domain": "real_estate"}).text
    assert [name for name in re.findall('<code class="good">(.*?)<', preview) if name.isascii()] == []
    assert "已找到数据" in preview
    sheet = {"file": ("a.csv", "网址,领域\nhttps://cars.invalid/,汽车\n".encode())}
    report = desk.post("/operator/sites/upload", files=sheet).text
    assert "可选的有：新闻、商品、房地产" in report

    site = desk.read("sites/bureau.yaml")
    desk.write("sites/bureau.yaml", site + "labels: {房间: 房号, 大小: gross_area}\n")
    assert desk.project.sites["bureau"].labels == {"房间": "unit_no", "大小": "gross_area"}


def test_every_sign_of_a_match_is_a_weight():
    assert set(keys_of("signs")) - set(WEIGHTS) == {"covered_share", "alike_share", "decided"}
