"""Exports for people: column labels and status words in the reader's language, and the names of a record's parents."""

from collections.abc import Mapping

from gleanery.errors import InputError
from gleanery.messages import say, worded
from gleanery.observations.sql import identifier, literal
from gleanery.portal.codes import Codes
from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import Table, find_table
from gleanery.portal.database import Database
from gleanery.portal.labels import Labels
from gleanery.portal.message_columns import MESSAGE_COLUMNS
from gleanery.portal.names import Names
from gleanery.project.domain import Domain
from gleanery.project.folder import Project


def labelled_table(project: Project, full_name: str, query: str, language: str) -> str:
    """`labelled_query` outside the portal, for a query that selects whole rows of the table."""
    with Database().reading(project) as warehouse:
        if not warehouse.has(full_name):
            raise InputError("table", f"`{full_name}` is a working table, and has no labels.")
        table = find_table(warehouse, project.domains, full_name)
        return labelled_query(table, Selection(table).export_query(f"({query}\n)"), language, project.domains)


def labelled_query(table: Table, export_query: str, language: str, domains: Mapping[str, Domain]) -> str:
    """The rows of `Selection.export_query`, with the ids last. Numbers and dates keep their types."""
    labels, codes = Labels(Names(language)), Codes(Names(language), domains)
    parents = [(one, name) for one in reversed(table.ancestors) for name in one.naming[:1] if name not in table.columns]
    own = sorted(table.columns, key=lambda name: name == "id" or name in table.links)
    terms: dict[str, str] = {}
    for holder, name in [*parents, *((table, name) for name in own)]:
        label = labels.label(holder, name)
        if name in holder.links:
            label = say(language, "records.id_of", name=label)
        if label.lower() in map(str.lower, terms):
            label = f"{label} ({name})"
        terms[label] = _in_words(holder, name, labels.names, codes)
    return (
        f"select {', '.join(f'{term} as {identifier(label)}' for label, term in terms.items())} from ({export_query})"
    )


def _in_words(table: Table, column_name: str, names: Names, codes: Codes) -> str:
    column, name = table.columns[column_name], identifier(column_name)
    chosen_by = f"{name}::varchar"
    if values := codes.value_words(table, column_name):
        chosen_by = f"concat_ws('.', entity, attribute, {name})"
        words = {".".join(key): word for key, word in values.items()}
    elif column.kind == "boolean":
        words = {"true": say(names.language, "common.yes"), "false": say(names.language, "common.no")}
    elif column.attribute and column.choices:
        words = {value: names.value(column.attribute, value) for value in column.choices}
    else:
        words = codes.words(table, column_name) if column.kind == "text" else {}
        words = words or _reasons(table, column_name, names.language)
    cases = " ".join(f"when {literal(value)} then {literal(word)}" for value, word in words.items())
    return f"case {chosen_by} {cases} else {name}::varchar end" if words else name


def _reasons(table: Table, name: str, language: str) -> dict[str, str]:
    """Each English sentence of a column such as `reason`, with its wording in the language."""
    stored = f"{name}_message"
    if language == "en" or stored not in MESSAGE_COLUMNS or stored not in table.stored.hidden:
        return {}
    rows = table.warehouse.rows(f"select distinct {name}, {stored} from {table.sql} where {stored} is not null")
    return {row[name]: worded(row[name], language) for row in rows if row[name]}
