"""Telling when a stored time can only come from a clock that has since been set back."""

SLACK_S = 60  # another process or machine may be this far ahead with nothing wrong


def is_in_future(stored_at: float, now: float) -> bool:
    """Whether something is recorded as having happened after `now`. No wait may be counted from such a time."""
    return stored_at > now + SLACK_S
