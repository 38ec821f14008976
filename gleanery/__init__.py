"""Turn many websites of one domain into one DuckDB database."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gleanery.api import open_project

__all__ = ["open_project"]


def __getattr__(name: str) -> object:
    """`open_project` needs pandas, which no command should have to wait for."""
    if name != "open_project":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gleanery.api import open_project

    return open_project
