"""Cache versions computed from source code, so that a fix reaches stored results without anyone raising a number."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from gleanery.storage.hashing import digest, hex_hash

# Parsing the sources would take thirty times as long. A test holds this pattern to Python's own parser.
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*\)|.*)")
_NAME = re.compile(r"[\w.]+")


@cache
def code_stamp(module: str) -> str:
    """A hash of a module, of all that it imports from its top-level package, and of the data files beside them.

    Pass `__name__`. Imports inside functions count too, and nothing is imported to find them.
    """
    return digest(sorted(map(_file_hash, stamped_files(module))))


def stamped_files(module: str) -> set[Path]:
    """The files that `code_stamp` covers."""
    root = Path(next(iter(sys.modules[module.partition(".")[0]].__path__)))
    if (first := _source(root, module)) is None:
        raise ModuleNotFoundError(f"{module} has no source file under {root}")
    sources, waiting = {first}, [first]
    while waiting:
        new = _imported(root, waiting.pop()) - sources
        sources |= new
        waiting += new
    return sources | {path for folder in {source.parent for source in sources} for path in _data_files(folder)}


@cache
def _source(root: Path, module: str) -> Path | None:
    path = root.parent.joinpath(*module.split("."))
    return next((source for source in (path.with_suffix(".py"), path / "__init__.py") if source.is_file()), None)


@cache
def _imported(root: Path, source: Path) -> frozenset[Path]:
    modules = []
    for origin, names in _IMPORT.findall("\n" + source.read_text("utf-8")):
        if not origin:
            modules += [name for name in _NAME.findall(names) if name.partition(".")[0] == root.name]
        elif origin.partition(".")[0] == root.name and (found := _source(root, origin)):
            submodules = _NAME.findall(names) if found.stem == "__init__" else []
            modules += [origin, *(f"{origin}.{name}" for name in submodules)]
    return frozenset(filter(None, (_source(root, module) for module in modules)))


def _data_files(folder: Path) -> Iterator[Path]:
    """Word lists, SQL, scripts and weights in a package's folder and in its subfolders that are not packages."""
    for path in folder.iterdir():
        if path.suffix == ".py" or path.name.startswith((".", "__")):
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _data_files(path)


@cache
def _file_hash(path: Path) -> str:
    return hex_hash(path.read_bytes())
