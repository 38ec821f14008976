"""Classifying real Chinese news, by the default method and by nearest neighbours alone."""

from benchmarks.bench import Bench, Scores


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("topics")
    command = ("classify", "--json", "--train", corpus / "train.jsonl", corpus / "input.jsonl")
    return {
        "topics": bench.score("topics", bench.gleanery(*command)),
        "topics_knn": bench.score("topics", bench.gleanery(*command, "--method", "knn")),
    }
