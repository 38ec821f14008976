from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.domain.values import common_spellings, read_value, value_key
from gleanery.project.domain import Attribute
from gleanery.project.domain_files import load_domain
from gleanery.text.normal import Unreadable, fold_key

ENTITIES = load_domain("real_estate").entities
ATTRIBUTES = {name: found for entity in ENTITIES.values() for name, found in reversed(entity.attributes.items())}
ATTRIBUTES |= ENTITIES["unit"].attributes
NOW = datetime(2024, 3, 10, 12, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    ("name", "text", "label", "expected"),
    [
        ("gross_area", "136.58 ㎡", "", "136.58"),
        ("gross_area", "89M2", "", "89"),
        ("gross_area", "８９．５ｍ²", "", "89.5"),
        ("gross_area", "约89平米(套内70平米)", "", "89"),
        ("gross_area", "1,000 sq ft", "", "92.903"),
        ("land_area", "1.2万平方米", "面积(公顷)", "12000"),
        ("land_area", "1.5", "面积（公顷）", "15000"),
        ("land_area", "1.5", "面积(万㎡)", "15000"),
        ("land_area", "30亩", "", "20000"),
        ("land_area", "2 km²", "", "2000000"),
        ("available_area", "0 平方米", "", "0"),
        ("total_price", "54.8 万", "总价(万元)", "548000"),
        ("total_price", "54.8", "总价(万元)", "548000"),
        ("total_price", "548000元", "总价(万元)", "548000"),
        ("total_price", "¥1,234,567.50", "", "1234567.5"),
        ("total_price", "120万元/套", "", "1200000"),
        ("total_price", "壹佰贰拾万元", "", "1200000"),
        ("unit_price", "单价53179元/平米", "", "53179"),
        ("unit_price", "1.2万/㎡起", "", "12000"),
        ("unit_price", "1.2", "单价(万元/平方米)", "12000"),
        ("monthly_rent", "3500 元/月", "", "3500"),
    ],
)
def test_units_come_from_the_value_and_then_from_the_header(name, text, label, expected):
    assert read_value(ATTRIBUTES[name], text, label) == Decimal(expected)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        *[("floor", text, -1) for text in ("第 -1 层", "-1-3", "负一层", "地下1层", "B1", "-1F", "第-1--2层")],
        *[("floor", text, 1) for text in ("1-3", "第 1-3 层", "首层", "1/18层", "1层(共7层)", "1st floor", "01")],
        ("floor", "十二层", 12),
        ("total_units", "1,200套", 1200),
        ("total_floors", "中楼层 (共7层)", 7),
        ("tenure_years", "70年", 70),
        ("unit_no", "0101", "0101"),
        ("unit_no", "Ａ０１", "A01"),
        ("usage", " 住宅（别墅）\n", "住宅（别墅）"),
        ("sale_status", "待售", "not_yet_for_sale"),
        ("sale_status", "已銷售", "sold"),
        ("sale_status", "不可售房屋", "not_for_sale"),
        ("sale_status", "可售(抵押)", "for_sale"),
        ("sale_status", "For Sale", "for_sale"),
        ("sale_status", "not_for_sale", "not_for_sale"),
        ("mortgage_status", "无", "未抵押"),
        ("filing_status", "已提交备案", "已提交备案"),
        ("has_elevator", "无", False),
        ("has_elevator", "有电梯", True),
        ("issue_date", "二〇二四年三月五日", date(2024, 3, 5)),
        ("listing_date", "2个月以前", date(2024, 1, 10)),
        ("registration_start", "2023-09-01 至 2023-09-05", date(2023, 9, 1)),
        ("registration_end", "2023-09-01 至 2023-09-05", date(2023, 9, 5)),
    ],
)
def test_values_are_read_as_people_write_them(name, text, expected):
    value = read_value(ATTRIBUTES[name], text, seen_at=NOW)
    assert (value, type(value)) == (expected, type(expected))


