from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from gleanery.portal.charts import Period, chart

START = datetime(2025, 3, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def test_a_line_steps_at_a_change_and_breaks_at_a_gap():
    drawn = chart({"shop": [Period(day(0), day(1), 100), Period(day(1), day(2), 140), Period(day(3), day(4), 120)]})
    assert drawn.lines[0].path == "M0.0 100.0H25.0V0.0H50.0M75.0 50.0H100.0"
    assert [text for _, text in drawn.levels] == ["100", "110", "120", "130", "140"]
    assert [text for _, text in drawn.times] == ["03-01", "03-02", "03-03", "03-04", "03-05"]


@given(st.lists(st.tuples(st.integers(0, 10**8), st.integers(0, 10**11)), min_size=1, max_size=6), st.booleans())
def test_every_point_lies_inside_the_chart(points, has_bars):
    moments = [(START + timedelta(seconds=at), cents / 100) for at, cents in sorted(points)]
    drawn = chart({"a": [Period(at, at, value) for at, value in moments]}, from_zero=has_bars, has_bars=has_bars)
    assert all(0 <= dot.x <= 100 and 0 <= dot.y <= 100 for dot in drawn.lines[0].dots)
    assert 2 <= len(drawn.levels) <= 7
