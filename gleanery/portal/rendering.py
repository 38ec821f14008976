"""The templates and static files of the portal and of its operator's pages."""

from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gleanery.messages import say, worded
from gleanery.portal import formats
from gleanery.portal.names import Names
from gleanery.storage.hashing import hex_hash

_PACKAGE = Path(__file__).parent


@cache
def static_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in _PACKAGE.glob("**/static/*")}


@cache
def static_path(name: str) -> str:
    """An address that changes with the file, so that browsers may keep it for ever."""
    return formats.path("static", name, v=hex_hash(static_files()[name], 8))


@cache
def environment(language: str) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(sorted(_PACKAGE.glob("**/templates"))),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else worded(value, language),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(
        zip=zip,
        language=language,
        t=partial(say, language),
        names=Names(language),
        path=formats.path,
        static=static_path,
    )
    templates.filters.update(
        worded=partial(worded, language=language),
        plain_name=Names(language).plain,
        number=formats.number,
        money=formats.money,
        percent=formats.percent,
        ago=partial(formats.ago, language=language),
    )
    templates.tests["web_address"] = formats.is_web_address
    return templates
