"""A news watch's digest: one item for each story, those that most outlets carried first."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo

from gleanery.alerts.alert import AlertItem
from gleanery.messages import Message, sentences
from gleanery.project.folder import Project
from gleanery.stories.placements import placements_of, sites_of_copies

MAX_NAMED_SITES = 5


def story_items(project: Project, articles: Sequence[AlertItem], zone: tzinfo) -> list[AlertItem]:
    """Stories are looked up now, since reprints and later reports came after the finds. Corrections follow them."""
    new = [item for item in articles if item.data.get("event", "new") == "new" and "site" in item.data]
    ids = [item.data["id"] for item in new]
    placements, carriers = placements_of(project, ids), sites_of_copies(project, ids)
    stories: dict[int | str, list[AlertItem]] = defaultdict(list)
    for article_id, item in zip(ids, new, strict=True):
        stories[placements[article_id].story_id if article_id in placements else article_id].append(item)
    items = [_story_item(story, reports, carriers, zone) for story, reports in stories.items()]
    items.sort(key=lambda item: (-len(item.data["sites"]), -len(item.data["articles"])))
    grouped = set(map(id, new))
    return [*items, *(item for item in articles if id(item) not in grouped)]


def _story_item(story: int | str, reports: list[AlertItem], carriers: dict[str, set[str]], zone: tzinfo) -> AlertItem:
    """The report that was carried most widely speaks for the story; of equals, the latest to be found."""
    lead = max(reversed(reports), key=lambda report: len(carriers.get(report.data["id"], ())))
    sites = sorted({site for each in reports for site in (each.data["site"], *carriers.get(each.data["id"], ()))})
    named = sites[:MAX_NAMED_SITES] + ["…"] * (len(sites) > MAX_NAMED_SITES)
    facts = [
        Message("alerts.outlets", count=len(sites), sites=named) if len(sites) > 1 else sites[0],
        _time(lead, zone),
    ]
    if len(reports) > 1:
        facts.append(Message("alerts.reports", count=len(reports)))
    headline = Message("alerts.story", title=lead.data["title"], facts=list(filter(None, facts)))
    text = sentences([headline, lead.data.get("snippet", "")])
    articles = [{"url": each.url, **{name: each.data[name] for name in ("id", "title", "site")}} for each in reports]
    details = {"story_id": story if isinstance(story, int) else None, "sites": sites, "articles": articles}
    return AlertItem(text, lead.url, lead.data | details)


def _time(report: AlertItem, zone: tzinfo) -> str:
    """When it was published, as exactly as is known, or else when it was found."""
    if not (stated := report.data.get("published_at")):
        seen = report.data.get("seen_at")
        return (
            Message("alerts.found_at", time=f"{datetime.fromisoformat(seen).astimezone(zone):%m-%d %H:%M}")
            if seen
            else ""
        )
    at = datetime.fromisoformat(stated).astimezone(zone)
    return f"{at:%m-%d}" if report.data.get("published_precision") == "day" else f"{at:%m-%d %H:%M}"
