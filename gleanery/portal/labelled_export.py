"""Exports for people: column labels and status words in the reader's language, and the names of a record's parents."""

from collections.abc import Mapping

from gleanery.errors import InputError
from gleanery.messages import say
from gleanery.observations.sql import identifier, literal
from gleanery.portal.codes import Codes
from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import Column, Table, find_table
from gleanery.portal.database import Database
from gleanery.portal.labels import Labels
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
        terms[label] = _in_words(holder.columns[name], labels.names, codes.words(holder, name))
    return (
        f"select {', '.join(f'{term} as {identifier(label)}' for label, term in terms.items())} from ({export_query})"
    )


def _in_words(column: Column, names: Names, codes: dict[str, str]) -> str:
    name = identifier(column.name)
    if column.kind == "boolean":
        words = {"true": say(names.language, "common.yes"), "false": say(names.language, "common.no")}
    elif column.attribute and column.choices:
        words = {value: names.value(column.attribute, value) for value in column.choices}
    else:
        words = codes if column.kind == "text" else {}
    cases = " ".join(f"when {literal(value)} then {literal(word)}" for value, word in words.items())
    return f"case {name}::varchar {cases} else {name}::varchar end" if words else name
