import base64
import email
import email.policy
import hmac
import logging
import os
import re
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from aiosmtpd.controller import Controller
from hypothesis import given
from hypothesis import strategies as st

from gleanery.alerts import outbox
from gleanery.alerts.alert import Alert, AlertItem
from gleanery.alerts.delivery import rates, webhooks
from gleanery.alerts.delivery.formatting import inert, messages_of
from gleanery.alerts.delivery.sending import deliver, send_test
from gleanery.alerts.outbox import Outbox, past_alerts
from gleanery.crawl.http import tls
from gleanery.project.watch_files import load_watches
from gleanery.project.watches import Watches
from gleanery.state.database import open_state

NASTY = '大桥\r\nBcc: x@mail.example <!channel> @all <at user_id="all"> [a](http://b.example) *c* =?utf-8?q?=0A?='


def alert(key, *texts, title="标题", days_old=0):
    items = tuple(AlertItem(text, "http://news.example/1") for text in texts or [key])
    return Alert(key, "watch", "a", title, items, datetime.now(UTC) - timedelta(days=days_old))


def queue(project, *alerts):
    with open_state(project.data) as state:
        for each in alerts:
            Outbox(state).add(each, load_watches(project).channels)


def send(project):
    deliver(project, load_watches(project), wait_s=60)
    return [delivery.status for past in reversed(past_alerts(project, limit=100)) for delivery in past.deliveries]


@pytest.fixture
def robot(make_project, hook, monkeypatch):
    monkeypatch.setenv("ROBOT_KEY", "hunter2-key")
    monkeypatch.setattr(outbox, "FIRST_RETRY_S", 0)

    def make(kind="wecom"):
        lines = [f"type: {kind}", f"url: {hook.url}/send?key=${{ROBOT_KEY}}", "secret: SEC${ROBOT_KEY}"]
        return make_project({"watches.yaml": "\n    ".join(["channels:\n  group:", *lines])})

    return make


def signature(key, message):
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def test_mail_arrives_and_scraped_text_adds_no_header(make_project, monkeypatch):
    envelopes = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="mail.example", ready_timeout=60)
    server.start()
    try:
        monkeypatch.setenv("MAIL", f"mailto://127.0.0.1:{port}?from=bot@mail.example&to=me@mail.example")
        project = make_project({"watches.yaml": "channels:\n  mail: ${MAIL}"})
        queue(project, alert("k", NASTY, "<script>x</script>", title=NASTY))
        assert send(project) == ["sent"]
    finally:
        server.stop()
    [envelope] = envelopes
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, mail["Bcc"], mail["Subject"]) == (["me@mail.example"], None, inert(NASTY))
    assert "http://news.example/1" in mail.get_body().get_content()
    assert "<script" not in mail.get_body().get_content()


def test_webhook_gets_each_key_once_and_in_order_after_an_outage(robot, hook, caplog):
    caplog.set_level(logging.DEBUG)
    project = robot("apprise")
    hook.answer = lambda request: (503, {})
    queue(project, alert("first"), alert("second"), alert("first"))
    assert send(project) == ["waiting", "waiting"]
    assert "503" in past_alerts(project)[1].deliveries[0].error
    hook.answer = lambda request: (200, {})
    assert send(project) == send(project) == ["sent", "sent"]
    assert [request.headers["Idempotency-Key"] for request in hook.requests] == ["first-1", "first-1", "second-1"]
    assert hook.requests[-1].path == "/send?key=hunter2-key"
    assert hook.requests[-1].json["message"].startswith("second")
    assert "hunter2" not in caplog.text


def test_robots_sign_as_their_services_require(robot, hook):
    assert [send_test(load_watches(robot(kind)), "group") for kind in ("dingtalk", "feishu")] == ["", ""]
    dingtalk, feishu = hook.requests
    query, secret = parse_qs(urlsplit(dingtalk.path).query), "SEChunter2-key"
    assert query["key"] == ["hunter2-key"]
    assert query["sign"] == [signature(secret, f"{query['timestamp'][0]}\n{secret}")]
    assert feishu.json["sign"] == signature(f"{feishu.json['timestamp']}\n{secret}", "")
    assert abs(int(query["timestamp"][0]) / 1000 - int(feishu.json["timestamp"])) < 600


@pytest.mark.parametrize(("kind", "answer"), [("wecom", "errcode errmsg"), ("feishu", "code msg")])
def test_refusal_inside_a_200_is_a_failure_and_tells_no_secret(robot, hook, caplog, kind, answer):
    caplog.set_level(logging.DEBUG)
    project = robot(kind)
    hook.answer = lambda request: (200, dict(zip(answer.split(), [93000, f"bad {request.path}"], strict=True)))
    queue(project, alert("k"))
    assert send(project) == ["waiting"]
    assert "93000" in past_alerts(project)[0].deliveries[0].error
    assert "hunter2" not in caplog.text
    assert not any(b"hunter2" in path.read_bytes() for path in project.data.glob("*.*"))


