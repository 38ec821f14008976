"""The demo's project: the sample sites on loopback, and the files that a user would write for them."""

import csv
import io
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from gleanery import demo
from gleanery.demo.sample import Sample
from gleanery.demo.server import serving
from gleanery.errors import InputError
from gleanery.project.folder import site_paths
from gleanery.project.site import ALL_CITIES
from gleanery.project.yaml_file import yaml_text
from gleanery.storage.files import read_stored, write_stored, write_text

_HEADING = "# An invented site that `gleanery demo` serves. The demo writes this file anew each time.\n"


@contextmanager
def demo_project(root: Path) -> Iterator[None]:
    """Serve every sample for the length of the block, with its project in `root`."""
    packages = [module.name for module in pkgutil.iter_modules(demo.__path__) if module.ispkg]
    modules = [import_module(f"{demo.__name__}.{package}.samples") for package in packages]
    with sample_project(root, [sample for module in modules for sample in module.samples()]):
        for module in modules:
            for name, content in getattr(module, "project_files", dict)().items():
                if not (root / name).exists():  # the visitor may have edited it
                    write_text(root / name, content if isinstance(content, str) else csv_text(content))
        yield


@contextmanager
def sample_project(root: Path, samples: Sequence[Sample]) -> Iterator[None]:
    """Each sample gets the port that it had before, if that is free, so that a second run is a recrawl."""
    marker = root / ".demo.json"
    if site_paths(root) and not marker.exists():
        raise InputError(root, "holds a project of your own. Give the demo a new folder with --project.")
    ports: dict[str, int] = read_stored(marker) or {}
    sites: dict[str, dict[str, Any]] = {}
    with ExitStack() as servers:
        for sample in samples:
            key = f"{sample.city}/{sample.site}"
            try:
                address = servers.enter_context(serving(sample.app, ports.get(key, 0)))
            except OSError:
                address = servers.enter_context(serving(sample.app))
            ports[key] = int(address.rpartition(":")[2])
            site = sites.setdefault(sample.site, {"domain": sample.domain})
            if sample.city == ALL_CITIES:
                site["start"] = [address + sample.start_path]
            else:
                site.setdefault("cities", {})[sample.city] = [address + sample.start_path]
            site.update(sample.settings)
            for entity, rows in sample.gold.items():
                write_text(root / "gold" / key / f"{entity}.csv", csv_text(rows))
        write_stored(marker, ports)
        for name, site in sites.items():
            write_text(root / "sites" / f"{name}.yaml", _HEADING + yaml_text(site))
        yield


def csv_text(rows: Iterable[Mapping[str, object]]) -> str:
    """CSV that Excel opens as UTF-8."""
    rows, text = list(rows), io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return f"\ufeff{text.getvalue()}"
