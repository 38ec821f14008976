"""How many messages a chat robot may be sent, counted across processes and across channels that share the robot."""

import time
from dataclasses import dataclass

from gleanery.state.database import State
from gleanery.storage.hashing import hex_hash

WINDOW_S = 65  # a minute, and time for a request to arrive


@dataclass(frozen=True)
class Rate:
    per_minute: int
    gap_s: float = 0
    """The pause after each message."""


RATES = {"wecom": Rate(20), "dingtalk": Rate(20), "feishu": Rate(100, gap_s=0.21)}  # Feishu also: 5 a second


class Allowance:
    """One robot's recent messages. Only a hash of its address is stored."""

    def __init__(self, state: State, url: str, rate: Rate) -> None:
        self._state, self._robot, self._rate = state, hex_hash(url), rate
        state.create_tables(
            "robot_messages", "create table robot_messages (robot text not null, sent_at double precision not null)"
        )

    def left(self) -> int:
        now = time.time()
        # A time far ahead is from before the clock was set back.
        self._state.change("delete from robot_messages where abs(sent_at - ?) > ?", (now, WINDOW_S))
        [(count,)] = self._state.execute("select count(*) from robot_messages where robot = ?", (self._robot,))
        return self._rate.per_minute - int(count)

    def take(self) -> bool:
        """Count one message, if the robot has room for it."""
        with self._state.transaction():
            if self.left() < 1:
                return False
            self._state.change("insert into robot_messages values (?, ?)", (self._robot, time.time()))
        return True

    def pause(self) -> None:
        time.sleep(self._rate.gap_s)