def test_long_alert_is_split_by_bytes_and_resumed_where_it_failed(robot, hook):
    project = robot()
    hook.answer = lambda request: (200, {"errcode": 45009 if len(hook.requests) == 2 else 0})
    queue(project, alert("k", *(f"第{number}条" + "闻" * 60 for number in range(100))))
    assert (send(project), send(project)) == (["waiting"], ["sent"])
    assert [request.headers["Idempotency-Key"][-1] for request in hook.requests] == list("122345")
    texts = [request.json["text"]["content"] for request in hook.requests]
    assert all(1500 < len(text.encode()) <= 2048 for text in texts)
    assert f"and {100 - sum(text.count('条') for text in set(texts))} more" in texts[-1]


def test_message_that_is_always_refused_does_not_hold_up_the_rest(robot, hook):
    project = robot()
    hook.answer = lambda request: (200, {"errcode": int(b"banned" in request.body)})
    queue(project, alert("banned"), alert("fine"))
    assert [send(project) for _ in range(4)][-1] == ["waiting", "sent"]
    queue(project, alert("later"))
    assert send(project) == ["waiting", "sent", "sent"]


def test_hanging_channel_holds_up_nobody_and_two_senders_send_once(robot, hook):
    project, has_begun, may_answer = robot(), threading.Event(), threading.Event()
    hook.answer = lambda request: has_begun.set() or (may_answer.wait(60) and (200, {"errcode": 0}))
    queue(project, alert("k"))
    deliver(project, load_watches(project), wait_s=0)
    assert has_begun.wait(60)
    assert send(project) == ["waiting"]
    may_answer.set()
    while send(project) != ["sent"]:
        time.sleep(0.02)
    assert len(hook.requests) == 1


def test_attempt_that_died_is_retried_after_a_wait_and_old_alerts_go(robot, monkeypatch):
    project, now = robot(), time.time()
    monkeypatch.setattr(outbox, "FIRST_RETRY_S", 5)
    queue(project, alert("ancient", days_old=100), alert("old", days_old=8), alert("k"))
    with open_state(project.data) as state:
        box = Outbox(state)
        box.prune(now)
        for wait_s in (5, 10, 20):
            box.begin(*box.waiting("group", 9), "group", now)
            assert (box.due_channels(now + wait_s - 1), box.due_channels(now + wait_s)) == ([], ["group"])
    assert [past.deliveries[0].status for past in past_alerts(project)] == ["waiting", "dropped"]


@given(st.lists(st.tuples(st.text(), st.text()), max_size=9), st.text(), st.sampled_from([160, 2048]))
def test_any_text_is_inert_and_fits(items, title, limit):
    found = tuple(AlertItem(NASTY + text * 30, f"http://news.example/<@{path}") for text, path in items)
    for heading, body in messages_of(Alert("k", "watch", "a", title, found, datetime.now(UTC)), limit):
        assert len(f"{heading}\n\n{body}".encode()) <= limit
        assert len(heading.splitlines()) <= 1
        assert not set("<>@*[`\r") & set(heading + body)


def test_commands_list_alerts_and_test_channels(robot, hook, cli, monkeypatch):
    project = robot()
    queue(project, alert("k", "大桥封闭"))
    assert "大桥封闭 http://news.example/1" in cli("alerts", "--project", project.root).output
    assert '"status": "waiting"' in cli("alerts", "--json", "--project", project.root).output
    assert cli("alerts", "test", "--project", project.root).output == "group: sent.\n"
    assert cli("alerts", "--project", project.root, "test", "group").exit_code == 0
    assert cli("alerts", "test", "grup", "--project", project.root).exit_code == 2
    monkeypatch.delenv("ROBOT_KEY")
    failed = cli("alerts", "test", "--project", project.root)
    assert (failed.exit_code, "ROBOT_KEY is not set" in failed.output, len(hook.requests)) == (1, True, 2)


def test_a_backlog_is_folded_and_a_robot_gets_no_more_than_its_rate(robot, hook, monkeypatch):
    project, lines = robot(), [f"第{number}条" + "闻" * 150 for number in range(90)]
    queue(project, *(alert(f"k{number}", line) for number, line in enumerate(lines)))
    assert send(project) == send(project) == ["sent"] * 80 + ["waiting"] * 10
    assert (len(hook.requests), past_alerts(project)[0].deliveries[0].error) == (20, "")
    monkeypatch.setattr(rates, "WINDOW_S", 0)
    assert set(send(project)) == {"sent"}
    texts = [request.json["text"]["content"] for request in hook.requests]
    assert re.findall("第\\d+条闻+", "".join(texts)) == lines
    assert all(len(text.encode()) <= 2048 for text in texts)


