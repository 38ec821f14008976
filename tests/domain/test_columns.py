import json
import subprocess
import sys

import pytest

from gleanery.domain.columns.matcher import TableMatcher
from gleanery.project.domain_files import load_domain
from gleanery.tables.model import WebTable

DOMAIN = load_domain("real_estate")
MATCHER = TableMatcher(DOMAIN)


def match(labels, *rows, kind="list", name=None, context=None, matcher=MATCHER):
    table = WebTable(kind, name, labels and labels.split("|"), [row.split("|") for row in rows])
    return matcher.match(table, context)


def attributes(found):
    return [column.attribute for column in found.columns]


@pytest.mark.parametrize(
    ("labels", "kind", "name", "context", "entity"),
    [
        ("序号|项目名称|开发商|坐落|预售证号", "list", None, None, "project"),
        ("预售证号|项目名称|开发商|坐落", "list", None, None, "permit"),
        ("项目名称|开发企业|许可证号|发证日期", "list", None, None, "permit"),
        ("项目名称|开发企业|许可证号|发证日期", "list", "项目列表", None, "project"),
        ("预售许可证号|坐落|总层数|总套数", "list", None, "project", "building"),
        ("名称|总套数|可售套数", "list", "楼栋列表", "project", "building"),
        ("项目名称|坐落|总层数|总套数", "detail", None, "project", "project"),
        ("物业类别|装修状况|开发商|楼盘地址|销售状态|开盘时间", "detail", None, None, "project"),
        ("项目名称|楼栋|房号|建筑面积", "list", None, None, "unit"),
        ("房屋户型|所在楼层|建筑面积|配备电梯|产权年限|挂牌时间", "detail", None, None, "listing"),
        ("Project Name|Developer|District", "list", None, None, "project"),
        ("項目名稱|發展商|地址", "list", None, None, "project"),
        ("标题|发布时间", "list", "通知公告", None, None),
        ("企业名称|资质等级|地址|电话", "list", None, None, None),
        ("项目名称|监管银行|监管账号", "list", None, None, None),
    ],
)
def test_a_table_goes_to_the_entity_that_explains_it(labels, kind, name, context, entity):
    assert match(labels, kind=kind, name=name, context=context).entity == entity


def test_a_parents_attribute_on_a_childs_page_goes_to_the_parent():
    found = match("房号|建筑面积|项目地址|总层数|房屋坐落", "101|89|青禾路1号|18|青禾路1号101", kind="detail")
    assert [f"{column.entity}.{column.attribute}" for column in found.columns] == [
        "unit.unit_no",
        "unit.gross_area",
        "project.address",
        "building.total_floors",
        "unit.address",
    ]


def test_one_label_means_different_things_for_different_entities():
    assert attributes(match("项目名称|开发商|建筑面积", "青禾苑|青禾置业|12万㎡"))[2] == "built_area"
    assert attributes(match("房号|楼层|建筑面积", "101|1|89"))[2] == "gross_area"


def test_values_settle_vague_and_repeated_labels():
    assert attributes(match("房号|价格|价格", "101|9000元/㎡|80万")) == ["unit_no", "unit_price", "total_price"]
    assert attributes(match("房号|楼层|状态", "101|1|施工中"))[2] is None


def test_of_two_columns_for_one_attribute_the_preferred_filled_one_counts():
    labels = "房号|预测建筑面积|实测建筑面积"
    assert attributes(match(labels, "101|89|89.3")) == ["unit_no", None, "gross_area"]
    assert attributes(match(labels, "101|89|0.00")) == ["unit_no", "gross_area", None]


@pytest.mark.parametrize(
    ("label", "text", "attribute", "is_guess"),
    [
        ("建 筑 面 积（㎡）：", "89", "gross_area", False),
        ("面积 / 套内", "70", "inner_area", False),
        ("总价/万元", "80", "total_price", False),
        ("合同总价", "80万", "total_price", True),
        ("Total prices", "800000", "total_price", True),
        ("合同总价", "另见附件", None, False),
        ("最高总价", "80万", None, False),
        ("阳台面积", "5", None, False),
        ("建筑面积(地下)", "9", None, False),
        ("套内单价", "9000", None, False),
        ("层高", "3", None, False),
    ],
)
def test_new_labels_are_synonyms_only_when_wording_and_values_agree(label, text, attribute, is_guess):
    column = match(f"房号|用途|{label}", f"101|住宅|{text}").columns[2]
    assert (column.attribute, column.is_guess) == (attribute, is_guess)
    assert column.evidence


