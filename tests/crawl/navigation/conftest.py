from types import SimpleNamespace

import pytest

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.request import Request
from gleanery.page.parse import parse_page


@pytest.fixture
def clicker_of():
    """A clicker for an invented page. `scripts` is the text of every script file that it may ask for."""

    def make(body, asked="http://fc.example/list.jsp", scripts=None, charset="utf-8"):
        request = Request(asked) if isinstance(asked, str) else asked
        html = f'<html><head><meta charset="{charset}"></head><body>{body}</body></html>'
        saved = SimpleNamespace(status=200, body=scripts.encode(), content_type="") if scripts else None
        return Clicker(parse_page(html.encode(charset), request.url), request, lambda request: saved)

    return make