def test_a_yes_under_a_question_means_what_it_asks():
    assert [read_value(ATTRIBUTES["sale_status"], text, "是否可售") for text in "是否"] == ["for_sale", "not_for_sale"]


@pytest.mark.parametrize("text", ["", "---", "暂无数据", "价格待定", "面议", "0.00 元", "万元", "--元/㎡", "N/A", "/"])
def test_missing_markers_are_no_value(text):
    assert read_value(ATTRIBUTES["total_price"], text) is None


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("gross_area", "80-120㎡", "range"),
        ("gross_area", "12万元", "not a unit of area"),
        ("gross_area", "1.2.3", "expected an area"),
        ("total_price", "9000元/㎡", "CNY/m2"),
        ("total_price", "$300,000", "USD"),
        ("total_price", "89㎡", "not a currency"),
        ("total_units", "12.5", "whole"),
        ("total_units", "3室2厅", "several"),
        ("total_units", "9" * 30, "expected a number"),
        ("floor", "中楼层 (共7层)", "band"),
        ("sale_status", "未备案", "one of"),
        ("sale_status", "解除查封", "one of"),
        ("issue_date", "2023-02-30", "no such day"),
        ("issue_date", "01/02/2024", "day/month"),
        ("issue_date", "昨天", "in full"),
    ],
)
def test_doubtful_text_gives_a_reason_instead_of_a_guess(name, text, reason):
    found = read_value(ATTRIBUTES[name], text)
    assert found.text == text
    assert reason in found.reason


@given(st.text("0123456789.,-~/: 万元㎡层年月日前第负一十〇点半(共)mTZ+²٣", max_size=24))
def test_no_text_raises(text):
    for kind in ("identifier", "integer", "decimal", "area", "money", "floor", "date", "datetime", "boolean"):
        found = read_value(Attribute(type=kind), text, seen_at=NOW)
        assert not isinstance(found, Unreadable) or found.reason


@given(
    st.decimals("0.01", 10**7, places=2),
    st.sampled_from(["{}", "{:,} 元", "¥{}", "{}万", "{}元/m2", "{}㎡", "{}亩", "{}公顷", "{}美元"]),
    st.sampled_from(["", "总价(万元)", "面积(亩)"]),
)
def test_a_plain_amount_reads_the_same_as_one_that_needs_the_full_parser(number, form, label):
    for name in ("total_price", "unit_price", "land_area"):
        plain, padded = (read_value(ATTRIBUTES[name], pad + form.format(number), label) for pad in ("", " "))
        assert getattr(plain, "reason", plain) == getattr(padded, "reason", padded)


def test_script_width_and_bracket_style_do_not_split_a_key():
    assert fold_key("陽光花園【二期】 Ａ１") == fold_key("阳光花园(二期)a1") == fold_key("阳光花园〔二期〕A1")
    assert fold_key("1-01") != fold_key("10-1")
    assert value_key(ATTRIBUTES["gross_area"], Decimal("100.00")) == "100"


def test_spellings_of_one_district_or_company_become_one():
    districts = common_spellings(ATTRIBUTES["district"], {"和平": 9, "和平區": 1, "和平区": 2, "沈河区": 1})
    assert districts == {"和平": "和平区", "和平區": "和平区", "和平区": "和平区", "沈河区": "沈河区"}
    companies = {"青禾置业（沈阳）有限公司": 3, "青禾置业(沈阳)有限责任公司": 1, "青禾置业(沈阳)": 5}
    assert set(common_spellings(ATTRIBUTES["developer"], companies).values()) == {"青禾置业（沈阳）有限公司"}


def test_places_that_differ_only_by_their_ending_stay_apart():
    names = ["青禾区", "青禾县", "青禾"]
    assert common_spellings(ATTRIBUTES["district"], dict.fromkeys(names, 1)) == {name: name for name in names}
