"""Running the product and a corpus's scorer, as a user would."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Scores = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Bench:
    shared: Path
    """The folder that holds `corpora/` and `scoring/`."""
    scratch: Path
    shows_errors: bool = False

    def corpus(self, name: str) -> Path:
        return self.shared / "corpora" / name

    def gleanery(self, *arguments: object) -> str:
        """The command's standard output. Exit 1 means that some inputs were unreadable, which the score shows."""
        command = [sys.executable, "-m", "pipelines.cli", *map(str, arguments)]
        done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
        if done.returncode > 1:
            done.check_returncode()
        return done.stdout

    def run_scorer(self, scorer: str, *arguments: object) -> dict[str, Any]:
        command = [sys.executable, self.shared / "scoring" / f"{scorer}.py", *arguments]
        command += ["--errors"] * self.shows_errors
        printed = subprocess.check_output(list(map(str, command)), encoding="utf-8")
        errors, _, last = printed.strip().rpartition("\n")
        if self.shows_errors:
            print(errors)
        figures: dict[str, Any] = json.loads(last)
        return figures

    def score(self, corpus: str, predictions: str) -> dict[str, Any]:
        """Score JSON Lines with the scorer of the corpus's name."""
        path = self.scratch / f"{corpus}.jsonl"
        path.write_text(predictions, encoding="utf-8")
        return self.run_scorer(corpus, self.corpus(corpus), path)


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]
