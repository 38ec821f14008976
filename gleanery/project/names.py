"""Names of cities and sites. They become folders and partition keys, so they are checked before any use."""

import re
from typing import Annotated

from pydantic import AfterValidator

MAX_NAME_LENGTH = 60
_NAME = re.compile(r"\w(?:[\w .·()（）-]*[\w)）])?")


def check_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot be a name. Use up to {MAX_NAME_LENGTH} letters, Chinese characters and digits, "
            "with `-`, `_`, `.` or spaces between them."
        )
    return name


Name = Annotated[str, AfterValidator(check_name)]
