"""Which part of its links' addresses identifies a row, so that rows which look alike can be told apart."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from gleanery.tables.model import WebTable


class RowAddress(NamedTuple):
    """Only addresses with the same `position` can be compared."""

    position: str = ""
    value: str = ""

    def differs_from(self, other: "RowAddress") -> bool:
        return self.position == other.position and self.value != other.value


NO_ADDRESS = RowAddress()


def row_addresses(table: WebTable) -> list[RowAddress]:
    """For each row's links, the path segment or parameter that tells the list's rows apart.

    The rest is left out: a page number, filter or session in the address changes when a row moves to another page.
    """
    if not table.row_links or table.kind == "grid":  # a grid's cells are told apart by their place
        return [NO_ADDRESS] * len(table.rows)
    parts = [_parts(urls) for urls in table.row_links]
    distinct = len({tuple(one.items()) for one in parts if one})
    counts = {
        position: len({one.get(position) for one in parts if one})
        for position in dict.fromkeys(position for one in parts for position in one)
    }
    varying = [position for position, count in counts.items() if count > 1]
    chosen = [position for position in varying if counts[position] == distinct][:1] or varying
    name = " ".join(chosen)
    return [
        RowAddress(name, " ".join(one.get(position, "") for position in chosen)) if one else NO_ADDRESS for one in parts
    ]


def _parts(urls: Sequence[str]) -> dict[str, str]:
    parts: dict[str, str] = {}
    for number, url in enumerate(urls):
        address = urlsplit(url)
        parts |= {f"{number}/{at}": segment for at, segment in enumerate(address.path.split("/"))}
        parts |= {f"{number}?{name}": value for name, value in parse_qsl(address.query, keep_blank_values=True)}
    return parts
