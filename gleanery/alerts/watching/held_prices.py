"""Finds whose price waits to be confirmed. They are told if it is, and dropped if the price moves on."""

from collections.abc import Iterable, Iterator

from gleanery.alerts.alert import AlertItem
from gleanery.alerts.bookmarks import Bookmarks
from gleanery.alerts.watching.finds import WatchHit
from gleanery.matching.tables import read_judged_prices
from gleanery.messages import from_json, to_json
from gleanery.project.folder import Project
from gleanery.state.database import State


class HeldPrices:
    def __init__(self, project: Project, state: State) -> None:
        self._folder, self._marks = project.data / "products", Bookmarks(state, "held prices")

    def hold(self, watch: str, hits: Iterable[WatchHit]) -> Iterator[WatchHit]:
        """Keep the hits that are to be held, and pass on the others."""
        for hit in hits:
            if hit.is_held:
                self._marks.put(f"{hit.record_id} {watch}", to_json(hit).decode())
            else:
                yield hit

    def release(self) -> Iterator[tuple[str, WatchHit]]:
        """Each hit whose price has been confirmed, with its watch."""
        held = {name: from_json(mark) for name, mark in self._marks.all().items()}
        prices = read_judged_prices(self._folder, {hit["record_id"] for hit in held.values()})
        for name, hit in held.items():
            judged = prices.get((hit["record_id"], hit["item"]["data"]["price"]))
            if judged and judged.is_current and judged.doubt:
                continue
            self._marks.remove(name)
            if judged and judged.is_current:
                yield name.partition(" ")[2], WatchHit(hit["key"], hit["record_id"], AlertItem(**hit["item"]))
