"""How often our processes look for reference cycles."""

import gc

# Imports and extraction make many objects and few cycles. At Python's 700, looking for cycles takes a tenth of a run.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_rarely() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
