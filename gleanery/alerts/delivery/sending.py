"""Emptying the outbox in the background, with a thread for each channel, so that a dead one holds up nothing."""

import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from gleanery.alerts.alert import Alert, AlertItem, key_of
from gleanery.alerts.delivery.formatting import fold, messages_of
from gleanery.alerts.delivery.rates import RATES, Allowance
from gleanery.alerts.delivery.redaction import DeliveryError, resolved, scrubbed
from gleanery.alerts.outbox import Outbox, PendingDelivery
from gleanery.alerts.weekly_reports import write_attachment
from gleanery.errors import unforeseen
from gleanery.messages import Message, cut_to
from gleanery.project.folder import Project
from gleanery.project.watches import Channel, Watches
from gleanery.state.database import State, open_state
from gleanery.state.leases import LeaseHeld, lease

LINGER_S = 12.0  # how long a process that is ending waits for its senders: one slow exchange with a mail server
BATCH_SIZE = 100
# After this many attempts the fault may be the message's, so the ones behind it are tried too, but only a few.
ATTEMPTS_IN_TURN = 3
MAX_FAILURES_IN_A_ROW = 5
MAX_ERROR_LENGTH = 300

_ROBOT_SCHEMES = ("wecombot:", "dingtalk:", "feishu:", "lark:")
_ROBOT_HOSTS = {
    "qyapi.weixin.qq.com": "wecom",
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
}

_Part = tuple[str, str, str]  # a message's idempotency key, title and body


class DeliveryService(Protocol):
    @property
    def max_bytes(self) -> int: ...

    def send(self, key: str, title: str, body: str) -> None: ...


def deliver(project: Project, watches: Watches, wait_s: float) -> int:
    """Start on each channel that has messages due, wait up to `wait_s` for them, and return how many there are."""
    with open_state(project.data) as state:
        outbox, senders = Outbox(state), []
        for name in outbox.due_channels(time.time()):
            if channel := watches.channels.get(name):
                senders.append(threading.Thread(target=_empty, args=(project, name, channel), daemon=True))
            else:
                outbox.drop(name, Message("delivery.channel_removed"))
    if senders:
        for sender in senders:
            sender.start()
        # Python waits for this thread at exit and abandons the senders, so the wait is bounded whatever a server does.
        threading.Thread(target=_join, args=(senders, LINGER_S), daemon=False).start()
        _join(senders, wait_s)
    return len(senders)


def send_test(watches: Watches, channel_name: str) -> str:
    """Send a test message now, bypassing the outbox. Returns the error, if any."""
    item = AlertItem(Message("delivery.test", channel=channel_name))
    alert = Alert(uuid.uuid4().hex, "test", channel_name, Message("delivery.test_title"), (item,), datetime.now(UTC))
    channel = watches.channels[channel_name]
    alert = alert.worded_for(channel.language)
    try:
        service = _service(resolved(channel), alert)
        for key, title, body in _parts(alert, service):
            service.send(key, title, body)
    except Exception as error:
        return _described(error, channel)
    return ""


def _join(threads: list[threading.Thread], wait_s: float) -> None:
    deadline = time.monotonic() + wait_s
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


def _empty(project: Project, name: str, channel: Channel) -> None:
    with suppress(LeaseHeld), lease(project.data, f"the channel {name}"), open_state(project.data) as state:
        while _Sender(project, state, name, channel).send_batch():
            pass


