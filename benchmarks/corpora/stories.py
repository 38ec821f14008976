"""Grouping real news. The Chinese set labels running stories, and the English sets single events."""

import json

from benchmarks.bench import Bench, Scores, read_lines

LEVELS = {"zh": "story", "ecb": "event", "basil": "event"}


def score(bench: Bench) -> Scores:
    articles = read_lines(bench.corpus("stories") / "input.jsonl")
    predictions = ""
    for name, level in LEVELS.items():
        path = bench.scratch / f"stories-{name}.jsonl"
        path.write_text("".join(f"{json.dumps(each)}\n" for each in articles if each["set"] == name), encoding="utf-8")
        predictions += bench.gleanery("stories", "--json", "--level", level, path)
    return {"stories": bench.score("stories", predictions)}
