"""How long the small commands take, start-up included: python -m benchmarks.startup"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bureau.model import Bureau
from benchmarks.bureau.pages import page_at
from benchmarks.cost import cost_of, report

REPEATS = 5


def main() -> None:
    """Print each command's median cost. The page is a project's, of Dongguan's weight."""
    with TemporaryDirectory() as scratch:
        page = Path(scratch) / "project.html"
        page.write_text(page_at(Bureau(projects=1500), "project.aspx?id=15") or "", encoding="utf-8")
        commands: dict[str, list[object]] = {
            "gleanery --help": ["--help"],
            "gleanery extract tables": ["extract", "tables", page],
            "gleanery extract tables --domain real_estate": ["extract", "tables", "--domain", "real_estate", page],
        }
        for name, arguments in commands.items():
            report(name, sorted(cost_of("pipelines.cli", *arguments) for _ in range(REPEATS))[REPEATS // 2])


if __name__ == "__main__":
    main()
