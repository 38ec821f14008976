import pytest

from gleanery.page.parse import parse_page
from gleanery.tables.read import read_tables


@pytest.fixture
def read():
    """The tables of an invented page with this body."""

    def read_body(body, vocabulary=None):
        return read_tables(parse_page(f"<html><body>{body}</body></html>".encode()), vocabulary)

    return read_body
