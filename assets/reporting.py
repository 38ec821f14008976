"""A step's result, as the metadata and check results that Dagster shows."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from gleanery.outcome import Check, Rows
from gleanery.runs.catalog import Step
from gleanery.steps.reports import StepResult

MAX_ROWS = 10
MAX_CELL_LENGTH = 200


def check_specs(step: Step, partitions: dg.PartitionsDefinition | None = None) -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(name, asset=step.name, description=description, partitions_def=partitions)
            for name, description in step.checks.items()
        ]


def asset_results(step: Step, result: StepResult) -> Iterator[dg.AssetCheckResult | dg.MaterializeResult[None]]:
    """What an asset yields. A failed step yields its checks and raises, so that nothing downstream runs."""
    if result.outcome:
        reported = {check.name: check for check in result.checks}
        for name in step.checks:
            check = reported.get(name, Check(name, True, "There is nothing to check."))
            yield dg.AssetCheckResult(asset_key=step.name, check_name=name, **_verdict(check))
    if result.failure or not result.outcome:
        raise dg.Failure(result.trace or result.failure, allow_retries=False)
    yield dg.MaterializeResult(
        asset_key=step.name, metadata=_metadata(result), data_version=dg.DataVersion(result.outcome.version or "none")
    )


def batch_events(result: StepResult) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    """The same, as events that a job can log for any partition."""
    if result.outcome and not result.failure:
        yield dg.AssetMaterialization(
            result.step,
            partition=result.partition,
            metadata=_metadata(result),
            tags={"dagster/data_version": result.outcome.version or "none"},
        )
    for check in result.checks:
        key = dg.AssetKey(result.step)
        yield dg.AssetCheckEvaluation(key, check.name, partition=result.partition, **_verdict(check))


def _verdict(check: Check) -> dict[str, Any]:
    return {
        "passed": check.is_passed,
        "description": check.description,
        "severity": dg.AssetCheckSeverity.ERROR if check.is_blocking else dg.AssetCheckSeverity.WARN,
        "metadata": {**check.figures, **_table("rows", check.rows)},
    }


def _metadata(result: StepResult) -> dict[str, Any]:
    figures, sample = (result.outcome.figures, result.outcome.sample) if result.outcome else ({}, ())
    return {**figures, "seconds": round(result.seconds, 3), **_table("sample", sample)}


def _table(name: str, rows: Rows) -> dict[str, dg.MetadataValue[Any]]:
    """Rows as a table, whose cells Dagster shows as plain text."""
    shown = rows[:MAX_ROWS]
    columns: Sequence[str] = list(dict.fromkeys(column for row in shown for column in row))
    records = [dg.TableRecord({column: _cell(row.get(column)) for column in columns}) for row in shown]
    schema = dg.TableSchema([dg.TableColumn(column) for column in columns])
    return {name: dg.MetadataValue.table(records, schema)} if records else {}


def _cell(value: object) -> str:
    return "" if value is None else str(value)[:MAX_CELL_LENGTH]
