"""Saved pages with lists, details and grids, read with no selectors."""

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("tables")
    pages = [corpus / page["file"] for page in read_lines(corpus / "gold.jsonl")]
    predictions = bench.gleanery("extract", "tables", "--domain", "real_estate", "--json", *pages)
    return {"tables": bench.score("tables", predictions)}
