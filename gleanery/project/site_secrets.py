"""The secrets of a site file: those that are typed in it, and the variables that its addresses use."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, urljoin

from gleanery.project.site import Site
from gleanery.project.yaml_file import VARIABLE
from gleanery.storage.hashing import hex_hash
from gleanery.text.credentials import MASK, MIN_SECRET_LENGTH, credentials_in, is_credential

_STAND_IN = re.compile(rf"{re.escape(MASK)}[0-9a-f]{{6}}{re.escape(MASK)}")
_LOGIN_HEADER = re.compile(r".*(?:auth|cookie|session|key).*", re.I)


def address_variables(site: Site, start_urls: Iterable[str]) -> dict[str, list[str]]:
    """Each `${NAME}` of the start URLs and endpoints, with the addresses that it is meant for."""
    places: dict[str, list[str]] = {}
    for start in start_urls:
        for name in VARIABLE.findall(start):
            places.setdefault(name, []).append(start)
        for endpoint in site.endpoints.values():
            for name in endpoint.dollar_names:
                places.setdefault(name, []).append(urljoin(start, endpoint.url))
    return places


def address_credentials(site: Site) -> Iterator[str]:
    """The secrets that the start URLs and endpoints send, as far as they are typed or set in the environment."""
    urls = [url for urls in site.start_urls.values() for url in urls] + [one.url for one in site.endpoints.values()]
    for url in urls:
        yield from credentials_in(VARIABLE.sub(lambda match: quote(os.environ.get(match[1], "").strip()), url))
    for given in (site.form.fields, *(endpoint.sent_texts for endpoint in site.endpoints.values())):
        yield from (value for name, value in given.items() if "{" not in value and is_credential(name, value))


def typed_secrets(site: Site, text: str, salt: str) -> dict[str, str]:
    """The secrets in a site file's text, each under a stand-in that an editor can show instead."""
    crawl = site.crawl
    found = [*credentials_in(text), *address_credentials(site)]
    found += [value for name, value in crawl.headers.items() if _LOGIN_HEADER.match(name) or is_credential(name, value)]
    found += [
        value for name, value in crawl.cookies.items() if len(value) >= MIN_SECRET_LENGTH or is_credential(name, value)
    ]
    found.append((crawl.proxy or "").partition("://")[2].rpartition("@")[0].partition(":")[2])
    typed = (value for value in found if value and not VARIABLE.search(value))
    return {f"{MASK}{hex_hash(salt + value, 6, 'sha256')}{MASK}": value for value in typed}


def with_stand_ins(text: str, secrets: Mapping[str, str]) -> str:
    stand_ins = {value: stand_in for stand_in, value in secrets.items()}
    either = "|".join(map(re.escape, sorted(stand_ins, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{either})(?!\w)", lambda match: stand_ins[match[0]], text) if secrets else text


def with_secrets(text: str, secrets: Mapping[str, str]) -> str:
    """Undo `with_stand_ins`. Raises KeyError for a stand-in whose secret is no longer in the file."""
    return _STAND_IN.sub(lambda match: secrets[match[0]], text)
