"""Invented bureaus that share hosts, and the hosts' own logs of who asked for what, and when."""

import socket
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

from gleanery.demo.bureaus.model import invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.server import AppHandler, ReceivedRequest, Response, serving

PORT = 8000
_SO_TIMESTAMPNS = 35
_TIMESPEC = struct.Struct("ll")


@dataclass(frozen=True)
class LogLine:
    at: float
    """When the kernel received the request. A thread's own clock would add however long it waited for a core."""
    client: str
    site: str
    target: str


class LoggedHost:
    """Several bureaus at one address. The header `X-Site` says which is meant."""

    def __init__(self, address: str, sites: Sequence[str], projects: int) -> None:
        self.address = address
        self.cities = {site: invent_city("云岚市", int(site[-1]), projects) for site in sites}
        self.log: list[LogLine] = []

    @contextmanager
    def serving(self) -> Iterator[str]:
        log = self.log

        class Handler(AppHandler):
            def handle_one_request(self) -> None:
                self._stamps = self.connection.recvmsg(1, socket.CMSG_SPACE(_TIMESPEC.size), socket.MSG_PEEK)[1]
                super().handle_one_request()

            def log_request(self, code: int | str = "", size: int | str = "") -> None:
                seconds, nanoseconds = _TIMESPEC.unpack(self._stamps[0][2])
                log.append(
                    LogLine(seconds + nanoseconds / 1e9, self.client_address[0], self.headers["x-site"], self.path)
                )

            def setup(self) -> None:
                super().setup()
                self.connection.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)

        with socket.socket() as stamped, serving(self._answer, PORT, self.address, Handler) as url:
            stamped.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)  # packets are stamped while any socket asks
            yield url

    def check_reachable(self) -> None:
        socket.create_connection((self.address, PORT), timeout=5).close()

    def change(self) -> None:
        """Sell a unit in every building and withdraw one in each city, so that the next crawl adds history."""
        for city in self.cities.values():
            for _, building in city.buildings():
                building.units[0].status = "for_sale" if building.units[0].status == "sold" else "sold"
            city.projects[-1].buildings[0].units.pop()

    def gaps_s(self) -> list[float]:
        return [later - earlier for earlier, later in pairwise(sorted(line.at for line in self.log))]

    def count_handovers(self) -> int:
        """How often a request came from another machine than the one before it."""
        return sum(earlier.client != later.client for earlier, later in pairwise(self.log))

    def _answer(self, asked: ReceivedRequest) -> Response:
        return Bureau(self.cities[asked.headers["x-site"]], "get_pager")(asked)
