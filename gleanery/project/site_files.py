"""Writing and editing site files. People's comments and order survive, and a mistaken edit is never saved."""

import io
import os
import re
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.decisions import load_decisions
from gleanery.project.domain_files import domain_names, load_domain
from gleanery.project.editing import current_text, save_edit, text_version
from gleanery.project.folder import parse_site, site_paths, with_checked_labels
from gleanery.project.names import MAX_NAME_LENGTH, check_name, checked_argument
from gleanery.project.site import ALL_CITIES, Site, check_url
from gleanery.project.site_words import check_words
from gleanery.project.yaml_file import parse_yaml, read_yaml, suggest

Edit = Callable[[MutableMapping[str, Any]], None]


def site_path(root: Path, name: str) -> Path:
    """The site's file, whether or not it exists yet."""
    checked_argument("site", check_name, name)
    folder = root / "sites"
    files = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 - a thousand Paths for each row are slow
    own = (file for file in files if file.startswith(name) and file[len(name) :].lower() in (".yaml", ".yml"))
    return folder / next(own, f"{name}.yaml")


def written_sites(root: Path) -> dict[str, Site]:
    domains = domain_names(root)
    return {path.stem: parse_site(read_yaml(path), domains) for path in site_paths(root)}


def site_name_for(root: Path, url: str, domain: str) -> str:
    return site_name_among(written_sites(root), url, domain)


def site_name_among(taken: Mapping[str, Site], url: str, domain: str) -> str:
    """The site that already reads this host for the domain, or else a free name made from the host."""
    parts = urlsplit(checked_argument("URL", check_url, url))
    host = parts.netloc.lower().removeprefix("www.")
    for site in taken.values():
        alike = (one for urls in site.start_urls.values() for one in urls if host in one.lower())
        hosts = {urlsplit(one).netloc.lower().removeprefix("www.") for one in alike}
        if site.domain == domain and host in hosts:
            return site.name
    stem = re.sub(r"[^\w.-]+", "-", host)[: MAX_NAME_LENGTH - 4].strip("-.") or "site"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken)


def planned_site(root: Path, name: str, url: str, domain: str, city: str | None = None) -> Site:
    """The site as `add_start_url` would leave it. Nothing is written."""
    return edited_site(root, name, adding_start_url(root, name, url, domain, city), is_dry=True)


def add_start_url(
    root: Path,
    name: str,
    url: str,
    domain: str,
    city: str | None = None,
    hosts: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> Path:
    """Write a new site's file, or add the URL and its city to the file that exists."""
    return edit_site(root, name, adding_start_url(root, name, url, domain, city, hosts, groups))


def set_settings(root: Path, name: str, settings: Mapping[str, object]) -> Path:
    """Set keys such as `paused` or `crawl.delay_s` in an existing site's file. None removes a key."""

    def edit(content: MutableMapping[str, Any]) -> None:
        for key, value in settings.items():
            *outer, last = key.split(".", 1)
            holder = content
            for part in outer:
                if not isinstance(holder.get(part), MutableMapping):
                    holder[part] = CommentedMap()
                holder = holder[part]
            written = next((one for one in holder if str(one) == last), last)  # YAML reads a city's code as a number
            if value is None:
                holder.pop(written, None)
            else:
                holder[written] = value

    if not site_path(root, name).exists():
        raise InputError(
            "site", Message("site_file.no_site", name=name, hint=suggest(name, [one.stem for one in site_paths(root)]))
        )
    return edit_site(root, name, edit)


def edit_site(root: Path, name: str, edit: Edit) -> Path:
    """Let `edit` change the file's content in place, check the result, and save it."""
    edited_site(root, name, edit)
    return site_path(root, name)


def edited_site(root: Path, name: str, edit: Edit, is_dry: bool = False) -> Site:
    """The site as `edit` leaves it, which is saved unless `is_dry`."""
    path, domains, yaml = site_path(root, name), domain_names(root), round_trip_yaml()
    before, content = current_text(path), CommentedMap()
    if path.exists():
        parse_site(parse_yaml(path, before), domains)
        content = yaml.load(before)
    edit(content)
    yaml.dump(content, text := io.StringIO())
    site = parse_site(parse_yaml(path, text.getvalue()), domains)
    if not is_dry:
        save_edit(path, text.getvalue(), text_version(before))
    return site


def save_site_text(root: Path, name: str, text: str, version: str) -> None:
    """Check a site file as loading the project would, and save it in place of the one that has `version`."""
    file = parse_yaml(site_path(root, name), text)
    site = parse_site(file, domain_names(root))
    domain = load_domain(site.domain, root, load_decisions(root))
    with_checked_labels(file, site, domain)
    check_words(file, site, domain)
    save_edit(file.path, text, version)


def change_city(content: Any, city: str, name: str | None) -> None:
    """An edit that renames a city in its place, or removes it if `name` is None. A file without it stays as it is."""
    if city == ALL_CITIES and not content.get("cities"):
        _move_start_to_cities(content)
    cities = content.get("cities") or CommentedMap()
    for place, key in enumerate(list(cities)):
        if str(key) == city:
            comments, urls = cities.ca.items.pop(key, None), cities.pop(key)
            if name:
                cities.insert(place, name, urls)
            if name and comments:
                cities.ca.items[name] = comments


def round_trip_yaml() -> YAML:
    """A loader and dumper that keeps comments, quotes and order."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def adding_start_url(
    root: Path,
    name: str,
    url: str,
    domain: str,
    city: str | None,
    hosts: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> Edit:
    url = checked_argument("URL", check_url, url)
    city = None if city is None else checked_argument("--city", check_name, city)
    if domain not in (known := domain_names(root)):
        raise InputError("--domain", Message("site_file.no_domain", name=domain, hint=suggest(domain, known)))

    def edit(content: MutableMapping[str, Any]) -> None:
        if content.setdefault("domain", domain) != domain:
            cause = Message("site_file.other_domain", domain=content["domain"])
            raise InputError(site_path(root, name), cause)
        if city is None and not content.get("cities"):
            _append(content, "start", url)
        else:
            if not content.get("cities"):
                _move_start_to_cities(content)
            wanted = city or ALL_CITIES
            _append(content["cities"], next((key for key in content["cities"] if str(key) == wanted), wanted), url)
        for host in hosts:
            _append(content, "hosts", host)
        for group in groups:
            _append(content, "groups", group)

    return edit


def _move_start_to_cities(content: Any) -> None:
    """Move `start` under `cities`. The URLs keep their partition (all/<site>), their place and their comments."""
    cities = CommentedMap()
    content.pop("cities", None)
    place = list(content).index("start") if "start" in content else len(content)
    comments = content.ca.items.pop("start", None)
    if urls := content.pop("start", None):
        cities[ALL_CITIES] = urls
        if comments:
            cities.ca.items[ALL_CITIES] = comments
    content.insert(place, "cities", cities)


def _append(holder: MutableMapping[str, Any], key: str, value: str) -> None:
    if not isinstance(present := holder.get(key), list):
        holder[key] = CommentedSeq([present] if present else [])
    if value not in holder[key]:
        holder[key].append(value)
