"""A step's result, as the events that Dagster shows. Assets and the batch job both report through `step_events`."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import dagster as dg

from assets.internals import check_target
from gleanery.outcome import Check, Rows
from gleanery.state.step_results import StepResult

MAX_ROWS = 10
MAX_CELL_LENGTH = 200
DATA_VERSION_TAG = "dagster/data_version"


def asset_key(name: str) -> dg.AssetKey:
    """The asset of a step, or of a `schema.table`."""
    return dg.AssetKey(name.split("."))


def check_specs(
    asset: str, checks: Mapping[str, str], partitions: dg.PartitionsDefinition | None = None
) -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(name, asset=asset, description=description, partitions_def=partitions)
            for name, description in checks.items()
        ]


def column_schema(columns: Iterable[Sequence[str]]) -> dict[str, dg.TableSchema]:
    """Columns, each a name, a type and a meaning, as the metadata that Dagster shows for a table."""
    schema = dg.TableSchema([dg.TableColumn(name, kind.lower(), meaning or None) for name, kind, meaning in columns])
    return {"dagster/column_schema": schema} if schema.columns else {}


def step_events(
    instance: dg.DagsterInstance, result: StepResult
) -> Iterator[dg.AssetMaterialization | dg.AssetCheckEvaluation]:
    """A materialization unless the step failed, and the result of each check that ran."""
    key, outcome = asset_key(result.step), result.outcome
    if outcome and not result.failure:
        metadata: dict[str, Any] = {
            "dagster/row_count" if name == "row_count" else name: figure for name, figure in outcome.figures.items()
        }
        metadata |= column_schema(outcome.columns) | _table("preview" if outcome.columns else "sample", outcome.sample)
        metadata |= {"seconds": round(result.seconds, 3)} if result.seconds else {}
        tags = {DATA_VERSION_TAG: outcome.version or "none"}
        yield dg.AssetMaterialization(key, partition=result.partition, metadata=metadata, tags=tags)
    yield from check_events(instance, key, result.partition, result.checks)


def check_events(
    instance: dg.DagsterInstance, key: dg.AssetKey, partition: str | None, checks: Sequence[Check]
) -> Iterator[dg.AssetCheckEvaluation]:
    """Results of checks on the asset's latest materialization, which must have been logged by now."""
    target = check_target(instance, key, partition) if checks else None
    for check in checks:
        yield dg.AssetCheckEvaluation(
            key,
            check.name,
            check.is_passed,
            {**check.figures, **_table("rows", check.rows)},
            severity=dg.AssetCheckSeverity.ERROR if check.is_blocking else dg.AssetCheckSeverity.WARN,
            description=check.description,
            partition=partition,
            target_materialization_data=target,
        )


def asset_outputs(context: dg.AssetExecutionContext, results: Sequence[StepResult]) -> Iterator[Any]:
    """`step_events`, in the form that an asset must yield them. Raises at the end if a step failed."""
    for event in (event for result in results for event in step_events(context.instance, result)):
        if isinstance(event, dg.AssetMaterialization) and event.asset_key in context.selected_asset_keys:
            version = dg.DataVersion((event.tags or {})[DATA_VERSION_TAG])
            yield dg.MaterializeResult(asset_key=event.asset_key, metadata=event.metadata, data_version=version)
        else:
            yield event
    raise_failures(results)


def raise_failures(results: Iterable[StepResult]) -> None:
    """Fail the run, which is what turns the steps that were planned and not materialized red."""
    if failed := [f"{one.partition or one.step}: {one.trace or one.failure}" for one in results if one.failure]:
        raise dg.Failure("\n".join(failed), allow_retries=False)


def _table(name: str, rows: Rows) -> dict[str, dg.MetadataValue[Any]]:
    """Rows as a table, whose cells Dagster shows as plain text."""
    shown = rows[:MAX_ROWS]
    columns: Sequence[str] = list(dict.fromkeys(column for row in shown for column in row))
    records = [dg.TableRecord({column: _cell(row.get(column)) for column in columns}) for row in shown]
    schema = dg.TableSchema([dg.TableColumn(column) for column in columns])
    return {name: dg.MetadataValue.table(records, schema)} if records else {}


def _cell(value: object) -> str:
    return "" if value is None else str(value)[:MAX_CELL_LENGTH]
