"""What the package asks for, and advises, is what has been run."""

import sqlite3
import tomllib
from pathlib import Path

import pytest

from gleanery.errors import GleaneryError
from gleanery.storage.sqlite_file import open_sqlite

ROOT = Path(__file__).parents[1]


def test_each_dependency_has_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [one for name in ("browser", "ocr", "cluster") for one in project["optional-dependencies"][name]]
    assert not [one for one in project["dependencies"] + extras if ">=" not in one]


def test_nothing_advises_installing_from_an_index():
    paths = [path for name in ("gleanery", "pipelines", "resources") for path in (ROOT / name).rglob("*.py")]
    assert not [path for path in [*paths, *ROOT.glob("docs/*.md")] if "gleanery[" in path.read_text("utf-8")]


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(GleaneryError, match=r"3\.35 or newer"), open_sqlite(None, [], ""):
        pass
