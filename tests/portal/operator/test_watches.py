from datetime import UTC, datetime

import pytest

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.alerts.operations.ledger import Trouble, TroubleLedger
from gleanery.alerts.outbox import Outbox
from gleanery.demo.server import Response
from gleanery.project.watch_files import load_watches
from gleanery.project.watches import Watches
from gleanery.state.database import open_state
from tests.portal.operator.conftest import alert, field

WATCHES = "/operator/watches"
NEW = f"{WATCHES}/new"


def test_a_record_watch_is_added_and_removed_around_peoples_comments(desk):
    desk.write("watches.yaml", before := "# ours\nwatches:\n  bridge:  # for the desk\n    news: {keywords: [大桥]}\n")
    assert 'value="yunlan" checked' in desk.get(f"{NEW}?kind=record&entity=real_estate.unit&city=yunlan").text
    typed = {"kind": "record", "entity": "real_estate.unit", "name": "大户型", "when": "changed", "city": "yunlan"}
    listing = desk.post(NEW, typed | {"is.sale_status": "sold", "min.gross_area": "120", "max.gross_area": ""})
    assert "≥ 120" in listing.text
    watch = load_watches(desk.project).watches["大户型"]
    assert (watch.record.where["sale_status"].any_of, watch.cities) == (("sold",), ("yunlan",))
    desk.post(f"{WATCHES}/remove", {"name": "大户型"})
    assert desk.read("watches.yaml") == before


def test_the_form_takes_events_and_a_fall_by_a_sum(desk):
    assert 'name="events" value="returned"' in desk.get(f"{NEW}?kind=record&entity=real_estate.unit").text
    desk.post(NEW, {"kind": "record", "entity": "real_estate.unit", "name": "sales", "when": "new", "events": "sold"})
    desk.post(NEW, {"kind": "price", "name": "falls", "drop_amount": "150"})
    watches = load_watches(desk.project).watches
    assert (watches["sales"].record.events, watches["falls"].price.drop_amount) == (("sold",), 150)


def test_a_watch_is_edited_in_its_own_lines(desk):
    others = "channels:\n  team: json://hook.invalid/s3cret\nwatches:\n  # first\n"
    desk.write("watches.yaml", others + "  cheap:  # mine\n    price: {below: 100}\n  # last\n")
    editor = desk.get(address := f"{WATCHES}/edit/cheap")
    assert "cheap:  # mine\n  price:" in editor.text and "s3cret" not in editor.text
    typed = {"text": "cheaper:  # mine\n  price: {below: 80}", "version": field(editor, "version")}
    for text, said in [("cheap:\n  price: {below: 8}\n  sites: [buro]", "`bureau`"), ("a: 1\nb: 2", "one watch")]:
        assert said in alert(desk.post(address, typed | {"text": text}))
    assert desk.post(address, typed | {"version": "older"}).status_code == 409
    desk.post(address, typed)
    assert desk.read("watches.yaml") == others + "  cheaper:  # mine\n    price: {below: 80}\n  # last\n"
    assert desk.get(address).status_code == 404


def test_keywords_are_parted_by_commas_outside_quotes(desk):
    desk.post(NEW, {"kind": "news", "name": "n", "keywords": '大桥 通车，"wait, what", rail'})
    assert load_watches(desk.project).watches["n"].news.keywords == ("大桥 通车", '"wait, what"', "rail")


def test_a_news_watch_may_include_marked_articles(desk):
    assert 'name="include" value="paywalled"' in desk.get(f"{NEW}?kind=news").text
    desk.post(NEW, {"kind": "news", "name": "n", "keywords": "大桥", "include": "paywalled"})
    assert load_watches(desk.project).watches["n"].news.include == ("paywalled",)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"kind": "news"}, "at least one"),
        ({"kind": "price", "keywords": "kettle"}, "waits for nothing"),
        ({"kind": "price", "drop_percent": "150"}, "less than 100"),
        ({"kind": "record", "entity": "real_estate.unit"}, "Tick"),
    ],
)
def test_a_mistaken_watch_comes_back_as_typed(desk, typed, said):
    refused = desk.post(NEW, typed | {"name": "mine"})
    assert said in alert(refused) and 'value="mine"' in refused.text
    assert not (desk.root / "watches.yaml").exists()


def test_a_channel_is_tried_and_its_address_never_shown(desk, serve):
    codes = [0, 93000]
    url = serve(lambda asked: Response(f'{{"errcode": {codes.pop(0)}}}', content_type="application/json"))
    desk.write("watches.yaml", f"channels:\n  team: {{type: wecom, url: '{url}/send?key=s3cret-key'}}\n")
    sent, failed = (desk.post(f"{WATCHES}/test", {"channel": "team"}) for _ in range(2))
    assert "went to team" in sent.text and "93000" in alert(failed)
    assert "s3cret" not in sent.text + failed.text + desk.get(NEW).text


def test_troubles_and_past_alerts_are_listed_as_text(desk):
    now, trouble = datetime.now(UTC), Trouble("yunlan/bureau", "stale", "The data is stale", "Look at the site.")
    with open_state(desk.project.data) as state:
        TroubleLedger(state).update({trouble.scope: [trouble]}, Watches(), now)
        for number in range(21):
            items = (AlertItem("<i>find</i>", "javascript:alert(1)"),)
            Outbox(state).add(Alert(str(number), "watch", "bridge", f"find {number}.", items, now), [])
    assert "Look at the site." in desk.get(WATCHES).text
    first, second = (desk.get(f"{WATCHES}/alerts?watch=bridge&page={page}").text for page in (1, 2))
    assert "find 20." in first and 'rel="next"' in first and "&lt;i&gt;find" in first and "javascript" not in first
    assert "find 0." in second and 'rel="next"' not in second and "stale" not in second