def test_status_words_are_known_under_any_label():
    assert attributes(match("房号|楼层|目前", "101|1|可售", "102|1|已售"))[2] == "sale_status"


@pytest.mark.parametrize(
    ("label", "text", "attribute"),
    [
        ("开发主体", "青禾置业有限公司", "developer"),
        ("所处位置", "青禾路1号", "address"),
        ("开发商地址", "青禾路1号", None),
    ],
)
def test_telling_values_confirm_a_label_that_shares_a_word(label, text, attribute):
    assert attributes(match(f"项目名称|总套数|{label}", f"青禾苑|20|{text}"))[2] == attribute


def test_a_list_of_names_under_an_entitys_own_name_is_that_entity():
    rows = ("青禾苑|2024-03-05", "云溪府|2024-03-06")
    assert attributes(match(None, *rows, name="在售楼盘")) == ["project_name", None]
    assert match(None, *rows, name="楼盘动态").entity is None


def test_cards_without_labels_are_read_by_their_values():
    found = match(
        None, "近地铁好三居|3室2厅|89平米|120万|13483元/㎡|小禾", "满五唯一|2室1厅|60平米|75万|12500元/㎡|小禾"
    )
    assert found.entity == "listing"
    assert attributes(found) == ["title", "layout", "gross_area", "total_price", "unit_price", None]
    assert match(None, "青禾苑|青禾路12号|9000元/㎡", "云溪府|云溪大道8号|12000元/㎡").entity == "project"
    assert match(None, "保温杯|59元", "电水壶|129元").entity is None


def test_a_grid_without_headers_is_read_by_place():
    assert attributes(match("||建筑面积", "1|101|89㎡", kind="grid")) == ["floor", "unit_no", "gross_area"]


def test_a_site_file_overrides_and_ignores_labels():
    matcher = TableMatcher(DOMAIN, {"面积": "inner_area", "用途": "ignore", "盘名": "project.project_name"})
    found = match("序号|房号|面积(㎡)|用途|盘名", "1|101|70|住宅|青禾苑", matcher=matcher)
    assert attributes(found) == [None, "unit_no", "inner_area", None, "project_name"]
    assert [column.is_ignored for column in found.columns] == [True, False, False, True, False]


def test_the_last_name_in_a_text_tells_its_entity():
    texts = ["青禾苑楼盘表", "项目楼栋信息", "Building list", "community news"]
    assert list(map(MATCHER.entity_named, texts)) == ["unit", "building", "building", None]


def test_matching_loads_no_heavy_library():
    code = "import sys, gleanery.domain.growth.collector; print({'sklearn', 'pandas', 'pypinyin'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_map_columns_uses_labels_and_values_and_abstains(cli, tmp_path):
    seen = {
        "weight": ("net weight", [f"{n / 10} kg" for n in range(10, 22)]),
        "height": ("height", [f"{n} mm" for n in range(200, 260, 5)]),
        "has_timer": ("timer", ["Yes", "No"]),
    }
    known = [{"name": name, "seen": [{"label": label, "values": values}]} for name, (label, values) in seen.items()]
    (tmp_path / "known.jsonl").write_text(json.dumps({"domain": "kettle", "attributes": known}))
    columns = [("重量", [f"{n / 10} kg" for n in range(11, 23)]), ("has timer", ["yes"]), ("cordless", ["Yes", "No"])]
    lines = [json.dumps({"id": i, "domain": "kettle", "label": c[0], "values": c[1]}) for i, c in enumerate(columns)]
    (tmp_path / "columns.jsonl").write_text("\n".join([lines[0], "{cut", *lines[1:]]))

    done = cli("map-columns", "--json", "--known", tmp_path / "known.jsonl", tmp_path / "columns.jsonl")

    answers = list(map(json.loads, done.stdout.splitlines()))
    assert [answer["attribute"] for answer in answers] == ["weight", "has_timer", None]
    assert answers[0]["confidence"] > 0.5 > answers[2]["confidence"]
    assert "spread alike" in answers[0]["evidence"]
    assert done.exit_code == 1
    assert "columns.jsonl, line 2" in done.stderr
