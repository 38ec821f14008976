"""Fields learned from three labelled pages of each site."""

from collections import defaultdict

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("templates")
    pages = defaultdict(list)
    for case in read_lines(corpus / "gold.jsonl"):
        pages[case["site"]].append(corpus / case["file"])
    predictions = ""
    for site, files in pages.items():
        examples = corpus / "pages" / site / "examples.jsonl"
        predictions += bench.gleanery("extract", "fields", "--examples", examples, "--root", corpus, "--json", *files)
    return {"templates": bench.score("templates", predictions)}
