"""Whole sites of every domain, each crawled from its start URL alone."""

import sys
from pathlib import Path

from benchmarks.bench import Bench, Scores


def score(bench: Bench) -> Scores:
    command = Path(sys.executable).with_name("gleanery")
    figures = bench.run_scorer("sites", bench.corpus("sites"), "--gleanery", command)
    return {**figures.pop("sites"), "sites": figures}
