"""What the warehouse should hold now, as signatures that tell which of its parts are out of date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gleanery.errors import InputError
from gleanery.observations.log import ObservationLog, read_logs
from gleanery.observations.manifest import DamagedLog
from gleanery.observations.records import domain_named
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.storage.code_stamp import code_stamp
from gleanery.storage.hashing import digest
from gleanery.warehouse.fusion import Verdicts, merge_verdicts
from gleanery.warehouse.marts import project_marts
from gleanery.warehouse.models import STAGING, Model, list_models
from gleanery.warehouse.rendering import MartRenderer
from gleanery.warehouse.reports import quality_reports
from gleanery.warehouse.scopes import StagingScope, scope_of, scopes_of, seen_key
from gleanery.warehouse.tables import SHARED_TABLES, entity_tables


@dataclass(frozen=True)
class Mart:
    model: Model
    sql: str
    tests: dict[str, str]
    damaged_sources: Sequence[Path] = ()
    city_tables: Sequence[str] = ()
    """The tables that it reads and that are updated city by city."""


@dataclass(frozen=True)
class BuildPlan:
    domains: dict[str, Domain]
    scopes: list[StagingScope]
    marts: list[Mart]
    verdicts: Verdicts
    layout: str
    """Changes when no row can be kept."""
    signatures: dict[str, str]
    """Of each partition (`domain/city/site`) and its `seen_key`, each fused city (`domain/city/`) and each mart."""
    table_versions: dict[str, str]
    """For each table, in build order: changes when its rows may."""
    unknown_domains: list[str]
    """They have observations, but neither a site nor a domain file any more."""
    damaged: list[DamagedLog]
    damaged_sources: list[Path]
    """Files that the marts had to do without."""

    @property
    def version(self) -> str:
        return digest(self.layout, sorted(self.signatures.items()))

    def sparing_damaged(self, have: Mapping[str, str]) -> "BuildPlan":
        """The plan, keeping the published rows of a partition with a damaged log until a site fused with it changes."""
        signatures = dict(self.signatures)
        for log in self.damaged:
            if log.domain in self.domains:
                scope = scope_of(self.domains[log.domain], log.city, log.site).key
                others = [f"{one.domain}/{other.key}" for one in self.scopes if one.key == scope for other in one.logs]
                own = f"{log.domain}/{log.city}/{log.site}"
                if own in have and all(have.get(key) == self.signatures[key] for key in others):
                    signatures |= {scope: have[scope], own: have[own]}
        return replace(self, signatures=signatures)


def make_plan(project: Project) -> BuildPlan:
    logs, damaged = read_logs(project)
    domains, unknown = {}, []
    for name in sorted({*project.domains, *(log.manifest.domain for log in logs)}):
        try:
            domains[name] = domain_named(project, name)
        except InputError:
            unknown.append(name)
    verdicts = merge_verdicts(project.decisions)
    scopes = [scope for domain in domains.values() for scope in scopes_of(domain, logs)]
    signatures = {key: value for scope in scopes for key, value in scope.signatures(verdicts).items()}
    staged = (log for scope in scopes for log in scope.logs)
    signatures |= {seen_key(log): digest(log.manifest.seen_at, log.manifest.unseen) for log in staged}
    marts, versions = _plan_marts(project, domains, logs, signatures)
    left_out = sorted({path for mart in marts for path in mart.damaged_sources})
    staging = [model.template for model in list_models() if model.schema == STAGING]
    code = code_stamp(f"{__package__}.build")
    kinds = [(mart.model.name, mart.model.is_view) for mart in marts]
    layout = digest(code, staging, SHARED_TABLES, kinds, *map(_shape, domains.values()))
    return BuildPlan(domains, scopes, marts, verdicts, layout, signatures, versions, unknown, damaged, left_out)


def _shape(domain: Domain) -> object:
    """The parts of a domain file that staging reads. A new label, the commonest edit, is not among them."""
    entities = [
        (entity.key, entity.references, [(each.optional_endings, each.place) for each in entity.attributes.values()])
        for entity in domain.entities.values()
    ]
    events = [[(name, rule.model_dump()) for name, rule in one.events.items()] for one in domain.entities.values()]
    return domain.reader, entities, events, list(entity_tables(domain))


def _plan_marts(
    project: Project, domains: dict[str, Domain], logs: Sequence[ObservationLog], signatures: dict[str, str]
) -> tuple[list[Mart], dict[str, str]]:
    """The marts to have, and every table's version. Each mart's signature is added to `signatures`."""
    inputs = dict.fromkeys((table.name for table in SHARED_TABLES), digest(signatures))
    for name, domain in domains.items():
        own = digest([item for item in signatures.items() if item[0].startswith((f"{name}/", f"seen {name} "))])
        inputs |= dict.fromkeys((table.name for table in entity_tables(domain)), own)
    city_bases = dict.fromkeys(inputs, "")  # of tables updated city by city: changes when every city's rows may
    reports = quality_reports(project, logs)
    marts = []
    for model in project_marts(project.root, domains.values()):
        renderer = MartRenderer(model.schema, project.data, logs, reports, domains)
        try:
            sql = renderer.render(model.template, model.path)
            tables, files = [*model.refs, *renderer.tables], list(map(_stamp, renderer.files))
            tests = {test.name: renderer.render(test.template, test.path) for test in model.tests}
        except InputError as mistake:
            model, sql, tables, files, tests = replace(model, error=str(mistake)), "", [], [], {}
        read = [inputs.get(table) for table in tables]
        basis = digest(sql, tests, model.error, [city_bases.get(table, inputs.get(table)) for table in tables], files)
        if model.is_by_city:
            city_bases[model.name] = basis
            signatures[model.name] = f"{basis}.{digest(read)}"
        else:
            signatures[model.name] = digest(sql, tests, model.error, [] if model.is_view else read, files)
        inputs[model.name] = digest(signatures[model.name], read)
        marts.append(Mart(model, sql, tests, renderer.damaged, sorted(city_bases.keys() & tables)))
    return marts, inputs


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
