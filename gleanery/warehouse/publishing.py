"""Publishing: the warehouse is copied, updated and renamed, so a reader never waits or sees half an update."""

import os
import shutil
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from gleanery.errors import GleaneryError
from gleanery.messages import Message, sentences, technical
from gleanery.outcome import Check, Outcome
from gleanery.project.folder import Project
from gleanery.project.proposals import are_proposals_saved, save_proposals
from gleanery.storage.checksums import matches_checksum, save_checksum
from gleanery.warehouse.models import MODELS_CHECK
from gleanery.warehouse.plan import BuildPlan, make_plan
from gleanery.warehouse.receipt import Receipt, load_receipt, save_receipt

if TYPE_CHECKING:
    from gleanery.warehouse.build import BuildResult

# Updates leave deleted rows in the file. Rewriting one of five equal cities adds about a fifth.
MAX_GROWTH = 1.25


def publish_warehouse(project: Project, compacts: bool = False, marts_to_rebuild: Collection[str] = ()) -> Outcome:
    """Update what changed, and the marts named. With `compacts`, a file that updates have swollen is made anew."""
    project.data.mkdir(parents=True, exist_ok=True)
    with FileLock(project.data / "warehouse.lock"):
        plan = make_plan(project)
        receipt = _valid_receipt(project, plan)
        if receipt and compacts and not plan.damaged and receipt.stamp[0] > receipt.rebuilt_bytes * MAX_GROWTH:
            receipt = None
        if receipt:
            lost = [scope.key for scope in plan.scopes if not are_proposals_saved(project, f"fusion/{scope.key}")]
            outdated = {*marts_to_rebuild, *lost}
            receipt.signatures = {key: one for key, one in receipt.signatures.items() if key not in outdated}
        if receipt and receipt.signatures == plan.sparing_damaged(receipt.signatures).signatures:
            return _outcome(plan, receipt, "unchanged", 0)
        scratch = project.data / "warehouse.staging"
        try:
            return _replace(project, plan, receipt, scratch / project.warehouse_path.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _replace(project: Project, planned: BuildPlan, receipt: Receipt | None, draft: Path) -> Outcome:
    import duckdb

    target, plan = project.warehouse_path, planned.sparing_damaged(receipt.signatures if receipt else {})
    try:
        built = _draft(target, plan, receipt, draft)
    except (duckdb.Error, OSError) as error:
        if receipt:  # the file may be damaged, and all that it holds can be made again
            return _replace(project, planned, None, draft)
        raise GleaneryError(Message("warehouse.not_built", cause=technical(str(error)))) from error
    draft.chmod(0o444)  # a client that opened it for writing and crashed would leave a log that breaks the next file
    target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    try:
        if target.exists() and os.name == "nt":
            target.chmod(0o644)
        draft.replace(target)
    except PermissionError:
        raise GleaneryError(Message("warehouse.not_replaced", path=target)) from None
    save_checksum(target)
    for key, proposals in built.proposals.items():
        save_proposals(project, f"fusion/{key}", proposals)
    action = "updated" if receipt else "rebuilt"
    receipt = receipt or Receipt(plan.layout, rebuilt_bytes=target.stat().st_size)
    tables = receipt.tables | built.tables
    receipt.tables = {name: tables[name] for name in plan.table_versions}
    failed = {name for name, table in tables.items() if table.error}
    receipt.signatures = {key: value for key, value in plan.signatures.items() if key not in failed}
    receipt.stamp = _stamp(target)
    receipt.checks |= {owner: [asdict(check) for check in checks] for owner, checks in built.checks.items()}
    save_receipt(project, receipt)
    return _outcome(plan, receipt, action, len(built.proposals))


def _draft(target: Path, plan: BuildPlan, receipt: Receipt | None, draft: Path) -> "BuildResult":
    from gleanery.warehouse.build import build

    shutil.rmtree(draft.parent, ignore_errors=True)
    draft.parent.mkdir()
    if receipt:
        shutil.copyfile(target, draft)
    if not receipt or os.name == "nt":  # where DuckDB cannot share an open file
        return build(draft, target, plan, receipt)
    with draft.open("rb") as copy, ThreadPoolExecutor(1) as pool:
        flushed = pool.submit(os.fsync, copy)  # or the build's checkpoint would wait for the whole copy
        built = build(draft, target, plan, receipt)
        flushed.result()
    return built


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _valid_receipt(project: Project, plan: BuildPlan) -> Receipt | None:
    """None if the file is missing or damaged, is not the one that we published, or has other tables than the plan."""
    receipt = load_receipt(project)
    is_valid = receipt and (receipt.layout, receipt.stamp) == (plan.layout, _stamp(project.warehouse_path))
    return receipt if is_valid and matches_checksum(project.warehouse_path) else None


def _outcome(plan: BuildPlan, receipt: Receipt, action: str, scopes: int) -> Outcome:
    faults = [
        *(table.error for table in receipt.tables.values() if table.error),
        *map(str, plan.damaged),
        *(Message("warehouse.damaged_source", path=path) for path in plan.damaged_sources),
        *(Message("warehouse.unknown_domain", name=name) for name in plan.unknown_domains),
    ]
    checks = {MODELS_CHECK: Check(MODELS_CHECK, not faults, sentences(faults) or Message("warehouse.all_built"))}
    for stored in (check for owned in receipt.checks.values() for check in owned):
        if stored["name"] not in checks or checks[stored["name"]].is_passed:  # domains share the staging tests
            checks[stored["name"]] = Check(**stored)
    figures: dict[str, int | str] = {"action": action, "scopes_rewritten": scopes, "bytes": receipt.stamp[0]}
    entities = (f"{domain.name}.{entity}" for domain in plan.domains.values() for entity in domain.entities)
    counts = {name: receipt.tables[name].row_count or 0 for name in entities}
    rows = [{"table": name, "rows": count} for name, count in counts.items()]
    return Outcome(plan.version, figures | counts, rows, list(checks.values()))
