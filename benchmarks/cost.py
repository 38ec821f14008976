"""What a command costs: the CPU time of all its processes, the wall time, and the largest process's peak memory."""

import compileall
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click

_PACKAGES = ("gleanery", "pipelines", "sensors", "assets", "resources", "benchmarks")


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.cpu_s:8.2f} CPU-s {self.wall_s:8.2f} s {self.peak_mb:6.0f} MB"


def cost_of(module: str, *arguments: object) -> Cost:
    """Run `python -m MODULE ARGUMENTS`, start-up included."""
    _compile_sources()
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{module} {' '.join(map(str, arguments))} failed")
    return Cost(used.ru_utime + used.ru_stime, time.perf_counter() - began, used.ru_maxrss / 1024)


@cache
def _compile_sources() -> None:
    """As installing does. Scrapy's and Dagster's bytecode is there too."""
    for package in _PACKAGES:
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=2)


def cost_of_run(project: Path, *options: str) -> Cost:
    return cost_of("pipelines.cli", "run", "--project", project, *options)


def write_site(
    project: Path, name: str, starts: Mapping[str, str], settings: str = "", domain: str = "real_estate"
) -> None:
    """A site file with each city's start URL."""
    (project / "sites").mkdir(parents=True, exist_ok=True)
    cities = "".join(f"  {city}: ['{url}']\n" for city, url in starts.items())
    (project / "sites" / f"{name}.yaml").write_text(f"domain: {domain}\n{settings}cities:\n{cities}", "utf-8")


def report(name: str, cost: Cost, note: str = "") -> None:
    click.echo(f"{name:44} {cost}  {note}".rstrip())
