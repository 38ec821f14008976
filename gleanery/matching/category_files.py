"""Writing `categories/<name>.yaml`. A mistaken file is never saved."""

from collections.abc import Mapping
from pathlib import Path

from gleanery.errors import InputError
from gleanery.matching.vocabulary import Category
from gleanery.messages import Message
from gleanery.project.editing import save_edit, text_version
from gleanery.project.names import check_name, checked_argument
from gleanery.project.yaml_file import parse_yaml, yaml_paths, yaml_text


def category_paths(root: Path) -> dict[str, Path]:
    return yaml_paths(root / "categories")


def add_category(root: Path, name: str, words: Mapping[str, object]) -> Path:
    """`words` holds what the file would; empty entries are left out."""
    path = root / "categories" / f"{checked_argument('category', check_name, name)}.yaml"
    if name in category_paths(root):
        raise InputError("category", Message("catalog_file.category_exists", name=name))
    text = "".join(yaml_text({key: given}, has_inline_lists=True) for key, given in words.items() if given)
    save_category_text(path, text, text_version(""))
    return path


def save_category_text(path: Path, text: str, version: str) -> None:
    parse_yaml(path, text).validate(Category)
    save_edit(path, text, version)
