"""The `stories` corpus as polling brings it: five articles at a time, in order of publication where that is known."""

import json

from benchmarks.bench import Bench, Scores, read_lines
from benchmarks.corpora.stories import LEVELS
from gleanery.stories.grouping import group_new
from gleanery.stories.intake import IncomingArticle, take_in
from gleanery.stories.store import open_store
from gleanery.text.dates import parse_datetime
from gleanery.text.normal import Unreadable

POLLED = 5


def score(bench: Bench) -> Scores:
    articles = read_lines(bench.corpus("stories") / "input.jsonl")
    predictions = ""
    for name, level in LEVELS.items():
        arrivals = [
            IncomingArticle(each["id"], each["title"], each["text"], _seconds(each.get("published") or ""), place)
            for place, each in enumerate(articles)
            if each["set"] == name
        ]
        arrivals.sort(key=lambda arrival: arrival.published_s or 0)
        with open_store(None) as store:
            for start in range(0, len(arrivals), POLLED):
                with store.changing():
                    take_in(store, arrivals[start : start + POLLED])
                    group_new(store)
            for article_id, group in store.execute(f"select id, {level} from article"):
                predictions += json.dumps({"id": article_id, "story": group}) + "\n"
    return {"polled_stories": bench.score("stories", predictions)}


def _seconds(published: str) -> float | None:
    return None if isinstance(at := parse_datetime(published, None), Unreadable) else at.timestamp()
