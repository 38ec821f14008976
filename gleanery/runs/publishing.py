"""Running the steps that span the project, and reporting each table of the warehouse as a result of its own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.runs.catalog import PROJECT_STEPS, WAREHOUSE
from gleanery.runs.runner import run_step
from gleanery.runs.stamps import project_stamp
from gleanery.state.backlog import PROJECT, Backlog, Work
from gleanery.state.database import open_state
from gleanery.state.step_results import StepResult, last_results
from gleanery.steps.warehouse import hold_publishing, publish
from gleanery.warehouse.receipt import TableReport, load_receipt

OnPlan = Callable[[Sequence[str], str | None], None]
"""Called with the steps or tables that are about to be worked on, and their partition's key."""


def is_publishing_wanted(project: Project) -> bool:
    with open_state(project.data) as state:
        return bool(Backlog(state).entry(PROJECT).wanted)


def publish_all(project: Project, run_id: str, on_plan: OnPlan, only_if_wanted: bool = False) -> list[StepResult]:
    """Run every step that spans the project. With `only_if_wanted`, as after a poll, report only changed tables."""
    with hold_publishing(project):
        if only_if_wanted and not is_publishing_wanted(project):  # the run that we waited for took our sites along
            return []
        names = [step.name for step in PROJECT_STEPS]
        on_plan(names, None)
        results = publish_chosen(project, run_id, names, reports_every_table=not only_if_wanted)
        is_unbuilt = _has_warehouse_failed(results)
        on_plan([table.step for table in table_results(project, run_id) if table.failure or is_unbuilt], None)
        return results


def publish_chosen(
    project: Project, run_id: str, names: Collection[str], reports_every_table: bool = True
) -> list[StepResult]:
    """Run the named steps in order, or build the named tables (`schema.table`) again."""
    results: list[StepResult] = []
    with hold_publishing(project), open_state(project.data) as state:
        backlog = Backlog(state)
        if is_whole := all(step.name in names for step in PROJECT_STEPS):
            backlog.begin(PROJECT, Work.REBUILD, "", project_stamp(project))
        for step in PROJECT_STEPS:
            if step is WAREHOUSE:
                results += _build_tables(project, run_id, names, reports_every_table)
            elif step.name in names and not step.is_stopped_by(results):
                results.append(run_step(project, step, None, run_id))
        if is_whole:
            backlog.finish(PROJECT, Work.REBUILD, run_id)
        elif any(step.name in names for step in PROJECT_STEPS[:-1]):
            backlog.want(PROJECT, Work.REBUILD)
        return results


def table_results(project: Project, run_id: str) -> list[StepResult]:
    """Each table of the published warehouse, in build order."""
    receipt = load_receipt(project)
    return [_table_result(name, table, run_id) for name, table in receipt.tables.items()] if receipt else []


def _build_tables(project: Project, run_id: str, names: Collection[str], reports_all: bool) -> Iterator[StepResult]:
    """Publish the warehouse or the named marts, and yield the results. Outdated tables are always rebuilt too."""
    is_chosen, tables = WAREHOUSE.name in names, [name for name in names if "." in name]
    if not is_chosen and not tables:
        return
    before = {table.step: table.outcome.version for table in table_results(project, run_id) if table.outcome}
    reports_all = reports_all or _has_warehouse_failed(last_results(project))  # they all show as failed
    step = WAREHOUSE if is_chosen else replace(WAREHOUSE, run=partial(publish, marts_to_rebuild=tables))
    result = run_step(project, step, None, run_id)
    after = [] if result.failure else table_results(project, run_id)
    changed = {table.step for table in after if table.outcome and table.outcome.version != before.get(table.step)}
    if is_chosen or changed or result.failure:
        yield result
    for table in after:
        if table.step in changed or table.step in tables or (is_chosen and (reports_all or table.failure)):
            yield table


def _has_warehouse_failed(results: Sequence[StepResult]) -> bool:
    return any(result.step == WAREHOUSE.name and result.failure for result in results)


def _table_result(name: str, table: TableReport, run_id: str) -> StepResult:
    figures = {} if table.row_count is None else {"row_count": table.row_count}
    outcome = None if table.error else Outcome(table.version, figures, table.preview, columns=table.columns)
    return StepResult(name, None, datetime.now(UTC), 0, outcome, table.error, run_id=run_id)
