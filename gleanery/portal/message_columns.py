"""The warehouse's columns that hold a sentence's key and values. The portal shows them as the sentence itself."""

from typing import Any

from gleanery.matching.items import told
from gleanery.messages import clauses, from_column

MESSAGE_COLUMNS = {
    "reason_message": "reason",
    "reasons_message": "reasons",
    "description_message": "description",
    "evidence_signs": "evidence",
}
"""Each with the column that holds its English."""


def with_messages(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The same rows without those columns, and with a `Message` in place of the English."""
    for name, english in MESSAGE_COLUMNS.items():
        for row in rows if rows and name in rows[0] and english in rows[0] else ():
            if stored := row.pop(name):
                row[english] = clauses(map(told, stored)) if isinstance(stored, list) else from_column(stored)
    return rows
