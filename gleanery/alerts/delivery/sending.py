"""Emptying the outbox in the background, with a thread for each channel, so that a dead one holds up nothing."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Protocol

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.alerts.delivery.formatting import messages_of
from gleanery.alerts.delivery.redaction import DeliveryError, resolved, scrubbed
from gleanery.alerts.outbox import Outbox, PendingDelivery
from gleanery.project.folder import Project
from gleanery.project.watches import Channel, Watches
from gleanery.state.database import open_state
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
                outbox.drop(name, "The channel was removed.")
    if senders:
        for sender in senders:
            sender.start()
        # Python waits for this thread at exit and abandons the senders, so the wait is bounded whatever a server does.
        threading.Thread(target=_join, args=(senders, LINGER_S), daemon=False).start()
        _join(senders, wait_s)
    return len(senders)


def send_test(watches: Watches, channel_name: str) -> str:
    """Send a test message now, bypassing the outbox. Returns the error, if any."""
    item = AlertItem(f"The channel {channel_name} works. 这是一条测试消息。")
    alert = Alert(uuid.uuid4().hex, "test", channel_name, "Gleanery: test message", (item,), datetime.now(UTC))
    return _send(watches.channels[channel_name], alert, 0, lambda: None)


def _join(threads: list[threading.Thread], wait_s: float) -> None:
    deadline = time.monotonic() + wait_s
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


def _empty(project: Project, name: str, channel: Channel) -> None:
    with suppress(LeaseHeld), lease(project.data, f"the channel {name}"), open_state(project.data) as state:
        while _send_batch(Outbox(state), name, channel):
            pass


def _send_batch(outbox: Outbox, name: str, channel: Channel) -> bool:
    """Send in order, so that a recovery never comes before its trouble. True if the last message tried went out."""
    failed: list[PendingDelivery] = []
    has_sent = False
    for waiting in outbox.waiting(name, BATCH_SIZE):
        if waiting.next_at > time.time():
            if waiting.is_passed_over:
                continue
            break
        if has_sent := _attempt(outbox, waiting, name, channel):
            while failed:
                outbox.pass_over(failed.pop(), name)
        else:
            failed.append(waiting)
            if waiting.attempts < ATTEMPTS_IN_TURN or len(failed) == MAX_FAILURES_IN_A_ROW:
                break
    return has_sent


def _attempt(outbox: Outbox, waiting: PendingDelivery, name: str, channel: Channel) -> bool:
    outbox.begin(waiting, name, time.time())
    error = _send(channel, waiting.alert, waiting.parts_sent, lambda: outbox.note_part(waiting, name))
    outbox.end(waiting, name, error)
    return not error


def _send(channel: Channel, alert: Alert, parts_sent: int, on_part: Callable[[], None]) -> str:
    try:
        service = _service(resolved(channel))
        for part, (title, body) in enumerate(messages_of(alert, service.max_bytes)):
            if part >= parts_sent:
                service.send(f"{alert.key}-{part + 1}", title, body)
                on_part()
    except Exception as error:  # of any of Apprise's hundred services; the outbox is where it shows
        cause = str(error) if isinstance(error, DeliveryError) else f"{type(error).__name__}: {error}"
        return " ".join(scrubbed(cause, channel).split())[:MAX_ERROR_LENGTH]
    return ""


def _service(channel: Channel) -> DeliveryService:
    if channel.url.lower().startswith(_ROBOT_SCHEMES):
        raise DeliveryError(
            "Apprise would miss this robot's refusals. Give the web address that the group shows for it."
        )
    kind = channel.type or _ROBOT_HOSTS.get(channel.url.partition("://")[2].partition("/")[0].lower(), "apprise")
    if kind == "apprise":
        from gleanery.alerts.delivery.apprise_service import AppriseService

        return AppriseService(channel.url)
    from gleanery.alerts.delivery.chat_robots import ChatRobot

    return ChatRobot(kind, channel)
