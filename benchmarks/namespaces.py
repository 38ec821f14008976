"""A network of machines made of Linux network namespaces, whose links can be cut. It needs root and `ip`.

The bridge has a namespace of its own, so this machine's network is neither changed nor reachable from inside.
"""

import ctypes
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_SWITCH = "switch"
_CLONE_NEWNET = 0x40000000


class Network:
    """Cuts are silent, as a broken cable further away is: packets are dropped, and nobody is told."""

    def __init__(self, machines: Sequence[str]) -> None:
        self.addresses = {machine: f"10.77.0.{number}" for number, machine in enumerate(machines, 1)}
        self._prefix = f"gleanery-{os.getpid()}-"

    @contextmanager
    def built(self) -> Iterator[None]:
        """Make the namespaces, and remove them and their links however the block ends."""
        with ExitStack() as stack:
            for machine in (_SWITCH, *self.addresses):
                subprocess.run(["ip", "netns", "add", self._prefix + machine], check=True)
                stack.callback(subprocess.run, ["ip", "netns", "delete", self._prefix + machine])
            self._ip(_SWITCH, "link add bridge0 up type bridge")
            for machine, address in self.addresses.items():
                self._ip(_SWITCH, f"link add {machine} up type veth peer name eth0 netns {self._prefix}{machine}")
                self._ip(machine, f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up")
                self.reconnect(machine)
            yield

    @contextmanager
    def on(self, machine: str) -> Iterator[None]:
        """Sockets, threads and processes that this thread makes in the block belong to the machine for good."""
        with Path("/proc/thread-self/ns/net").open() as home, self._path(machine).open() as away:
            _enter(away.fileno())
            try:
                yield
            finally:
                _enter(home.fileno())

    def cut_off(self, machine: str) -> None:
        self._ip(_SWITCH, f"link set {machine} nomaster")

    def separate(self, one: str, other: str) -> None:
        """These two no longer reach each other, but both reach all the rest."""
        self._ip(_SWITCH, *(f"link set {machine} type bridge_slave isolated on" for machine in (one, other)))

    def reconnect(self, machine: str) -> None:
        self._ip(_SWITCH, f"link set {machine} master bridge0", f"link set {machine} type bridge_slave isolated off")

    def has_processes(self, machine: str) -> bool:
        namespace = self._path(machine).stat()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # it has ended
                if os.path.samestat((process / "ns/net").stat(), namespace):
                    return True
        return False

    def _path(self, machine: str) -> Path:
        return Path("/run/netns", self._prefix + machine)

    def _ip(self, machine: str, *commands: str) -> None:
        for command in commands:
            subprocess.run(["ip", "-n", self._prefix + machine, *command.split()], check=True)


def _enter(namespace_fd: int) -> None:
    """`os.setns`, which came with Python 3.12."""
    if ctypes.CDLL(None, use_errno=True).setns(namespace_fd, _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "setns failed")