def test_a_long_alert_that_meets_the_rate_goes_on_later_without_having_failed(robot, hook, monkeypatch):
    project = robot()
    monkeypatch.setitem(rates.RATES, "wecom", rates.Rate(2))
    queue(project, alert("k", *["闻" * 500] * 3))
    assert (send(project), past_alerts(project)[0].deliveries[0].attempts) == (["waiting"], 0)
    monkeypatch.setattr(rates, "WINDOW_S", 0)
    assert send(project) == ["sent"]
    assert [request.headers["Idempotency-Key"] for request in hook.requests] == ["k-1", "k-2", "k-3"]


def test_a_refused_alert_in_a_fold_loses_none_of_the_others(robot, hook):
    project = robot()
    hook.answer = lambda request: (200, {"errcode": int(b"banned" in request.body)})
    queue(project, alert("first"), alert("banned"), *(alert(f"n{number}") for number in range(12)))
    assert [send(project) for _ in range(6)][-1] == ["sent", "waiting", *["sent"] * 12]


def test_feishu_gets_at_most_five_messages_a_second(robot, hook, monkeypatch):
    pauses = []
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=time.time, sleep=pauses.append))
    project = robot("feishu")
    queue(project, alert("a"), alert("b"))
    assert (send(project), [pause >= 0.2 for pause in pauses]) == (["sent"] * 2, [True] * 2)


def try_channel(url):
    return send_test(Watches(channels={"a": url}), "a")


@pytest.mark.parametrize(("scheme", "status"), [("http", 301), ("json", 301), ("http", 302), ("http", 308)])
def test_a_redirect_counts_as_sent_only_if_the_message_follows_it(hook, scheme, status):
    hook.answer = lambda request: (200, {}) if request.path == "/moved" else (status, {})
    error = try_channel(f"{hook.url}/old".replace("http", scheme))
    arrived = [request.json["title"] for request in hook.requests if request.path == "/moved"]
    assert (str(status) in error, len(arrived)) == ((False, 1) if status == 308 else (True, 0))


@pytest.mark.parametrize(("scheme", "proxy"), [("http", "socks5"), ("http", "socks"), ("json", "socks5h")])
def test_alerts_go_through_a_socks_proxy_and_loopback_skips_it(hook, monkeypatch, scheme, proxy):
    """The proxy answers for the webhook itself, so the invented name is never looked up."""
    asked = []

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self):
            for answer in (b"\5\0", b"\5\0\0\1\0\0\0\0\0\0"):
                asked.append(self.request.recv(999))
                self.request.sendall(answer)
            hook.handler(self.request, self.client_address, self.server)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"{proxy}://127.0.0.1:{server.server_address[1]}")
        errors = [try_channel(f"{scheme}://hook.invalid/"), try_channel(hook.url)]
        server.shutdown()
    assert (errors, len(hook.requests), len(asked), b"hook.invalid" in asked[1]) == (["", ""], 2, 2, True)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_the_certificate_file_adds_to_the_roots_of_every_kind_of_channel(hook, tmp_path, monkeypatch):
    usual, own = tmp_path / "usual.pem", tmp_path / "own.pem"
    for pem in (usual, own):
        make = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={pem.stem} -days 1"
        options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
        subprocess.run([*make.split(), *options], check=True, capture_output=True)
    monkeypatch.setattr(tls.certifi, "where", lambda: str(usual))
    monkeypatch.setenv("SSL_CERT_FILE", str(own))
    monkeypatch.setattr(webhooks, "tls_context", lambda is_legacy: tls.new_context())

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            return "250 OK"

    for pem in (usual, own):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        mail = Controller(Mailbox(), "127.0.0.1", port, server_hostname="m", tls_context=context, ready_timeout=60)
        mail.start()
        with socketserver.TCPServer(("127.0.0.1", 0), hook.handler) as web:
            web.socket, place = context.wrap_socket(web.socket, True), f"127.0.0.1:{web.server_address[1]}/"
            threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
            mailbox = f"mailtos://127.0.0.1:{port}?from=bot@mail.example&to=me@mail.example"
            errors = list(map(try_channel, (f"https://{place}", f"jsons://{place}", mailbox)))
            web.shutdown()
        mail.stop()
        assert errors == ["", "", ""]
