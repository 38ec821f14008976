"""The portal's messages in English and Chinese.

Each area has a file `messages/<area>.toml` of lines `key = ["English", "中文"]`. A message takes `{fields}`, and
`one|several` is chosen by the field `count`.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")


@cache
def catalogue() -> dict[str, list[str]]:
    return {
        f"{path.stem}.{key}": texts
        for path in Path(__file__).parent.glob("**/messages/*.toml")
        for key, texts in tomllib.loads(path.read_text("utf-8")).items()
    }


def say(language: str, key: str, /, **fields: object) -> str:
    one, _, several = catalogue()[key][LANGUAGES.index(language)].partition("|")
    return (several if several and fields["count"] != 1 else one).format_map(fields)


def preferred_language(accept_language: str) -> str:
    """The first of a browser's languages that the portal supports."""
    found = re.search(rf"(?:^|,)\s*({'|'.join(LANGUAGES)})\b", accept_language.lower())
    return found[1] if found else LANGUAGES[0]


class RequestError(Exception):
    """A request that cannot be met, with the message that says why."""

    def __init__(self, status: int, key: str, /, **fields: object) -> None:
        super().__init__(status, key)
        self.status, self.key, self.fields = status, key, fields
