"""A project folder, loaded and checked."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gleanery.errors import GleaneryError, InputError
from gleanery.messages import Message
from gleanery.project.decisions import Decision, load_decisions
from gleanery.project.domain import IGNORE, Domain
from gleanery.project.domain_files import domain_names, load_domain, no_such_domain
from gleanery.project.groups import with_outer_groups
from gleanery.project.id_seeds import former_site_names
from gleanery.project.names import OneOrMore, several
from gleanery.project.partition import Partition
from gleanery.project.site import Site
from gleanery.project.site_secrets import address_credentials
from gleanery.project.site_words import check_words, site_words, with_site_words
from gleanery.project.terms import attribute_named
from gleanery.project.yaml_file import YamlFile, read_yaml, suggest, yaml_paths
from gleanery.text.credentials import register_credentials

_MISNAMED = re.compile(r"\.ya?ml\.(?:txt|text|rtf|docx?)$", re.I)


@dataclass(frozen=True)
class Project:
    root: Path
    sites: Mapping[str, Site]
    domains: Mapping[str, Domain]
    """The domains that the sites use, with the project's extensions and decisions applied."""
    decisions: tuple[Decision, ...]

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def warehouse_path(self) -> Path:
        return self.data / "warehouse.duckdb"

    @property
    def timezone(self) -> str:
        """The zone in which times are shown: that of the sites if they share one, or else UTC."""
        zones = {site.timezone for site in self.sites.values()}
        return zones.pop() if len(zones) == 1 else "UTC"

    @cached_property
    def partitions(self) -> dict[str, Partition]:
        """Every partition, by its key `city/site`."""
        found = (
            Partition(city, site, self.data / "sites" / city / site.name)
            for site in self.sites.values()
            for city in site.start_urls
        )
        return {partition.key: partition for partition in sorted(found, key=lambda partition: partition.key)}

    def partition(self, key: str) -> Partition:
        """Dagster accepts any text as a key, so keys are looked up and never turned into paths."""
        if key not in self.partitions:
            raise GleaneryError(Message("site_file.no_partition", folder=self.root / "sites", key=key))
        return self.partitions[key]

    def select(self, city: OneOrMore = None, site: OneOrMore = None) -> list[Partition]:
        """The partitions of some cities, some sites, or all. A name that selects nothing is an error."""
        cities, sites = several(city), several(site)
        for name in sites:
            if name not in self.sites:
                raise InputError(
                    "--site", Message("site_file.no_site", name=name, hint=suggest(name, list(self.sites)))
                )
        chosen = [partition for partition in self.partitions.values() if not sites or partition.site.name in sites]
        known = sorted({partition.city for partition in chosen})
        for name in cities:
            if name not in known:
                raise InputError("--city", Message("site_file.no_city", name=name, hint=suggest(name, known)))
        for name in sites if cities else ():
            if self.sites[name].start_urls.keys().isdisjoint(cities):
                raise InputError("--site", f"`{name}` covers none of the cities that --city names.")
        return [partition for partition in chosen if not cities or partition.city in cities]

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The names of each group's sites, those of the groups inside it included."""
        found: dict[str, list[str]] = {}
        for site in self.sites.values():
            for group in with_outer_groups(site.groups):
                found.setdefault(group, []).append(site.name)
        return dict(sorted(found.items(), key=lambda item: item[0].split("/")))

    def sites_in(self, groups: Iterable[str]) -> tuple[str, ...]:
        """The names of the sites that are in any of the groups."""
        return several([name for group in groups for name in self.groups.get(group, ())])

    def no_such_group(self, name: str) -> str:
        hint = suggest(name, list(self.groups)) if self.groups else Message("site_lists.no_groups")
        return Message("site_lists.no_group", name=name, hint=hint)

    def renamed_sites(self) -> dict[str, str]:
        """Each name that a site had before and that none has now, with that site's name."""
        former = ((name, one.site.name) for one in self.partitions.values() for name in former_site_names(one.folder))
        return {name: today for name, today in former if name not in self.sites}

    def domain_of(self, partition: Partition) -> Domain:
        """The partition's domain, with its site's own status words."""
        return self._site_domains.get(partition.site.name) or self.domains[partition.site.domain]

    @cached_property
    def _site_domains(self) -> dict[str, Domain]:
        words = ((site, site_words(site, self.decisions)) for site in self.sites.values())
        return {site.name: with_site_words(self.domains[site.domain], own) for site, own in words if own}

    def gold_folder(self, partition: Partition) -> Path:
        return self.root / "gold" / partition.city / partition.site.name

    def misnamed_files(self) -> list[Path]:
        """YAML files to whose name an editor has added an extension, as Notepad does, so that nothing reads them."""
        folders = (self.root / name for name in (".", "sites", "domains", "categories"))
        return sorted(path for folder in folders for path in folder.glob("[!.~]*") if _MISNAMED.search(path.name))

    def stray_gold(self) -> list[Path]:
        """Sheets in folders under `gold/` that belong to no partition, and would silently measure nothing."""
        known = set(map(self.gold_folder, self.partitions.values()))
        sheets = (path for path in self.root.glob("gold/*/**/[!.~]*") if path.suffix.lower() in (".csv", ".xlsx"))
        return sorted(path for path in sheets if path.parent not in known)


