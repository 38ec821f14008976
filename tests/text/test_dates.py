from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gleanery.text.dates import find_moments, parse_datetime

NOW = datetime(2024, 3, 10, 12, tzinfo=ZoneInfo("Asia/Shanghai"))
FORMS = ["{0.year}-{0.month}-{0.day}", "{:%Y.%m.%d}", "{:%Y%m%d}", "{:%Y年%m月%d日}", "{:%B %d, %Y}", "{:%d %b %Y}"]


@given(st.dates(date(1950, 1, 1), date(2099, 1, 1)), st.sampled_from(FORMS))
def test_written_dates_come_back(day, form):
    assert parse_datetime(f"发布：{form.format(day)} 来源", None).date() == day


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05T10:00:00.123Z", "2024-03-05T10:00:00+00:00"),
        ("2024-03-05T10:00-05:00", "2024-03-05T10:00:00-05:00"),
        ("2024-03-05 09:00-11:30", "2024-03-05T09:00:00+08:00"),
        ("Tue, 05 Mar 2024 10:00:00 +0900", "2024-03-05T10:00:00+09:00"),
        ("Tue, 05 Mar 2024 10:00:00 CST", "2024-03-05T10:00:00+08:00"),
        ("March 5th, 2024 at 3:04 p.m. EST", "2024-03-05T15:04:00-05:00"),
        ("2024-03-05 10:00 GMT+8", "2024-03-05T10:00:00+08:00"),
        ("２０２４年３月５日 星期二 下午3点半", "2024-03-05T15:30:00+08:00"),
        ("2024-03-0510:20", "2024-03-05T10:20:00+08:00"),
        ("20240305102030", "2024-03-05T10:20:30+08:00"),
        ("1709604000000", "2024-03-05T10:00:00+08:00"),
        ("25/12/2023", "2023-12-25T00:00:00+08:00"),
        ("2024年6月", "2024-06-01T00:00:00+08:00"),
        ("05-09 10:00", "2023-05-09T10:00:00+08:00"),
        ("03-09", "2024-03-09T00:00:00+08:00"),
        ("昨天 08:30", "2024-03-09T08:30:00+08:00"),
        ("半小时前", "2024-03-10T11:30:00+08:00"),
        ("3 minutes ago", "2024-03-10T11:57:00+08:00"),
        ("两年前", "2022-03-10T12:00:00+08:00"),
    ],
)
def test_instants_with_and_without_zone_year_and_day(text, expected):
    assert parse_datetime(text, NOW).isoformat() == expected


def test_moments_know_their_place():
    text = "首发 2024-03-05 10:00，更新于3月6日"
    found = [(text[moment.start : moment.end], moment.has_time) for moment in find_moments(text, NOW)]
    assert found == [("2024-03-05 10:00", True), ("3月6日", False)]


def test_other_numbers_are_no_dates():
    assert find_moments("电话 010-12345678，比分 3-1，版本 1.2.3，预售 201501136", NOW) == []
