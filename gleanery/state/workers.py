"""A cluster's workers: which are running, and that they all see the same folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.state.database import State
from gleanery.state.leases import LeaseHeld, lease
from gleanery.storage.files import read_stored, write_stored


class Workers:
    def __init__(self, state: State) -> None:
        self._state = state
        state.create_tables(
            "workers",
            "create table workers (name text primary key, slots bigint not null)",
            "create table project_folder (mark text not null)",
        )

    @contextmanager
    def present(self, slots: int) -> Iterator[None]:
        """Count as a worker until the block ends or the process dies."""
        name = f"worker {uuid4()}"
        with lease(self._state.folder, name):
            self._state.change("insert into workers values (?, ?)", (name, slots))
            yield

    def count_slots(self) -> int:
        total = 0
        for name, slots in self._state.execute("select name, slots from workers"):
            try:
                with lease(self._state.folder, name):
                    self._state.change("delete from workers where name = ?", (name,))
            except LeaseHeld:
                total += slots
        return total

    def check_folder(self) -> None:
        """Check that all workers share one folder, by a mark that the first one leaves in it and in the database."""
        path = self._state.folder / "cluster" / "mark.json"
        with self._state.transaction():
            if not (found := self._state.execute("select mark from project_folder")):
                write_stored(path, mark := uuid4().hex)
                self._state.change("insert into project_folder values (?)", (mark,))
            elif read_stored(path) != found[0][0]:
                raise GleaneryError(Message("state.other_folder", folder=self._state.folder))
