"""The process that runs pages' JavaScript. It reads one JSON request a line, and writes one JSON answer a line.

QuickJS looks at its time limit only between instructions, so one call of a built-in can run for minutes. Here the
system ends the whole process when that happens. Nothing of Gleanery is imported, so that it starts quickly.
"""

import faulthandler
import json
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import quickjs

TIME_LIMIT_S = 0.25  # of CPU, for one script or click; the functions that we are after need under a millisecond
KILL_AFTER_S = 0.35  # leaves QuickJS time to stop an ordinary loop itself, which is cheaper than a new process
MEMORY_LIMIT_BYTES = 32 * 2**20
STACK_LIMIT_BYTES = 256 * 2**10


def serve() -> None:
    """A request is a scope's number, a command, its argument, and the scopes to forget. A failure answers null."""
    dom = Path(__file__).with_name("dom.js").read_text(encoding="utf-8")
    scopes: dict[int, Callable[[str, str], str]] = {}
    print("ready", flush=True)
    for line in sys.stdin.buffer:
        number, command, argument, closed = json.loads(line)
        for each in closed:
            scopes.pop(each, None)
        started, answer = time.process_time(), None
        try:
            if command == "open":
                scopes[number], answer = _open_scope(dom, argument), ""
            else:
                _kill_after(KILL_AFTER_S)
                answer = scopes[number](command, argument)
        except (quickjs.JSException, MemoryError, ValueError, KeyError):
            pass
        _kill_after(0)
        print(json.dumps([answer if isinstance(answer, str) else None, time.process_time() - started]), flush=True)


def _open_scope(dom: str, page: str) -> Callable[[str, str], str]:
    context = quickjs.Context()
    context.set_memory_limit(MEMORY_LIMIT_BYTES)
    context.set_max_stack_size(STACK_LIMIT_BYTES)
    command: Callable[[str, str], str] = context.eval(dom)(context.globalThis, context.parse_json(page))
    context.set_time_limit(TIME_LIMIT_S)
    return command


def _kill_after(seconds: float) -> None:
    """Set the timer that ends this process; 0 clears it."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:  # Windows has no CPU timer, so allow for a busy machine
        faulthandler.dump_traceback_later(seconds * 10, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve()
