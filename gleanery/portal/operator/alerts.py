"""Past alerts, and trying a channel or setting its language."""

from starlette.responses import Response

from gleanery.alerts.delivery.sending import send_test
from gleanery.alerts.outbox import past_alerts
from gleanery.errors import InputError
from gleanery.messages import LANGUAGES
from gleanery.portal.operator import watches as watch_pages
from gleanery.portal.operator.forms import reason, required_choice
from gleanery.portal.paging import Pagination
from gleanery.portal.view import View
from gleanery.project.watch_files import live_watches, set_channel_language

PER_PAGE = 20


def past(view: View) -> Response:
    paging, watch = Pagination(view.query.page(), PER_PAGE), view.query.text("watch")
    found = past_alerts(view.project, PER_PAGE + 1, paging.offset, watch or None)
    shown = {"alerts": found[:PER_PAGE], "page": paging.page, "has_more": len(found) > PER_PAGE}
    return view.render("operator/alerts.html", 200, watch=watch, **shown)


def try_channel(view: View) -> Response:
    watches = live_watches(view.project).watches
    name = required_choice(view, "channel", watches.channels)
    if error := send_test(watches, name):
        return watch_pages.overview(view, 502, view.t("watches.test_failed", name=name, error=error))
    return view.redirect("/operator/watches", view.t("watches.test_sent", name=name))


def set_language(view: View) -> Response:
    name = required_choice(view, "channel", live_watches(view.project).watches.channels)
    language = required_choice(view, "language", LANGUAGES)
    try:
        set_channel_language(view.project, name, language)
    except InputError as error:
        return watch_pages.overview(view, 400, reason(view, error))
    return view.redirect("/operator/watches", view.t(f"watches.now_in_{language}", name=name))
