"""JavaScript scopes, kept in a worker process that is started on first use and replaced when a script kills it."""

import atexit
import itertools
import json
import os
import subprocess
import sys
import threading
import weakref
from collections import deque
from contextlib import suppress

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.page import script_worker

_numbers = itertools.count()


class _Worker:
    def __init__(self) -> None:
        self.closed_scopes: deque[int] = deque()
        self.is_alive = True
        self._process = subprocess.Popen(
            [sys.executable, "-P", script_worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is not for it: it ends when its input does
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        if self._answers.readline().strip() != b"ready":
            self.stop()
            raise GleaneryError(Message("markup.no_script_process", path=script_worker.__file__))

    @property
    def has_ended(self) -> bool:
        return not self.is_alive or self._process.poll() is not None

    def ask(self, number: int, command: str, argument: str) -> tuple[str | None, float]:
        """The answer, or None if the command failed, and the CPU seconds that it took."""
        closed = [self.closed_scopes.popleft() for _ in range(len(self.closed_scopes))]
        line = b""
        try:
            with suppress(OSError, ValueError):  # the process has ended
                self._requests.write(json.dumps([number, command, argument, closed]).encode() + b"\n")
                self._requests.flush()
                line = self._answers.readline()
        finally:
            if not line.endswith(b"\n"):  # also after Ctrl-C, or the next request would get this one's answer
                self.stop()
        answer, spent_s = json.loads(line) if self.is_alive else (None, script_worker.KILL_AFTER_S)
        return answer, spent_s

    def stop(self) -> None:
        self.is_alive = False
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):
            self._requests.close()


class _Engine:
    """This process's worker, which its threads use in turn."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self._worker: _Worker | None = None

    def worker(self) -> _Worker:
        if self._worker is None or self._worker.has_ended:
            self.stop()
            self._worker = _Worker()
        return self._worker

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()


_engine = _Engine()
atexit.register(_engine.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_engine.reset)


class ScriptScope:
    """One page's global scope. A new worker is given its commands again, which dom.js makes repeatable."""

    def __init__(self, page_json: str) -> None:
        self.spent_s = 0.0
        self._number = next(_numbers)
        self._history = [("open", page_json)]
        self._worker: _Worker | None = None

    def ask(self, command: str, argument: str) -> str | None:
        """What dom.js answers, or None if the command ran out of time or memory."""
        with _engine.lock:
            worker = _engine.worker()
            if worker is not self._worker:
                self._worker = worker
                weakref.finalize(self, worker.closed_scopes.append, self._number)
                for earlier in self._history:
                    self.spent_s += worker.ask(self._number, *earlier)[1]
            answer, spent_s = worker.ask(self._number, command, argument)
        self.spent_s += spent_s
        if worker.is_alive:
            self._history.append((command, argument))
        return answer
