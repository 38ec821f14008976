"""The `stories` step: each new article gets its topics, its earliest copy, an event and a story."""

from collections.abc import Iterator
from pathlib import Path

from gleanery.observations.records import Changes, SourceRecord, changes_since
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.live import stamp
from gleanery.stories.export import export_changes
from gleanery.stories.store import StoryStore, open_store, store_path
from gleanery.stories.topics.report import learned_in, topic_checks
from gleanery.stories.topics.sections import SectionWords

TRAINING_FILES = ("topics.jsonl", "topics.csv", "topics.xlsx")
SAMPLE_STORIES = 10


def group_stories(project: Project) -> Outcome:
    """Reads only the articles that changed since the last call. All of its changes are one transaction."""
    files = [path for name in TRAINING_FILES if (path := project.root / name).is_file()]
    files_stamp = stamp(files) if files else ""
    words = SectionWords.of(project.domains.get("news"))
    path = store_path(project.data)
    with open_store(path) as store:
        known = store.setting("observations", {})
        changes = changes_since(project, "news", "article", known)
        has_new_words = not files and store.setting("section_words", repr(words)) != repr(words)
        if changes.version != known or files_stamp != learned_in(store).stamp or has_new_words:
            with store.changing():
                _update(store, changes, files, files_stamp, words)
                store.remember("summary", _summary(store))
        export_changes(store, path.parent)
        figures, sample = store.setting("summary", ({}, []))
        if not learned_in(store).topics:
            figures["note"] = "No topics yet: they need topics.csv, or two sections with five articles each."
        return Outcome(f"{store.setting('epoch')}.{store.revision}", figures, sample, topic_checks(learned_in(store)))


def _update(store: StoryStore, changes: Changes, files: list[Path], files_stamp: str, words: SectionWords) -> None:
    # NumPy and SciPy are loaded only when there is work.
    from gleanery.stories.grouping import group_new
    from gleanery.stories.intake import IncomingArticle, take_in, withdraw
    from gleanery.stories.topics.retraining import classify_waiting, learn

    def arrivals(records: Iterator[SourceRecord]) -> Iterator[IncomingArticle]:
        for record in records:
            if record.is_gone:
                withdraw(store, "id", record.id)
            else:
                yield IncomingArticle.of(record)

    for key in changes.restarted:
        withdraw(store, "site_key", key)
    take_in(store, arrivals(changes.records))
    group_new(store)
    learn(store, files, files_stamp, words)
    classify_waiting(store, words)
    store.remember("observations", changes.version)


def _summary(store: StoryStore) -> tuple[dict[str, int], list[dict[str, object]]]:
    counts = {
        "articles": "select ifnull(max(number), 0) - (select count(*) from article where is_gone) from article",
        "reprints": "select count(*) from article where original <> id and not is_gone",
        "events": "select count(distinct event) from article indexed by article_event where number = family",
        "stories": "select ifnull(max(number), 0) from cluster where level = 'story'",
    }
    largest = """
        select cluster.number, size, label, title
        from cluster indexed by cluster_revision join article on article.number = headline
        where level = 'story' and cluster.revision = (select max(revision) from cluster) order by size desc limit ?"""
    rows = store.execute(largest, [SAMPLE_STORIES])
    sample = [dict(zip(("story", "articles", "label", "headline"), row, strict=True)) for row in rows]
    return {name: store.execute(query).fetchone()[0] for name, query in counts.items()}, sample
