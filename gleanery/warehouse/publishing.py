"""Publishing: the warehouse is copied, updated and renamed, so a reader never waits or sees half an update."""

import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from gleanery.errors import GleaneryError
from gleanery.files import write_stored
from gleanery.outcome import Check, Outcome
from gleanery.project.derived import read_derived
from gleanery.project.folder import Project
from gleanery.project.proposals import save_proposals
from gleanery.warehouse.models import MODELS_CHECK
from gleanery.warehouse.plan import Plan, make_plan

if TYPE_CHECKING:
    from gleanery.warehouse.build import Built

FORMAT = 1
# Updates leave deleted rows in the file. Rewriting one of five equal cities adds about a fifth.
MAX_GROWTH = 1.25


@dataclass
class Receipt:
    """What the published file holds. It is kept beside the file, so that finding nothing to do needs no DuckDB."""

    layout: str
    signatures: dict[str, str] = field(default_factory=dict)
    stamp: list[int] = field(default_factory=list)
    rebuilt_bytes: int = 0
    row_counts: dict[str, int] = field(default_factory=dict)
    checks: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


def publish_warehouse(project: Project, compacts: bool = False) -> Outcome:
    """Update what changed. With `compacts`, a file that updates have swollen is made anew."""
    project.data.mkdir(parents=True, exist_ok=True)
    with FileLock(project.data / "warehouse.lock"):
        plan = make_plan(project)
        receipt = _valid_receipt(project, plan)
        if receipt and compacts and not plan.damaged and receipt.stamp[0] > receipt.rebuilt_bytes * MAX_GROWTH:
            receipt = None
        if receipt and receipt.signatures == plan.sparing_damaged(receipt.signatures).signatures:
            return _outcome(plan, receipt, "unchanged", 0)
        scratch = project.data / "warehouse.staging"
        try:
            return _replace(project, plan, receipt, scratch / project.warehouse_path.name)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def published_signatures(project: Project) -> dict[str, str] | None:
    """`Plan.signatures` of what the warehouse holds now, without opening it. None if there is none."""
    stored = read_derived(_receipt_path(project), FORMAT) if project.warehouse_path.exists() else None
    return Receipt(**stored).signatures if stored else None


def _replace(project: Project, planned: Plan, receipt: Receipt | None, draft: Path) -> Outcome:
    import duckdb

    target, plan = project.warehouse_path, planned.sparing_damaged(receipt.signatures if receipt else {})
    try:
        built = _draft(target, plan, receipt, draft)
    except (duckdb.Error, OSError) as error:
        if receipt:  # the file may be damaged, and all that it holds can be made again
            return _replace(project, planned, None, draft)
        raise GleaneryError(f"The warehouse could not be built, and stays as it was: {error}") from error
    draft.chmod(0o444)  # a client that opened it for writing and crashed would leave a log that breaks the next file
    target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    try:
        if target.exists() and os.name == "nt":
            target.chmod(0o644)
        draft.replace(target)
    except PermissionError:
        raise GleaneryError(
            f"{target} cannot be replaced. Close the program that has it open, and run again."
        ) from None
    for key, proposals in built.proposals.items():
        save_proposals(project, f"fusion/{key}", proposals)
    action = "updated" if receipt else "rebuilt"
    receipt = receipt or Receipt(plan.layout, rebuilt_bytes=target.stat().st_size)
    receipt.signatures = {key: value for key, value in plan.signatures.items() if key not in built.failed_marts}
    receipt.stamp, receipt.row_counts = _stamp(target), built.row_counts
    receipt.checks |= {owner: [asdict(check) for check in checks] for owner, checks in built.checks.items()}
    write_stored(_receipt_path(project), asdict(receipt), FORMAT)
    return _outcome(plan, receipt, action, len(built.proposals))


def _draft(target: Path, plan: Plan, receipt: Receipt | None, draft: Path) -> "Built":
    from gleanery.warehouse.build import build

    shutil.rmtree(draft.parent, ignore_errors=True)
    draft.parent.mkdir()
    if receipt:
        shutil.copyfile(target, draft)
    return build(draft, plan, receipt.signatures if receipt else None)


def _receipt_path(project: Project) -> Path:
    return project.warehouse_path.with_suffix(".json")


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _valid_receipt(project: Project, plan: Plan) -> Receipt | None:
    """None if the file is missing, is not the one that we published, or has other tables than the plan."""
    try:
        receipt = Receipt(**read_derived(_receipt_path(project), FORMAT))
        return receipt if (receipt.layout, receipt.stamp) == (plan.layout, _stamp(project.warehouse_path)) else None
    except (FileNotFoundError, TypeError):
        return None


def _outcome(plan: Plan, receipt: Receipt, action: str, scopes: int) -> Outcome:
    checks = {MODELS_CHECK: Check(MODELS_CHECK, True, "Every model was built.")}
    for name in plan.unknown_domains:
        text = f"The domain `{name}` is left out: it has observations, but domains/{name}.yaml is missing or broken."
        checks[MODELS_CHECK] = Check(MODELS_CHECK, False, text)
    if plan.damaged:
        checks[MODELS_CHECK] = Check(MODELS_CHECK, False, " ".join(map(str, plan.damaged)))
    for stored in (check for owned in receipt.checks.values() for check in owned):
        if stored["name"] not in checks or checks[stored["name"]].is_passed:  # domains share the staging tests
            checks[stored["name"]] = Check(**stored)
    figures: dict[str, int | str] = {"action": action, "scopes_rewritten": scopes, "bytes": receipt.stamp[0]}
    rows = [{"table": name, "rows": count} for name, count in receipt.row_counts.items()]
    return Outcome(plan.version, figures | receipt.row_counts, rows, list(checks.values()))
