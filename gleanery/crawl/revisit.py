"""How long a page may go unvisited."""

import math

# A page that changes once an hour is revisited every half hour, one that changes daily every two and a half hours.
SCALE_S = 900
PRIOR_CHANGES = 0.5  # a page that never changed may yet
PRIOR_AGE_S = 60  # so that a page seen once is not taken to change constantly


def revisit_interval_s(changes: int, watched_s: float, min_s: float, max_s: float) -> float:
    """The time to the next visit, for a page that changed `changes` times in `watched_s`.

    Visits go in proportion to the square root of the change rate, which for a given number of requests gives the
    least delay between a change and its discovery. An unchanging page's interval grows with its age.
    """
    rate = (changes + PRIOR_CHANGES) / (max(watched_s, 0) + PRIOR_AGE_S)
    return min(max(math.sqrt(SCALE_S / rate), min_s), max_s)
