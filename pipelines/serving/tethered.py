"""Run a console script that ends, with all its children, when its parent does: python -m ... SCRIPT ARGUMENT...

The parent holds our standard input open. However the parent dies, `kill -9` included, the pipe closes.
"""

import os
import signal
import sys
import threading
from importlib.metadata import entry_points


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    del sys.argv[0]
    entry_points(group="console_scripts")[sys.argv[0]].load()()


if __name__ == "__main__":
    main()
