import json
import os

import pytest

from gleanery.crawl.request import Request
from gleanery.crawl.standalone_fetch import open_session
from gleanery.crawl.summary import CrawlStatus
from gleanery.demo.server import Response
from gleanery.errors import GleaneryError
from gleanery.project.crawl_settings import CrawlSettings

SCRIPT = """
fetch('/api', {method: 'POST', body: 'page=1', headers: {'X-App': 'list'}}).then(r => r.json()).then(rows => {
    document.body.innerHTML = rows.map(row => `<a class="record" href="/${row}">${row}</a>`).join('')
})
"""
STRAYING = """
<body><p>%(name)s</p><img src="%(other)s/image"><iframe src="%(other)s/frame"></iframe>
<link rel="preconnect" href="%(other)s"><script>
fetch('%(other)s/fetch'); fetch('/away'); new WebSocket('%(other)s/socket'.replace('http', 'ws'))
navigator.sendBeacon('%(other)s/beacon'); window.open('%(other)s/popup'); location = '%(other)s/page'
</script>
"""


def test_a_shell_leaves_the_crawl_incomplete(rig):
    rig.pages = {"/": "<i>shell</i>"}
    summary = rig.crawl()
    assert summary.status is CrawlStatus.INCOMPLETE
    assert "no recipe" in summary.reasons[0]


def test_chromium_renders_a_site_and_never_leaves_it(rig, serve, chromium):
    elsewhere = []
    other = serve(lambda asked: elsewhere.append(asked.path) or Response(""))

    def api(asked):
        is_right = (asked.body, asked.headers["x-app"], asked.headers["cookie"]) == (b"page=1", "list", "id=1")
        return Response(json.dumps(["a", "b", "broken", "cdn"] if is_right else []), content_type="application/json")

    rig.pages = {
        "/": Response('<body><script src="/app.js"></script>', headers={"Set-Cookie": "id=1"}),
        "/app.js": Response(SCRIPT, content_type="text/javascript"),
        "/api": api,
        "/a": Response(
            "<script>document.write('<'+'p>已售<'+'/p>')</script>".encode("gbk"), 200, "text/html; charset=gbk"
        ),
        "/b": STRAYING % {"name": "b", "other": other},
        "/away": Response("", 302, headers={"Location": f"{other}/redirect"}),
        "/broken": "<script>fetch('/down')</script>",
        "/cdn": f'<i>shell</i><script src="{other}/vue.js"></script>',
        "/down": Response("", 500),
    }
    rig.configure("browser: true")
    summary = rig.crawl()
    assert (rig.data(), elsewhere, summary.failed) == (["已售", "b"], [], 1)
    assert "/down, which answers 500" in summary.reasons[0]
    assert f"they need {other.removeprefix('http://')}" in summary.reasons[1]


@pytest.mark.parametrize(("user", "setting", "expected"), [(1000, "", True), (0, "", False), (1000, "off", False)])
def test_chromium_is_sandboxed_except_as_root(serve, chromium, monkeypatch, user, setting, expected):
    from playwright.async_api import BrowserType, Error

    asked = []

    async def launch(self, **options):
        asked.append(options["chromium_sandbox"])
        raise Error("No usable sandbox!")

    monkeypatch.setattr(BrowserType, "launch", launch)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setenv("GLEANERY_CHROMIUM_SANDBOX", setting)
    with (
        pytest.raises(GleaneryError, match="GLEANERY_CHROMIUM_SANDBOX" if expected else "Install Chromium"),
        open_session(url := serve(lambda request: Response("<p>")), CrawlSettings(browser=True)) as fetch,
    ):
        fetch(Request(url))
    assert asked == [expected]
