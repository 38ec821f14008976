"""Run a console script that ends, with all its children, when its parent does: python -m ... SCRIPT ARGUMENT...

SCRIPT may also be `module:function`. The parent holds our standard input open. However the parent dies,
`kill -9` included, the pipe closes.
"""

import os
import signal
import sys
import threading
from importlib.metadata import entry_points
from pkgutil import resolve_name

from pipelines.garbage_collection import collect_rarely

collect_rarely()  # not in `main`: each run that the code server spawns imports this module, and gains too


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    del sys.argv[0]
    script = sys.argv[0]
    resolve_name(script if ":" in script else entry_points(group="console_scripts")[script].value)()


if __name__ == "__main__":
    main()