class _Sender:
    """Sends one channel's waiting alerts, within its robot's rate if it has one."""

    def __init__(self, project: Project, state: State, name: str, channel: Channel) -> None:
        self._project, self._outbox, self._name, self._channel = project, Outbox(state), name, channel
        self._allowance: Allowance | None = None
        with suppress(DeliveryError):  # a variable that is not set shows when a message is tried
            if rate := RATES.get(_kind(known := resolved(channel))):
                self._allowance = Allowance(state, known.url, rate)

    def send_batch(self) -> bool:
        """Send in order, so that a recovery never comes before its trouble. True if the last one tried went out."""
        failed: list[PendingDelivery] = []
        has_sent = False
        line = [
            replace(waiting, alert=waiting.alert.worded_for(self._channel.language))
            for waiting in self._outbox.waiting(self._name, BATCH_SIZE)
        ]
        while line:
            waiting = line.pop(0)
            if waiting.next_at > time.time():
                if waiting.is_passed_over:
                    continue
                break
            if self._allowance and self._allowance.left() < 1:
                return False
            if has_sent := self._attempt(waiting, line):
                while failed:
                    self._outbox.pass_over(failed.pop(), self._name)
            else:
                failed.append(waiting)
                if waiting.attempts < ATTEMPTS_IN_TURN or len(failed) == MAX_FAILURES_IN_A_ROW:
                    break
        return has_sent

    def _attempt(self, waiting: PendingDelivery, line: list[PendingDelivery]) -> bool:
        """Send one alert. Those that go with it in one message are taken from `line`."""
        self._outbox.begin(waiting, self._name, time.time())
        try:
            service = _service(resolved(self._channel), waiting.alert)
            group, parts = self._folded([waiting, *line], service) or ([waiting], list(_parts(waiting.alert, service)))
            for key, title, body in parts[waiting.parts_sent :]:
                if self._allowance and not self._allowance.take():
                    self._outbox.postpone(waiting, self._name)
                    line.clear()
                    return False
                if waiting.alert.kind == "report":
                    _send_report(self._project, service, waiting.alert, (key, title, body))
                else:
                    service.send(key, title, body)
                if len(group) == 1:
                    self._outbox.note_part(waiting, self._name)
                if self._allowance:
                    self._allowance.pause()
        except Exception as error:  # of any of Apprise's hundred services; the outbox is where it shows
            self._outbox.end([waiting], self._name, _described(error, self._channel))
            return False
        self._outbox.end(group, self._name, "")
        del line[: len(group) - 1]
        return True

    def _folded(
        self, line: Sequence[PendingDelivery], service: DeliveryService
    ) -> tuple[Sequence[PendingDelivery], list[_Part]] | None:
        """The first alerts as one message, if one each would use over half of what the robot still takes.

        An alert that has failed goes alone, so that the one which a robot refuses is found.
        """
        if not self._allowance or len(line) * 2 <= self._allowance.left():
            return None
        untried = takewhile(lambda one: not one.attempts and not one.parts_sent and one.alert.kind != "report", line)
        count, message = fold((waiting.alert for waiting in untried), service.max_bytes, self._channel.language)
        key = key_of(*(waiting.alert.key for waiting in line[:count]))
        return (line[:count], [(f"{key}-1", *message)]) if count > 1 else None


def _send_report(project: Project, service: DeliveryService, alert: Alert, part: _Part) -> None:
    from gleanery.alerts.delivery.apprise_service import AppriseService

    if not (isinstance(service, AppriseService) and service.takes_files):
        raise DeliveryError(Message("delivery.no_files", report=alert.subject))
    with TemporaryDirectory() as folder:
        service.send(*part, write_attachment(project, alert, Path(folder)))


def _parts(alert: Alert, service: DeliveryService) -> Iterator[_Part]:
    for number, (title, body) in enumerate(messages_of(alert, service.max_bytes), 1):
        yield f"{alert.key}-{number}", title, body


def _described(error: Exception, channel: Channel) -> str:
    return cut_to(scrubbed(unforeseen(error), channel), MAX_ERROR_LENGTH)


def _kind(channel: Channel) -> str:
    return channel.type or _ROBOT_HOSTS.get(channel.url.partition("://")[2].partition("/")[0].lower(), "apprise")


def _service(channel: Channel, alert: Alert) -> DeliveryService:
    if channel.url.lower().startswith(_ROBOT_SCHEMES):
        raise DeliveryError(Message("delivery.robot_scheme"))
    if (kind := _kind(channel)) == "apprise":
        from gleanery.alerts.delivery.apprise_service import apprise_service
        from gleanery.alerts.delivery.webhooks import Webhook

        return apprise_service(channel.url) or Webhook(channel.url, alert)
    from gleanery.alerts.delivery.chat_robots import ChatRobot

    return ChatRobot(kind, channel)
