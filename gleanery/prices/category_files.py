"""Writing `categories/<name>.yaml`. A mistaken file is never saved."""

import io
from collections.abc import Mapping
from pathlib import Path

from ruamel.yaml import YAML

from gleanery.errors import InputError
from gleanery.prices.matching.vocabulary import Category
from gleanery.project.editing import save_edit, text_version
from gleanery.project.names import check_name
from gleanery.project.yaml_file import parse_yaml, yaml_paths


def category_paths(root: Path) -> dict[str, Path]:
    return yaml_paths(root / "categories")


def add_category(root: Path, name: str, words: Mapping[str, object]) -> Path:
    """`words` holds what the file would; empty entries are left out."""
    try:
        path = root / "categories" / f"{check_name(name)}.yaml"
    except ValueError as error:
        raise InputError("category", str(error)) from None
    if name in category_paths(root):
        raise InputError("category", f"there is already a category `{name}`. Edit it, or choose another name.")
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style = None
    for key, given in words.items():
        if given:
            yaml.dump({key: given}, text)
    save_category_text(path, text.getvalue(), text_version(""))
    return path


def save_category_text(path: Path, text: str, version: str) -> None:
    parse_yaml(path, text).validate(Category)
    save_edit(path, text, version)
