"""Finding Chromium, without importing Playwright."""

import os
import shutil
from importlib.util import find_spec

from gleanery.messages import Message

INSTALL_ADVICE = Message("fetch.install_browser")
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def chromium_program() -> str | None:
    return os.environ.get("GLEANERY_CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)


def has_browser() -> bool:
    return find_spec("playwright") is not None and shutil.which(chromium_program() or "") is not None
