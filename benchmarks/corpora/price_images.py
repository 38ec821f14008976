"""Prices read from images, without the `ocr` extra."""

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("price_images")
    images = [corpus / case["file"] for case in read_lines(corpus / "gold.jsonl")]
    return {"price_images": bench.score("price_images", bench.gleanery("extract", "price", "--json", *images))}
