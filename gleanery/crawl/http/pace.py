"""Rate limiting and backoff for one host."""

import asyncio
import time

from gleanery.crawl.http.dates import http_date
from gleanery.crawl.http.messages import ErrorCause, FetchError
from gleanery.messages import Message
from gleanery.state.hosts import SharedHosts

MAX_WAIT_S = 300  # a longer pause ends the crawl, and frees its worker for other sites
MAX_HOLD_S = 86_400  # a mistaken Retry-After must not silence a site for good
UNPACED_LOOK_S = 0.2  # how stale an unpaced crawl's news of another process's pause may be
MIN_PENALTY_S = 0.02  # doubling from here takes six troubles in a row to reach a second
MIN_BACKOFF_S = 0.25
MAX_SLOWDOWN = 16  # times the usual delay, within these bounds:
MIN_CEILING_S, MAX_CEILING_S = 1, 60


class Pace:
    """The delay between requests: it doubles with each sign of overload, and halves with each good response."""

    def __init__(self, shared: SharedHosts, host: str, delay_s: float) -> None:
        self.delay_s = delay_s
        self._shared, self._host = shared, host
        self._penalty_s = 0.0
        self._looked_at = 0.0
        self._queue = asyncio.Lock()

    async def wait_for_turn(self) -> "Turn | None":
        """An unpaced host has no turns, but may have asked for a pause."""
        if not self.delay_s and not self._penalty_s and time.monotonic() - self._looked_at < UNPACED_LOOK_S:
            return None
        async with self._queue:
            asked_at = time.monotonic()
            while wait_s := self._shared.take_turn(self._host, time.time(), max(self.delay_s, self._penalty_s)):
                if wait_s > MAX_WAIT_S + self.delay_s:
                    raise FetchError(ErrorCause.HELD, Message("fetch.held", host=self._host, minutes=wait_s / 60))
                await asyncio.sleep(wait_s)
                asked_at = time.monotonic()
            self._looked_at = time.monotonic()
        return Turn(self, asked_at + self.delay_s) if self.delay_s else None

    def restart_delay(self) -> None:
        self._shared.hold(self._host, time.time() + self.delay_s)

    def obey_crawl_delay(self, crawl_delay_s: float, is_just_asked: bool) -> None:
        self.delay_s = max(self.delay_s, min(crawl_delay_s, MAX_HOLD_S))
        if is_just_asked:
            self.restart_delay()

    def note_response(self) -> None:
        self._penalty_s = self._penalty_s / 2 if self._penalty_s > max(MIN_PENALTY_S, self.delay_s) else 0

    def note_strain(self, retry_after: str = "") -> None:
        ceiling_s = min(max(MAX_SLOWDOWN * self.delay_s, MIN_CEILING_S), MAX_CEILING_S)
        self._penalty_s = min(2 * max(self._penalty_s, self.delay_s, MIN_PENALTY_S), ceiling_s)
        now = time.time()
        until = now + float(retry_after) if retry_after.isdecimal() else http_date(retry_after) or 0
        self._shared.hold(self._host, min(max(until, now + self._penalty_s), now + MAX_HOLD_S))

    def backoff_s(self, attempt: int) -> float:
        return float(min(max(MIN_BACKOFF_S, self.delay_s) * 2**attempt, MAX_CEILING_S))


class Turn:
    """The right to send one request. The delay counts from the sending, which a slow connection puts off."""

    def __init__(self, pace: Pace, expires_at: float) -> None:
        self._pace, self._expires_at = pace, expires_at

    async def confirm(self) -> None:
        """Call just before sending. A turn that is running out is extended, and one that has expired is replaced."""
        if 0 < self._expires_at - time.monotonic() < self._pace.delay_s / 2:
            self._pace.restart_delay()
        if self._expires_at <= time.monotonic():
            await self._pace.wait_for_turn()

    def note_sent(self) -> None:
        self._expires_at = 0
        self._pace.restart_delay()
