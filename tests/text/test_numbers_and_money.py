from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.text.money import Money, find_prices, parse_money
from gleanery.text.numbers import parse_number


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.299,00", 1299),
        ("1 299", 1299),
        ("8.95E+01", "89.5"),
        ("1.2万", 12000),
        ("1万2", 12000),
        ("三十二", 32),
        ("−5", -5),
        ("12,5", "12.5"),
    ],
)
def test_numbers_in_other_spellings(text, expected):
    assert parse_number(text) == Decimal(expected)


@pytest.mark.parametrize("text", ["10²", "1-3", "12a", "1,2,3", ""])
def test_what_is_not_one_number_is_none(text):
    assert parse_number(text) is None


@given(st.decimals(0, 10**9, places=2), st.sampled_from(["{}元", "¥{:,}", "RMB {}", "售价：￥ {:,} 起", "{} CNY"]))
def test_written_amounts_come_back(amount, form):
    assert parse_money(form.format(amount)) == Money(amount, "CNY")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HK$1,299", Money(1299, "HKD")),
        ("$19.99 CAD", Money(Decimal("19.99"), "CAD")),
        ("1.299,00 €", Money(1299, "EUR")),
        ("€1.299", Money(1299, "EUR")),
        ("£1.299", Money(Decimal("1.299"), "GBP")),
        ("€1.299 million", Money(1_299_000, "EUR")),
        ("49,90 zł", Money(Decimal("49.9"), "PLN")),
        ("19块9", Money(Decimal("19.9"), "CNY")),
        ("300万美元", Money(3_000_000, "USD")),
        ("80-120万", Money(800_000, high=1_200_000)),
        ("8000-1.2万", Money(8000, high=12_000)),
        ("¥10 - ¥20", Money(10, "CNY", high=20)),
        ("3.5元/㎡/天", Money(Decimal("3.5"), "CNY", "m2/day")),
        ("满300减30 到手价269元", Money(269, "CNY")),
    ],
)
def test_currency_range_and_rate(text, expected):
    assert parse_money(text) == expected


def test_several_bare_amounts_are_not_guessed_between():
    assert "several" in parse_money("满300减30 到手价269").reason


def test_only_amounts_with_a_currency_are_prices():
    assert find_prices("原价399元 2件装 现价¥299 128GB") == [Money(399, "CNY"), Money(299, "CNY")]
    assert find_prices("399元 2件装") == [Money(399, "CNY")]
    assert find_prices("Pack of 2 $5.99") == [Money(Decimal("5.99"), "USD")]