def load_project(root: Path) -> Project:
    """Read a project's files. A folder without sites is an empty project."""
    root = root.resolve()
    if not root.is_dir():
        raise InputError(root, "there is no such folder. Start a project with `gleanery add URL --domain D`.")
    if "?" in str(root):
        raise InputError(root, "DuckDB cannot write a database under a path with `?` in it. Rename the folder.")
    known = domain_names(root)
    files = {name: read_yaml(path) for name, path in yaml_paths(root / "sites").items()}
    sites = {name: parse_site(file, known) for name, file in files.items()}
    decisions = load_decisions(root)
    domains = {name: load_domain(name, root, decisions) for name in sorted({site.domain for site in sites.values()})}
    for name, site in sites.items():
        sites[name] = with_checked_labels(files[name], site, domains[site.domain])
        check_words(files[name], site, domains[site.domain])
    return Project(root, sites, domains, decisions)


def site_paths(root: Path) -> list[Path]:
    return list(yaml_paths(root / "sites").values())


def parse_site(file: YamlFile, known_domains: list[str]) -> Site:
    if not isinstance(file.content, dict):
        raise file.error([], Message("site_file.not_a_mapping"))
    if "name" in file.content:
        raise file.error(["name"], Message("site_file.named_by_file"))
    given = {key: value for key, value in file.content.items() if value is not None or key not in Site.model_fields}
    site = file.validate(Site, {**given, "name": file.path.stem})
    if site.domain not in known_domains:
        raise file.error(["domain"], no_such_domain(site.domain, known_domains))
    register_credentials(address_credentials(site))
    return site


def with_checked_labels(file: YamlFile, site: Site, domain: Domain) -> Site:
    """The site, with an id in place of each attribute that its `labels` give by its Chinese name."""
    full = [f"{name}.{attribute}" for name, entity in domain.entities.items() for attribute in entity.attributes]
    short = [IGNORE, *dict.fromkeys(name.partition(".")[2] for name in full)]
    labels = dict(site.labels)
    for label, target in site.labels.items():
        if target in short or target in full:
            continue
        named = sorted({name for each in domain.entities.values() if (name := attribute_named(each, target))})
        if len(named) != 1:
            hint = suggest(target, named or (full if "." in target and full else short))
            raise file.error(
                ["labels", label], Message("site_file.no_attribute", domain=domain.name, target=target, hint=hint)
            )
        labels[label] = named[0]
    return site if labels == site.labels else site.model_copy(update={"labels": labels})
