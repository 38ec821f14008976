"""Links from real offers to catalogues, with no labels and with a fifth of the answers."""

from benchmarks.bench import Bench, Scores


def score(bench: Bench) -> Scores:
    folders = sorted(path.parent for path in bench.corpus("matching").glob("*/gold.jsonl"))

    def links(is_trained: bool) -> str:
        return "".join(
            bench.gleanery(
                "match",
                "--json",
                folder / "catalog.csv",
                folder / "offers.csv",
                *(["--train", folder / "train.jsonl"] if is_trained else []),
            )
            for folder in folders
        )

    return {
        "matching, no labels": bench.score("matching", links(is_trained=False)),
        "matching, trained": bench.score("matching", links(is_trained=True)),
    }
