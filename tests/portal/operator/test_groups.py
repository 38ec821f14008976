import re

from gleanery.project.watch_files import load_watches
from tests.portal.chinese import english_on
from tests.portal.operator.conftest import alert

SHEET = """城市,网址,领域,分组,备注
东川,http://dc.example/,,华东/江苏,
南湾,nw.example,,,缺前缀
,http://daily.example/,新闻,华东,
西岭,,,,待补
"""


def upload(desk, text=SHEET, name="../各市.csv", **fields):
    return desk.post("/operator/sites/upload?lang=zh", fields, {"file": (name, text.encode("gbk"))})


def listed(desk, query):
    return re.findall(r"<strong>(.*?)</strong></a>", desk.get(f"/operator/sites?{query}").text)


def test_an_upload_reports_each_row_and_its_sites_can_be_filtered(desk):
    assert "将添加 1 行，已存在 0 行，无法添加 3 行" in upload(desk, check="yes").text and len(desk.project.sites) == 1
    report = upload(desk, domain="real_estate").text
    assert "已添加 2 行，已存在 0 行，未能添加 2 行" in report and "没有填写网址" in report
    assert re.findall(r"第 (\d) 行", report) == ["3", "5", "2", "4"]
    assert "已添加 0 行，已存在 2 行" in upload(desk, domain="real_estate").text
    broken = upload(desk, "<opml>", "订阅.opml").text
    assert "不是有效的 OPML" in broken and english_on(broken) == english_on(report) == []
    assert listed(desk, "group=华东") == ["daily.example", "dc.example"]
    for query in ("group=华东/江苏", "group=华东&domain=real_estate", "city=东川", "q=DC."):
        assert listed(desk, query) == ["dc.example"]


def test_a_sites_groups_are_edited_but_a_watched_one_is_not_emptied(desk):
    address = "/operator/sites/yunlan/bureau/groups"
    desk.post(address, {"new": "华东／江苏、重点"})
    assert desk.project.sites["bureau"].groups == ("华东/江苏", "重点") and "# Ask" in desk.read("sites/bureau.yaml")
    assert 'value="华东"' in desk.get("/operator/watches/new").text
    watch = {"kind": "record", "name": "东部", "entity": "real_estate.permit", "when": "new", "group": "华东"}
    desk.post("/operator/watches/new", watch)
    assert load_watches(desk.project).watches["东部"].groups == ("华东",)
    assert "Change the watch first" in alert(desk.post(address, {"group": "重点"}))
    desk.post(address, {"group": "华东"})
    assert desk.project.groups == {"华东": ["bureau"]}
    assert [desk.get(f"/api/search?q=a&group={group}").status_code for group in ("华东", "重点")] == [200, 400]
