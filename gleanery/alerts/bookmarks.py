"""The last revision of each partition that the alerts have processed."""

from gleanery.state.database import State


class Bookmarks:
    def __init__(self, state: State, shelf: str) -> None:
        self._state, self._shelf = state, shelf
        state.create_tables(
            "alert_bookmarks",
            "create table alert_bookmarks (shelf text, name text, mark text not null, primary key (shelf, name))",
        )

    def all(self) -> dict[str, str]:
        return dict(self._state.execute("select name, mark from alert_bookmarks where shelf = ?", (self._shelf,)))

    def put(self, name: str, mark: str) -> None:
        self._state.change(
            "insert into alert_bookmarks values (?, ?, ?) on conflict (shelf, name) do update set mark = excluded.mark",
            (self._shelf, name, mark),
        )

    def remove(self, name: str) -> None:
        self._state.change("delete from alert_bookmarks where shelf = ? and name = ?", (self._shelf, name))
