"""The published events of one site, for the watches that name them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from gleanery.alerts.watching.changes import RevisionWindow
from gleanery.project.folder import Project
from gleanery.warehouse.reading import connect
from gleanery.warehouse.tables import EVENT

SiteEvents = Mapping[tuple[str, datetime], Sequence[tuple[str, str | None]]]
"""For a site's record and a crawl's end, each event with the attribute that changed."""


def site_events(project: Project, window: RevisionWindow) -> SiteEvents:
    manifest, found = window.log.manifest, defaultdict(list)
    query = f"""
        select source_id, changed_at, event, attribute from {EVENT.name}
        where city = ? and site = ? and revision > ? order by all"""
    with connect(project) as connection:
        rows = connection.execute(query, [manifest.city, manifest.site, window.known]).fetchall()
    for source_id, changed_at, event, attribute in rows:
        found[source_id, changed_at].append((event, attribute))
    return found
