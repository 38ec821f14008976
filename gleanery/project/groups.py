"""Groups of sites, which search, watches and the site list can be narrowed to. `本地/区县` lies inside `本地`."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Annotated
from unicodedata import normalize

from pydantic import AfterValidator

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.yaml_file import Texts
from gleanery.text.normal import collapse

MAX_GROUP_LENGTH = 200  # the longest value of a parameter in the portal
_SEPARATOR = re.compile(r"[,，、;；\n]")


def typed_groups(texts: Iterable[str]) -> tuple[str, ...]:
    """The distinct groups in texts that may each list several, as in `财经、本地 / 区县`."""
    names = (name for text in texts for name in _SEPARATOR.split(normalize("NFC", text)))
    paths = ("/".join(filter(None, map(collapse, re.split("[/／]", name)))) for name in names)
    groups = tuple(dict.fromkeys(filter(None, paths)))
    if any(len(group) > MAX_GROUP_LENGTH for group in groups):
        raise ValueError(Message("site_lists.long_group", limit=MAX_GROUP_LENGTH))
    return groups


def checked_groups(texts: Iterable[str]) -> tuple[str, ...]:
    """The same for texts from an option, a form or a sheet."""
    try:
        return typed_groups(texts)
    except ValueError as error:
        raise InputError("group", str(error)) from None


def folder_group(folders: Iterable[str]) -> str:
    """One group for nested folders, the outermost first, whose titles may hold what would separate two groups."""
    return "/".join(_SEPARATOR.sub(" ", title) for title in folders)


def with_outer_groups(groups: Iterable[str]) -> set[str]:
    return {path for group in groups for path in accumulate(group.split("/"), "{}/{}".format)}


Groups = Annotated[Texts, AfterValidator(typed_groups)]
