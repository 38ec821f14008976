"""Price, stock and SKU on real product pages."""

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("offers")
    pages = [corpus / case["file"] for case in read_lines(corpus / "gold.jsonl")]
    return {"offers": bench.score("offers", bench.gleanery("extract", "offer", "--json", *pages))}
