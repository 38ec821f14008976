from datetime import UTC, datetime
from decimal import Decimal

import pytest

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.alerts.delivery.formatting import fold, messages_of
from gleanery.alerts.delivery.sending import deliver, send_test
from gleanery.alerts.operations.ledger import TroubleLedger
from gleanery.alerts.operations.project_checks import file_troubles
from gleanery.alerts.outbox import Outbox, past_alerts
from gleanery.alerts.rounds import raise_alerts
from gleanery.alerts.weekly_reports import queue_reports
from gleanery.errors import InputError
from gleanery.messages import Message, cut_to, from_column, to_column, worded
from gleanery.project.watch_files import load_watches, set_channel_language
from gleanery.state.database import open_state


@pytest.fixture
def project(make_project, hook):
    return make_project(
        {
            "sites/bureau.yaml": "domain: real_estate\nstart: http://bureau.example/",
            "sites/shop.yaml": "domain: products\nstart: http://shop.example/",
            "watches.yaml": f"""
channels:
  zh: {{url: "{hook.url}/zh", type: wecom, language: ZH}}
  en: {{url: "{hook.url}/en", type: wecom}}
watches:
  房源: {{record: {{entity: real_estate.unit}}}}
  降价: {{price: {{drop_percent: 10}}}}
""",
        }
    )


def sent(project, hook, language):
    deliver(project, load_watches(project), wait_s=30)
    return "\n".join(one.json["text"]["content"] for one in hook.requests if one.path == f"/{language}")


def test_each_channel_gets_hits_in_its_own_language(project, feed, hook):
    bureau, shop = feed(project, "all/bureau"), feed(project, "all/shop")
    for status, price in (("for_sale", 100), ("sold", 80)):
        bureau.crawl(bureau.record("unit", "1", unit_number="101", sale_status=status))
        shop.crawl(shop.record("offer", "1", name="水壶", price=Decimal(price), currency="CNY"))
        raise_alerts(project)
    chinese, english = sent(project, hook, "zh"), sent(project, hook, "en")
    assert "销售状态 可售 → 已售（bureau）" in chinese
    assert "水壶：80 元（此前 100），降价 20%（shop）" in chinese
    assert "sale_status for_sale → sold (bureau)" in english
    assert "水壶: 80 CNY, was 100, down 20% (shop)" in english


def test_troubles_their_ends_and_failures_are_chinese_and_old_alerts_still_go(project, hook):
    watches, now = load_watches(project), datetime.now(UTC)
    with open_state(project.data) as state:
        Outbox(state).add(Alert("old", "watch", "a", "a: plain", (AlertItem("as stored"),), now), ["zh"])
        for mistake in (InputError("a.yaml", Message("alerts.untitled")), None):
            TroubleLedger(state).update({"files": file_troubles("files", mistake)}, watches, now)
    chinese = sent(project, hook, "zh")
    assert chinese.startswith("a: plain\n\nas stored\nGleanery 故障：有一个项目文件存在错误")
    assert chinese.endswith("已解除：有一个项目文件存在错误。无需处理。")
    hook.answer = lambda request: (200, {"errcode": 93000, "errmsg": "invalid webhook url"})
    assert worded(send_test(watches, "zh"), "zh").startswith("群机器人拒收，错误码 93000")
    assert "渠道 zh 工作正常" in hook.requests[-1].json["text"]["content"]
    with open_state(project.data) as state:
        Outbox(state).add(Alert("new", "watch", "a", "a", (AlertItem("b"),), now), ["en"])
    sent(project, hook, "en")
    assert worded(past_alerts(project)[0].deliveries[0].error, "zh").startswith("群机器人拒收")


def test_size_limits_hold_in_chinese():
    line = from_column(to_column(cut_to(Message("alerts.withdrawn", title="桥" * 900, site="a"), 400)))
    assert (len(line), worded(line, "zh")) == (400, "【撤稿】" + "桥" * 395 + "…")
    long, short = (
        Alert("k", "watch", "a", text, (AlertItem(text),) * count, datetime.now(UTC)).worded_for("zh")
        for text, count in ((line, 200), (Message("alerts.untitled"), 1))
    )
    for limit in range(2000, 2049):
        parts = [*messages_of(long, limit), fold([short] * 200, limit, "zh")[1]]
        assert max(len(f"{title}\n\n{body}".encode()) for title, body in parts) <= limit
    assert parts[-2][1].endswith("另有 195 条。") and parts[-1][0].endswith("条提醒")


@pytest.mark.parametrize(
    "written", [" ${A}  # ours", ' {url: "${A}"}  # ours', "\n    url: ${A}  # ours\n    language: en"]
)
def test_a_channels_language_is_set_however_it_is_written(make_project, written):
    project = make_project({"watches.yaml": f"channels:\n  a:{written}\n  # theirs\n  b: ${{B}}\n"})
    set_channel_language(project, "a", "zh")
    channels, text = load_watches(project).channels.values(), (project.root / "watches.yaml").read_text()
    assert [(one.url, one.language) for one in channels] == [("${A}", "zh"), ("${B}", "en")]
    assert "# ours" in text and text.endswith("  # theirs\n  b: ${B}\n")


@pytest.mark.parametrize(
    ("own", "language", "text"), [("", "zh", "周报见附件"), (", language: en", "en", "The report is")]
)
def test_a_report_is_in_its_channels_language_unless_it_has_its_own(make_project, own, language, text):
    project = make_project({"watches.yaml": f"channels: {{a: '${{A}}'}}\nreports: {{r: {{notify: a{own}}}}}"})
    with open_state(project.data) as state:
        queue_reports(state, load_watches(project), datetime.now(UTC))
    mail = past_alerts(project)[0].alert.worded_for("zh")
    assert mail.language == language and mail.items[0].text.startswith(text)
