"""Finding what a reader of Chinese should never meet: an English sentence, or a terminal command."""

import re

from lxml import html

_COMMAND = re.compile(r"gleanery [a-z]+|(?<![\w-])--[a-z]{3,}|pip install")
_VERBATIM = re.compile(r"https?://[!-~]+|`[^`]*`|“[^”]*”")
_THREE_WORDS = re.compile(r"(?<![A-Za-z_])[A-Za-z][a-z']*(?:,? [a-z][a-z']*){2,}")


def english_in(text):
    """The commands in a text, and its runs of English words outside addresses, code and quotations."""
    return _COMMAND.findall(text) + _THREE_WORDS.findall(_VERBATIM.sub("¤", text))


def english_on(markup):
    """The same for a page, whose files and code may be English but may hold no command."""
    page = html.fromstring(markup)
    code = "ancestor::code or ancestor::pre or ancestor::textarea"
    prose = page.xpath(f"//text()[not({code} or parent::script or parent::style)] | //@placeholder | //@title")
    commands = _COMMAND.findall("\n".join(page.xpath("//code//text() | //pre//text()")))
    return commands + [found for text in prose for found in english_in(text)]
