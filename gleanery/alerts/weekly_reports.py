"""Mailing the weekly report: queueing it when its day comes, and making the workbook when it is sent."""

from datetime import date, datetime, timedelta
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo

from gleanery.alerts.alert import Alert, AlertItem, key_of
from gleanery.alerts.outbox import Outbox
from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.watches import Watches, Weekday
from gleanery.state.database import State


def queue_reports(state: State, watches: Watches, now: datetime) -> None:
    """Queue each report for the seven days before its latest day. The outbox takes each week's only once."""
    local = now.astimezone(ZoneInfo(watches.timezone))
    today = local.date() - timedelta(days=local.time() < watches.digest_at)
    for name, report in watches.reports.items():
        day = today - timedelta(days=(today.weekday() - get_args(Weekday).index(report.day)) % 7)
        days = {"since": str(day - timedelta(days=7)), "until": str(day - timedelta(days=1))}
        title, text = Message("alerts.report_title", name=name, **days), Message("alerts.report")
        item = AlertItem(text, data=days | report.model_dump(include={"cities", "domains", "language"}))
        alert = Alert(key_of("report", name, day), "report", name, title, (item,), now)
        outbox = Outbox(state)
        with state.transaction():
            outbox.add(alert, watches.reached_by(report.notify))


def write_attachment(project: Project, alert: Alert, folder: Path) -> Path:
    from gleanery.reporting.report import write_report

    asked = alert.items[0].data
    path = folder / f"report-{asked['until']}.xlsx"
    since, until = date.fromisoformat(asked["since"]), date.fromisoformat(asked["until"])
    city, domain, language = asked["cities"], asked["domains"], alert.language
    write_report(project, path, city=city, domain=domain, since=since, until=until, language=language)
    return path
