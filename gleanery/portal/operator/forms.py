"""Helpers for the operator's forms. A refused form comes back as it was typed, with the reason."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from gleanery.errors import GleaneryError, InputError
from gleanery.matching.catalog_files import catalog_summary
from gleanery.matching.labels import product_ids
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.partition import Partition

MAX_FILE_LETTERS = 100_000
MAX_LIST_LETTERS = 5_000
MAX_URL_LETTERS = 2_000


def partition_of(view: View) -> Partition:
    key = f"{view.part('city')}/{view.part('site')}"
    if key not in view.project.partitions:
        raise RequestError(404, "sites.unknown", key=key)
    return view.project.partitions[key]


def required_choice(view: View, name: str, choices: Collection[str]) -> str:
    return view.form.choice(name, choices) or view.form.text(name, is_required=True)


def reason(view: View, error: GleaneryError) -> str:
    """The error without the server's folders or the command line's option names."""
    if not isinstance(error, InputError):
        return str(error)
    if not isinstance(error.source, Path):
        return error.cause
    return str(InputError(error.source.name, error.cause, error.line))


def listed(text: str) -> list[str]:
    """Split a text at commas and line ends. Quotes hold a phrase together."""
    parts = re.findall(r'(?:["“][^"”]*["”]|[^,，、\n])+', text)
    return [part.strip() for part in parts if part.strip()]


def check_products(view: View, ids: Iterable[str]) -> None:
    """Refuse unknown product ids, which would be saved and then never match anything."""
    known = catalog_summary(view.project.root).ids
    if known and (unknown := [one for cell in ids for one in product_ids(cell, known) if one not in known]):
        raise InputError("product", view.t("catalog.no_product", id=unknown[0]))
