"""Columns of shops' specification tables, mapped to attributes that other shops' columns describe."""

from benchmarks.bench import Bench, Scores


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("schemas")
    found = bench.gleanery("map-columns", "--json", "--known", corpus / "domains.jsonl", corpus / "columns.jsonl")
    return {"schemas": bench.score("schemas", found)}
