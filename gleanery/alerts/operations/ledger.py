"""The open troubles. Comparing them with a fresh check gives those that started and those that ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from gleanery.alerts.alert import Alert, AlertItem, Kind, key_of
from gleanery.alerts.outbox import Outbox
from gleanery.messages import Message, cut_to, from_column, to_column
from gleanery.project.folder import Project
from gleanery.project.watches import Watches
from gleanery.state.database import State, open_state

MAX_SINGLE_ALERTS = 3  # more sites in trouble at once have one cause, such as our own network, and make one alert
MAX_ITEMS = 200
MAX_ADVICE_LENGTH = 900
TICKS_FAILED = "ticks_failed"


@dataclass(frozen=True)
class Trouble:
    scope: str
    """A partition's key, or another part of the project. A scope's troubles are judged together."""
    kind: str
    """With `scope`, what makes it the same trouble as before; also the word for `mute`."""
    title: str
    """A new title is alerted again, as when a warning turns into a hold-back."""
    advice: str
    """What happened, and what to do."""


class TroubleLedger:
    def __init__(self, state: State) -> None:
        self._state, self._outbox = state, Outbox(state)
        state.create_tables(
            "alert_troubles",
            """create table alert_troubles (
                scope text, kind text, title text not null, advice text not null,
                started_at double precision not null, primary key (scope, kind))""",
        )

    def standing(self) -> list[Trouble]:
        query = "select scope, kind, title, advice from alert_troubles order by started_at, scope, kind"
        return [Trouble(scope, kind, *map(from_column, texts)) for scope, kind, *texts in self._state.execute(query)]

    def forget(self, scope: str) -> None:
        """Close a scope's troubles without an alert, as when its site is removed."""
        self._state.change("delete from alert_troubles where scope = ?", (scope,))

    def update(self, judged: Mapping[str, Sequence[Trouble]], watches: Watches, now: datetime) -> int:
        """In a transaction: replace the troubles of these scopes, and return how many started or ended."""
        muted = watches.operations.mute
        old = {(each.scope, each.kind): each for each in self.standing() if each.scope in judged}
        new = {(each.scope, each.kind): each for found in judged.values() for each in found if each.kind not in muted}
        for key in old.keys() - new.keys():
            self._state.change("delete from alert_troubles where scope = ? and kind = ?", key)
        for key, trouble in new.items():
            if key not in old or _columns(trouble) != _columns(old[key]):
                self._state.change(
                    """insert into alert_troubles values (?, ?, ?, ?, ?)
                    on conflict (scope, kind) do update set title = excluded.title, advice = excluded.advice""",
                    (*key, *_columns(trouble), now.timestamp()),
                )
        ended = [trouble for key, trouble in old.items() if key not in new and trouble.kind not in muted]
        started = [trouble for key, trouble in new.items() if key not in old or trouble.title != old[key].title]
        for alert in (*_alerts("recovery", ended, now), *_alerts("trouble", started, now)):
            self._outbox.add(alert, watches.reached_by(watches.operations.notify))
        return len(ended) + len(started)


def open_troubles(project: Project) -> list[Trouble]:
    """Oldest first."""
    if not project.data.exists():
        return []
    with open_state(project.data) as state:
        return TroubleLedger(state).standing()


def _columns(trouble: Trouble) -> tuple[str, str]:
    return to_column(trouble.title), to_column(trouble.advice)


def _alerts(kind: Kind, troubles: list[Trouble], now: datetime) -> list[Alert]:
    groups: dict[str, list[Trouble]] = {}
    for trouble in troubles:
        groups.setdefault(trouble.scope, []).append(trouble)
    if len(groups) > MAX_SINGLE_ALERTS:
        return [_alert(kind, troubles, now)]
    return [_alert(kind, group, now) for group in groups.values()]


def _alert(kind: Kind, troubles: list[Trouble], now: datetime) -> Alert:
    first, more = troubles[0].title, len(troubles) - 1
    gist = Message("alerts.and_more", first=first, count=more) if more else first
    if kind == "trouble":
        title = Message("alerts.trouble_title", gist=gist)
        lines = [
            Message("alerts.trouble", title=each.title, advice=cut_to(each.advice, MAX_ADVICE_LENGTH))
            for each in troubles
        ]
    else:
        title = Message("alerts.recovery_title", gist=gist)
        lines = [Message("alerts.recovery", title=each.title) for each in troubles]
    subject = ", ".join(dict.fromkeys(trouble.kind for trouble in troubles))
    items = tuple(map(AlertItem, lines[:MAX_ITEMS]))
    key = key_of(kind, troubles[0].scope, troubles[0].kind, now)
    return Alert(key, kind, subject, title, items, now, len(lines) - len(items))
