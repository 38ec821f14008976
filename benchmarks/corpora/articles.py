"""Body, title, date and kind of real news, index and forum pages."""

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("articles")
    pages = [corpus / case["file"] for case in read_lines(corpus / "gold.jsonl")]
    return {"articles": bench.score("articles", bench.gleanery("extract", "article", "--json", *pages))}
