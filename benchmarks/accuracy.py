"""Score the product on every corpus: python -m benchmarks.accuracy [CORPUS...]"""

import json
import pkgutil
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import corpora
from benchmarks.bench import Bench

CORPORA = [module.name for module in pkgutil.iter_modules(corpora.__path__)]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(CORPORA))
@click.option("--shared", type=click.Path(exists=True, path_type=Path), default="../shared", show_default=True)
@click.option("--errors", is_flag=True, help="List the worst cases too.")
def main(names: tuple[str, ...], shared: Path, errors: bool) -> None:
    """Print one line of figures per corpus and setting. SHARED holds `corpora/` and `scoring/`."""
    for name in names or CORPORA:
        with TemporaryDirectory() as scratch:
            scores = import_module(f"{corpora.__name__}.{name}").score(Bench(shared.resolve(), Path(scratch), errors))
        for run, figures in scores.items():
            click.echo(f"{run}: {json.dumps(figures, ensure_ascii=False)}")


if __name__ == "__main__":
    main()
