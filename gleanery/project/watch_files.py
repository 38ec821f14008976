"""Loading `watches.yaml`, and editing it without touching the lines that people wrote."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from filelock import FileLock
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.editing import EditConflict, current_text, save_edit, text_version
from gleanery.project.folder import Project
from gleanery.project.watch_conditions import bind
from gleanery.project.watches import Watch, Watches
from gleanery.project.yaml_file import SettingError, YamlFile, parse_yaml, suggest, yaml_text
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.text.query_syntax import parse_syntax

_NOT_EDITABLE = Message("watch_file.not_editable")


@dataclass(frozen=True)
class LiveWatches:
    watches: Watches
    mistake: InputError | None = None
    """What is wrong with the file as it stands; `watches` then holds the last good ones."""


def watches_path(root: Path) -> Path:
    usual, short = root / "watches.yaml", root / "watches.yml"
    return short if short.exists() and not usual.exists() else usual


def load_watches(project: Project) -> Watches:
    """A project without the file has no watches and no channels."""
    path = watches_path(project.root)
    return _checked(project, path, current_text(path))


def live_watches(project: Project) -> LiveWatches:
    path, kept = watches_path(project.root), project.data / "last_good_watches.json"
    last_good = read_derived(kept) or ""
    try:
        watches = _checked(project, path, text := current_text(path))
    except InputError as mistake:
        return LiveWatches(_parsed(path, last_good)[1], mistake)
    if text != last_good:
        write_stored(kept, text)
        kept.chmod(0o600)  # someone may have typed a password in place of a variable
    return LiveWatches(watches)


def add_watch(project: Project, name: str, watch: Watch | Mapping[str, Any]) -> None:
    """Add a watch after the others. A mapping holds what the file would. A mistake leaves the file as it was."""
    settings = watch.model_dump(mode="json", exclude_defaults=True) if isinstance(watch, Watch) else dict(watch)

    def added(file: YamlFile, old: Watches, lines: list[str]) -> set[str]:
        if name in old.watches:
            raise file.error(["watches", name], Message("watch_file.taken", name=name))
        if ("watches",) not in file.lines:
            lines.append("watches:\n")
        start = file.lines.get(("watches",), len(lines)) - 1
        lines[start] = re.sub(r":\s*(?:\{\s*\}|null|~)", ":", lines[start], count=1)
        first = next(iter(old.watches), None)
        margin = _margin(lines[file.lines["watches", first] - 1]) if first else _margin(lines[start]) + 2
        lines.insert(_block_end(lines, start), indent(yaml_text({name: settings}, has_inline_lists=True), " " * margin))
        return {*old.watches, name}

    _edit(project, added)


def remove_watch(project: Project, name: str) -> None:
    """Remove a watch's own lines. Comments before and after them stay."""

    def removed(file: YamlFile, old: Watches, lines: list[str]) -> set[str]:
        if name not in old.watches:
            raise file.error(["watches"], Message("watch_file.unknown", name=name))
        del lines[_span(file, lines, name)]
        return old.watches.keys() - {name}

    _edit(project, removed)


def watch_text(project: Project, name: str) -> str:
    """A watch's own lines, comments included, or nothing if there is no such watch. They hold no channel's address."""
    path = watches_path(project.root)
    file, watches = _parsed(path, text := current_text(path))
    if name not in watches.watches:
        return ""
    _check_editable(file, watches)
    return _own_text(file, _lines(text), name)


def save_watch_text(project: Project, name: str, text: str, version: str) -> None:
    """Put `text`, which may rename the watch, in place of the lines that have `version`."""

    def replaced(file: YamlFile, old: Watches, lines: list[str]) -> set[str]:
        if name not in old.watches or text_version(_own_text(file, lines, name)) != version:
            raise EditConflict(file.path)
        typed = parse_yaml(Path(name), text).content
        if not isinstance(typed, dict) or len(typed) != 1:
            raise InputError(name, Message("watch_file.one_watch"))
        span = _span(file, lines, name)
        lines[span] = _lines(indent(text, " " * _margin(lines[span.start])))
        return old.watches.keys() - {name} | typed.keys()

    _edit(project, replaced)


def set_channel_language(project: Project, name: str, language: str) -> None:
    """Rewrite one channel's lines with this language. Its quotes and comments stay."""
    path = watches_path(project.root)
    project.data.mkdir(exist_ok=True)
    with FileLock(project.data / "watches.lock"):
        file, old = _parsed(path, text := current_text(path))
        start = file.lines.get(("channels", name), 0) - 1
        refusal = file.error(["channels"], Message("watch_file.channel_not_editable", name=name, language=language))
        if start < 0 or start + 1 == file.lines[("channels",)]:
            raise refusal
        lines, yaml, written = _lines(text), YAML(), StringIO()
        yaml.preserve_quotes, yaml.width = True, 10_000
        span = slice(start, _block_end(lines, start))
        try:
            own = yaml.load(dedent("".join(lines[span])))
        except YAMLError:  # it refers to an anchor elsewhere, or shares its braces with other channels
            raise refusal from None
        key = next(iter(own))
        if isinstance(own[key], str):
            own[key] = {"url": own[key]}
        own[key]["language"] = language
        yaml.dump(own, written)
        lines[span] = [indent(written.getvalue(), " " * _margin(lines[start]))]
        wanted = old.channels | {name: old.channels[name].model_copy(update={"language": language})}
        if _parsed(path, edited := "".join(lines))[1].channels != wanted:
            raise refusal
        save_edit(path, edited, text_version(text))


