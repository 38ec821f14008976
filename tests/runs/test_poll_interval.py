from hypothesis import given
from hypothesis import strategies as st

from benchmarks.polling import compare
from gleanery.project.site import PollSettings
from gleanery.runs.poll_interval import after_failure, after_response
from gleanery.state.polls import Poll

BOUNDS = PollSettings(min_s=60, max_s=86_400)
HOUR, DAY = 3600, 86_400


def watched(days, changes_at):
    poll = Poll(next_at=DAY)
    while poll.next_at < (days + 1) * DAY:
        poll = after_response(poll, poll.next_at, changes_at(poll.next_at), BOUNDS)
    return poll


def test_adaptive_polling_catches_a_quarter_more_versions_with_less_delay():
    adaptive, uniform = compare(seed=7, sites=20, days=5)
    assert adaptive.requests <= uniform.requests
    assert adaptive.versions_caught >= 1.25 * uniform.versions_caught
    assert adaptive.mean_delay_s <= uniform.mean_delay_s


def test_a_quiet_site_is_polled_ever_more_rarely():
    assert 60 < watched(1, lambda now: False).interval_s(BOUNDS) < watched(7, lambda now: False).interval_s(BOUNDS)


def test_office_hours_are_polled_more_often_than_nights():
    poll = watched(3, lambda now: 9 * HOUR <= now % DAY < 17 * HOUR)
    night, noon = (after_response(poll, 4 * DAY + hour * HOUR, False, BOUNDS).interval_s(BOUNDS) for hour in (2, 12))
    assert night > 2 * noon


def test_each_failure_doubles_the_wait_and_an_answer_ends_that():
    poll, waits = Poll(), []
    for _ in range(3):
        poll = after_failure(poll, DAY, "refused", BOUNDS)
        waits.append(round(poll.interval_s(BOUNDS)))
    assert waits == [120, 240, 480]
    assert after_response(poll, DAY + 1, True, BOUNDS).interval_s(BOUNDS) == 60


@given(st.lists(st.tuples(st.floats(-100, 3 * DAY), st.sampled_from([True, False, None])), max_size=20))
def test_the_wait_stays_within_the_bounds_whatever_the_clock_does(probes):
    poll, now, bounds = Poll(), 1.7e9, PollSettings(min_s=5, max_s=900)
    for step, has_changed in probes:
        now += step
        poll = (
            after_failure(poll, now, "x", bounds)
            if has_changed is None
            else after_response(poll, now, has_changed, bounds)
        )
        assert 4.999 <= poll.next_at - now <= 900.001
