"""A cache of the latest records, so that memory use does not grow with a site's size."""

from typing import Generic, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")

# A record is met again on its own page or in another view of its parent, and the largest parents seen hold a few
# thousand records. This many take some tens of megabytes.
REMEMBERED = 30_000


class RecentCache(Generic[Key, Item]):
    """A mapping that holds at least the last `REMEMBERED` items put into it, or all if it is not bounded."""

    def __init__(self, is_bounded: bool = True) -> None:
        self._is_bounded = is_bounded
        self._young: dict[Key, Item] = {}
        self._old: dict[Key, Item] = {}

    def get(self, key: Key) -> Item | None:
        return self._young.get(key) or self._old.get(key)

    def __setitem__(self, key: Key, item: Item) -> None:
        if self._is_bounded and len(self._young) >= REMEMBERED:
            self._old, self._young = self._young, {}
        self._young[key] = item