def _edit(project: Project, change: Callable[[YamlFile, Watches, list[str]], set[str]]) -> None:
    """`change` alters the lines, and returns the names of the watches that they should then hold."""
    path = watches_path(project.root)
    project.data.mkdir(exist_ok=True)
    with FileLock(project.data / "watches.lock"):
        file, old = _parsed(path, text := current_text(path))
        _check_editable(file, old)
        version = text_version(text)
        names = change(file, old, lines := _lines(text))
        new_file, new = _parsed(path, text := "".join(lines))
        if new.watches.keys() != names or new.channels != old.channels:
            raise file.error(["watches"], _NOT_EDITABLE)
        for name, watch in new.watches.items():
            if watch != old.watches.get(name):
                _check_watch(project, new_file, name, watch)
        save_edit(path, text, version)


def _check_editable(file: YamlFile, watches: Watches) -> None:
    if any(file.lines[("watches",)] == file.lines.get(("watches", name)) for name in watches.watches):
        raise file.error(["watches"], _NOT_EDITABLE)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _span(file: YamlFile, lines: list[str], name: str) -> slice:
    start = file.lines.get(("watches", name), 1) - 1
    return slice(start, _block_end(lines, start))


def _own_text(file: YamlFile, lines: list[str], name: str) -> str:
    own = lines[_span(file, lines, name)]
    return "".join(line[min(_margin(line), _margin(own[0])) :] for line in own)


@lru_cache(maxsize=4)
def _parsed(path: Path, text: str) -> tuple[YamlFile, Watches]:
    try:
        return _validated(parse_yaml(path, text))
    except InputError as error:  # it may quote a misplaced address, password and all
        raise InputError(path, _without_addresses(error.cause), error.line) from None


def _without_addresses(text: str) -> str:
    if isinstance(text, Message):
        return text.with_texts(_without_addresses)
    return re.sub(r"(?<=://)(?!\.\.\.)[^\s`']+", "...", text)


def _validated(file: YamlFile) -> tuple[YamlFile, Watches]:
    if not isinstance(file.content, dict):
        raise file.error([], Message("watch_file.not_a_mapping"))
    if isinstance(file.content.get("watches"), list):
        raise file.error(["watches"], Message("watch_file.not_a_list"))
    given = {key: value for key, value in file.content.items() if value is not None or key not in Watches.model_fields}
    return file, file.validate(Watches, given)


def _checked(project: Project, path: Path, text: str) -> Watches:
    file, watches = _parsed(path, text)
    for name, watch in watches.watches.items():
        _check_watch(project, file, name, watch)
    for name, report in watches.reports.items():
        for key, noun, given, known in (
            ("cities", "city", report.cities, {partition.city for partition in project.partitions.values()}),
            ("domains", "domain", report.domains, set(project.domains)),
        ):
            if unknown := next((each for each in given if each not in known), None):
                hint = suggest(unknown, sorted(known))
                raise file.error(["reports", name, key], Message(f"site_file.no_{noun}", name=unknown, hint=hint))
    return watches


def _check_watch(project: Project, file: YamlFile, name: str, watch: Watch) -> None:
    cities = {partition.city for partition in project.partitions.values()} if watch.cities else set()
    for key, noun, given, known in (
        ("sites", "site", watch.sites, project.sites),
        ("cities", "city", watch.cities, cities),
    ):
        if unknown := next((each for each in given if each not in known), None):
            raise file.error(
                ["watches", name, key],
                Message(f"site_file.no_{noun}", name=unknown, hint=suggest(unknown, list(known))),
            )
    if unknown := next((each for each in watch.groups if each not in project.groups), None):
        raise file.error(["watches", name, "groups"], project.no_such_group(unknown))
    if wanted := watch.news or watch.price:
        for query in map(parse_syntax, (*wanted.keywords, *wanted.without)):
            for site in (*query.sites, *query.without_sites):
                if watch.price:
                    raise file.error(["watches", name, "price"], Message("watch_file.site_in_keyword"))
                if site not in project.sites:
                    hint = suggest(site, list(project.sites))
                    raise file.error(["watches", name, "news"], Message("site_file.no_site", name=site, hint=hint))
    if watch.record:
        try:
            bind(project, watch.record)
        except SettingError as error:
            raise file.error(
                ["watches", name, "record", *error.place],
                Message("settings.in_setting", name=error.place[-1], cause=str(error)),
            ) from None


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _block_end(lines: list[str], start: int) -> int:
    """The index after the last line of settings that is indented below the line at `start`."""
    end = start + 1
    for index in range(end, len(lines)):
        if lines[index].strip() and not lines[index].lstrip().startswith("#"):
            if _margin(lines[index]) <= _margin(lines[start]):
                break
            end = index + 1
    return end
