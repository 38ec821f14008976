"""`gleanery review`: the questions that wait for a person."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.terminal import json_option, print_json, print_text, project_option

if TYPE_CHECKING:
    from gleanery.project.decisions import Decision
    from gleanery.project.proposals import Proposal

HOW_TO_DECIDE = "Decide with `gleanery review accept ID [--set NAME=VALUE]` or `gleanery review reject ID`."
HOW_TO_APPLY = "Apply it with `gleanery run --offline`."


@click.command()
@click.argument("action", type=click.Choice(["list", "accept", "reject", "undo", "merge", "split"]), default="list")
@click.argument("ids", nargs=-1)
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="Accept with this part changed.")
@click.option("--kind", help="List only this kind, such as label, attribute, entity or merge.")
@click.option("--decided", is_flag=True, help="List the decisions made, not the open proposals.")
@json_option
@project_option
def command(
    action: str,
    ids: tuple[str, ...],
    changes: tuple[str, ...],
    kind: str | None,
    decided: bool,
    as_json: bool,
    root: Path,
) -> None:
    """List open proposals; accept or reject them; undo a decision.

    `merge ID ID` makes two records one. `split ID ID` keeps two apart, and `split ID` takes one out of its merged row.

    A decision is a file under decisions/. `gleanery run --offline` applies it to the saved pages.
    """
    from gleanery.domain.growth.review import decide, undo
    from gleanery.project.folder import load_project

    if changes and (action != "accept" or not all("=" in change for change in changes)):
        raise click.UsageError("--set goes with `accept`, and takes NAME=VALUE.")
    if action == "list":
        _list(root, ids, kind, decided, as_json)
        return
    if action in ("merge", "split"):
        _merge_or_split(root, action, ids, as_json)
        return
    if not ids or not all(map(str.strip, ids)):
        raise click.UsageError(f"Name what to {action} by its id. `gleanery review` lists them.")
    answers = {name.strip(): answer.strip() for name, _, answer in (change.partition("=") for change in changes)}
    for short_id in ids:
        project = load_project(root)
        if action == "undo":
            decision = undo(project, short_id)
        else:
            decision = decide(project, short_id, "accept" if action == "accept" else "reject", answers)
        _show_decision(decision, as_json, "undone" if action == "undo" else f"{action}ed")
    if not as_json:
        print_text(HOW_TO_APPLY)


def _merge_or_split(root: Path, action: str, ids: tuple[str, ...], as_json: bool) -> None:
    from gleanery.project.folder import load_project
    from gleanery.warehouse.merging import merge_records, split_records

    if len(ids) != 2 and (action, len(ids)) != ("split", 1):
        raise click.UsageError(f"Name the two records to {action}, by the `id` column of their table.")
    project = load_project(root)
    for decision in [merge_records(project, *ids)] if action == "merge" else split_records(project, *ids):
        _show_decision(decision, as_json, f"{decision.verdict}ed")
    if not as_json:
        print_text(HOW_TO_APPLY)


def _list(root: Path, ids: tuple[str, ...], kind: str | None, decided: bool, as_json: bool) -> None:
    from typing import get_args

    from gleanery.domain.growth.review import open_proposals
    from gleanery.project.decisions import Decision, DecisionKind
    from gleanery.project.folder import load_project

    if kind not in (None, *get_args(DecisionKind)):
        raise click.UsageError(f"--kind is one of: {', '.join(get_args(DecisionKind))}.")
    project = load_project(root)
    items: list[Decision | Proposal] = [*project.decisions] if decided else [*open_proposals(project)]
    items = [item for item in items if kind in (None, item.kind) and (not ids or any(part in item.id for part in ids))]
    for item in items:
        if isinstance(item, Decision):
            _show_decision(item, as_json, f"{item.verdict}ed")
        else:
            _show_proposal(item, as_json)
    if not as_json and decided:
        print_text("Take one back with `gleanery review undo ID`." if items else "No decisions yet.")
    elif not as_json:
        print_text(f"{len(items)} to review. {HOW_TO_DECIDE}" if items else "Nothing to review.")


def _show_proposal(proposal: "Proposal", as_json: bool) -> None:
    if as_json:
        print_json({"id": proposal.id, **asdict(proposal)})
        return
    print_text(f"{proposal.id}  {proposal.question}{'  (in force)' * proposal.is_applied}")
    confidence = f" (confidence {proposal.confidence:.2f})" if proposal.confidence else ""
    lines = {
        "choice": _pairs(proposal.choice),
        "why": "; ".join(proposal.evidence) + confidence if proposal.evidence else "",
        "samples": "\n             ".join(f"{sample:.120}" for sample in proposal.samples),
        "page": proposal.url,
    }
    print_text("".join(f"    {name:<9}{text}\n" for name, text in lines.items() if text))


def _show_decision(decision: "Decision", as_json: bool, state: str) -> None:
    if as_json:
        print_json({"id": decision.id, "state": state, **decision.model_dump()})
    else:
        print_text(f"{decision.id}  {state}  {_pairs(decision.subject)}  {_pairs(decision.choice)}".rstrip())


def _pairs(mapping: dict[str, str]) -> str:
    from gleanery.project.domain_changes import COLUMN

    return "  ".join(f"{name.removeprefix(COLUMN)}={text}" for name, text in mapping.items() if text)
