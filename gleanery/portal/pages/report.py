"""Downloading the weekly report."""

from starlette.responses import Response

from gleanery.portal.pages.tables import exported
from gleanery.portal.view import View
from gleanery.reporting.report import write_report


def download(view: View) -> Response:
    query = view.query
    query.refuse_unknown(("domain", "city", "since", "until", "lang"))
    domain, city, since, until = query.texts("domain"), query.texts("city"), query.day("since"), query.day("until")
    return exported(
        view,
        view.t("common.report"),
        ("xlsx",),
        lambda path: write_report(
            view.project, path, city=city, domain=domain, since=since, until=until, language=view.language
        ),
    )
