"""The weekly report by mail."""

import email
import email.policy
import socket
from datetime import UTC, datetime
from io import BytesIO

import pytest
from aiosmtpd.controller import Controller
from python_calamine import CalamineWorkbook

from gleanery.alerts.delivery.sending import deliver
from gleanery.alerts.outbox import past_alerts
from gleanery.alerts.rounds import raise_alerts
from gleanery.alerts.weekly_reports import queue_reports
from gleanery.errors import InputError
from gleanery.project.watch_files import load_watches
from gleanery.state.database import open_state
from gleanery.steps.warehouse import publish

SITE = {"sites/bureau.yaml": "domain: real_estate\ncities: {north: [http://bureau.example/]}"}


def test_a_report_is_mailed_and_a_channel_without_files_says_so(make_project, feed, hook, monkeypatch):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("HOOK", hook.url)
    watches = f"""
channels: {{mail: "mailto://127.0.0.1:{port}?from=bot@mail.example&to=me@mail.example", hook: "${{HOOK}}"}}
reports: {{楼市周报: {{notify: [mail, hook], language: zh, cities: north}}}}
operations: {{notify: []}}"""
    project = make_project(SITE | {"watches.yaml": watches})
    bureau = feed(project, "north/bureau")
    bureau.crawl(bureau.record("project", "青竹园", project_name="青竹园"))
    publish(project)
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="mail.example", ready_timeout=60)
    server.start()
    try:
        monkeypatch.setattr("gleanery.alerts.rounds.STEP_WAIT_S", 60)
        raise_alerts(project)
        deliver(project, load_watches(project), 60)
    finally:
        server.stop()
    [mail] = mails
    [file] = mail.iter_attachments()
    assert mail["Subject"].startswith("楼市周报")
    assert CalamineWorkbook.from_filelike(BytesIO(file.get_content())).sheet_names[:2] == ["数据来源", "城市概况"]
    [past] = [past for past in past_alerts(project) if past.alert.kind == "report"]
    assert [one.channel for one in past.deliveries if "takes no files" in one.error] == ["hook"]
    assert not hook.requests


def test_each_week_is_queued_once_when_its_hour_has_come(make_project):
    watches = "channels: {mail: '${MAIL}'}\nreports: {week: {notify: mail, day: Tuesday}}"
    project = make_project(SITE | {"watches.yaml": watches})
    with open_state(project.data) as state:
        for day, hour, count in [(11, 23, 1), (12, 0, 2), (15, 0, 2)]:  # 08:00 in Shanghai is midnight in UTC
            queue_reports(state, load_watches(project), datetime(2024, 3, day, hour, tzinfo=UTC))
            assert len(past_alerts(project)) == count
    titles = {past.alert.title for past in past_alerts(project)}
    assert titles == {"week: 2024-02-27 to 2024-03-04", "week: 2024-03-05 to 2024-03-11"}


@pytest.mark.parametrize(
    ("report", "message"), [("notify: hook", "takes no files"), ("notify: mail, cities: nort", "Did you mean `north`")]
)
def test_a_mistaken_report_is_named_with_its_line(make_project, report, message):
    watches = f"channels: {{mail: '${{MAIL}}', hook: 'https://hook.example/'}}\nreports: {{week: {{{report}}}}}"
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        load_watches(make_project(SITE | {"watches.yaml": watches}))
