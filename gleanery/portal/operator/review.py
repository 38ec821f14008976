"""The review queue, and the decisions that came out of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import cast, get_args

from starlette.responses import Response

from gleanery.domain.growth.review import decide, open_proposals, undo
from gleanery.errors import GleaneryError, InputError
from gleanery.portal.database import NoData, marks
from gleanery.portal.formats import path
from gleanery.portal.operator import answers
from gleanery.portal.operator.forms import check_products, reason, required_choice
from gleanery.portal.operator.merging import published_row
from gleanery.portal.paging import Pagination
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.decisions import Decision, DecisionKind, Verdict
from gleanery.project.proposals import Proposal

PER_PAGE = 20
KINDS: tuple[DecisionKind, ...] = get_args(DecisionKind)
_STOPS_A_SITE = ("block", "drop")


def queue(view: View, status: int = 200, error: str = "", typed: Mapping[str, str] | None = None) -> Response:
    """`at` names the item to focus, which also picks the page; `last` names the decision to offer an undo for."""
    proposals, kind = _queued(view), view.query.choice("kind", KINDS)
    chosen = [proposal for proposal in proposals if kind in ("", proposal.kind)]
    at, ids = view.form.text("id") or view.query.text("at"), [proposal.id for proposal in chosen]
    is_turned = at not in ids or bool(view.query.text("page"))
    paging = Pagination(view.query.page() if is_turned else ids.index(at) // PER_PAGE + 1, PER_PAGE, len(chosen))
    last = [decision for decision in view.project.decisions if decision.id == view.query.text("last")]
    return view.render(
        "operator/review.html",
        status,
        counts=Counter(proposal.kind for proposal in proposals),
        kind=kind,
        proposals=chosen[paging.offset :][:PER_PAGE],
        paging=paging,
        at=at,
        is_listed=at in ids,
        last=last,
        titles=_titles(view, last),
        error=error,
        typed=typed or {},
        answers=answers,
    )


def settle(view: View) -> Response:
    kind, proposal_id = view.query.choice("kind", KINDS), view.form.text("id", is_required=True)
    proposals = {proposal.id: proposal for proposal in _queued(view) if kind in ("", proposal.kind)}
    if proposal_id not in proposals:
        return queue(view, 409, view.t("review.gone"))
    verdict = cast(Verdict, required_choice(view, "verdict", get_args(Verdict)))
    typed = answers.typed_answers(view, proposals[proposal_id])
    changes = answers.changed_choice(proposals[proposal_id], typed) if verdict == "accept" else {}
    try:
        check_products(view, [changes.get("product", "")])
        decide(view.project, proposal_id, verdict, changes)
    except InputError as error:
        return queue(view, 400, reason(view, error), typed)
    ids = list(proposals)
    place = ids.index(proposal_id)
    following = next(iter(ids[place + 1 :] or ids[:place][-1:]), None)
    return view.redirect(path("operator", "review", kind=kind, at=following, last=proposal_id))


def take_back(view: View) -> Response:
    decision_id = view.form.text("id", is_required=True)
    # Undoing twice must not go on to reject a proposal that is in force by itself.
    if any(decision.id == decision_id for decision in view.project.decisions):
        try:
            undo(view.project, decision_id)
        except InputError as error:
            return decided(view, 400, reason(view, error))
    address = path("operator", "review", kind=view.query.choice("kind", KINDS), at=decision_id)
    return view.redirect("/operator/review/decided" if view.form.text("stay") else address, view.t("review.undone"))


def decided(view: View, status: int = 200, error: str = "") -> Response:
    times = {}
    for file in (view.project.root / "decisions").glob("*.y*ml"):
        with suppress(OSError):
            times[file.stem] = file.stat().st_mtime
    newest = sorted(view.project.decisions, key=lambda decision: -times.get(decision.id, 0))
    paging = Pagination(view.query.page(), PER_PAGE, len(newest))
    shown = newest[paging.offset :][:PER_PAGE]
    return view.render(
        "operator/decided.html",
        status,
        decisions=shown,
        titles=_titles(view, shown),
        paging=paging,
        error=error,
    )


def _queued(view: View) -> list[Proposal]:
    return sorted(open_proposals(view.project), key=lambda proposal: proposal.kind not in _STOPS_A_SITE)


def _titles(view: View, decisions: Sequence[Decision]) -> dict[tuple[str, str], str]:
    """What the offers, products and records of these decisions are called, since a decision keeps only their ids."""
    titles: dict[tuple[str, str], str] = {}
    for role, title in (("offer", "name"), ("product", "title")):
        ids = [part[role] for one in decisions for part in (one.subject, one.choice) if role in part]
        with suppress(NoData):
            if ids and view.warehouse.has(f"products.{role}"):
                query = f"select id, {title} as title from products.{role} where id in ({marks(ids)})"
                titles |= {(role, row["id"]): row["title"] for row in view.warehouse.rows(query, *ids)}
    for record_id in {one.subject.get(role, "") for one in decisions for role in ("a", "b", "record")} - {""}:
        with suppress(NoData, RequestError, GleaneryError):
            published, table, row = published_row(view, record_id)
            titles["record", record_id] = f"{table.title(row)} ({published.members[record_id]})"
    return titles
