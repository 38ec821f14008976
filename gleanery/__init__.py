"""Turn many websites of one domain into one DuckDB database."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gleanery.api import open_project
    from gleanery.single_pages import read_article, read_offer, read_tables

__all__ = ["open_project", "read_article", "read_offer", "read_tables"]


def __getattr__(name: str) -> object:
    """The public calls need pandas, which no command should have to wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("gleanery.api" if name == "open_project" else "gleanery.single_pages"), name)
