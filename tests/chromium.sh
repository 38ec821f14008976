#!/usr/bin/env bash
# Chromium without the pop-ups of its address bar, which cost a CPU-second for each window, even when headless.
# A second --disable-features would replace Playwright's list, so that list is extended.
exec "$(command -v chromium || command -v chromium-browser)" \
    "${@/#--disable-features=/--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,}"
