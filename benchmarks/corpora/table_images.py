"""Tables in pictures, read with the `ocr` extra."""

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("table_images")
    pictures = [corpus / case["file"] for case in read_lines(corpus / "gold.jsonl")]
    return {"table_images": bench.score("table_images", bench.gleanery("extract", "tables", "--json", *pictures))}
