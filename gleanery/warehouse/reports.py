"""What the pipeline knows about itself, as rows for the `quality` models."""

from collections.abc import Mapping, Sequence

from gleanery.messages import sentences, to_column
from gleanery.observations.log import ObservationLog
from gleanery.project.folder import Project
from gleanery.quality.accuracy_store import ACCURACY_FILE
from gleanery.storage.derived import read_derived
from gleanery.text.credentials import masked


def quality_reports(project: Project, logs: Sequence[ObservationLog]) -> dict[str, list[Mapping[str, object]]]:
    reports: dict[str, list[Mapping[str, object]]] = {"partitions": [], "crawls": [], "checks": [], "accuracy": []}
    for log in logs:
        manifest = log.manifest
        place = {"city": manifest.city, "site": manifest.site}
        reports["partitions"].append(vars(manifest) | {"is_removed": log.key not in project.partitions})
        reasons = to_column(masked(sentences(manifest.attempt.get("reasons", ()))))
        crawl = {"published_crawl_at": manifest.seen_at, "reasons": reasons or None}
        reports["crawls"].append(place | manifest.attempt | crawl)
        for check in manifest.attempt.get("checks", ()):
            reports["checks"].append(place | check | {"description": to_column(masked(check["description"]))})
        reports["accuracy"] += [place | row for row in read_derived(log.partition_folder / ACCURACY_FILE) or ()]
    return reports
