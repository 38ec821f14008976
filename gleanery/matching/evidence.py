"""Why a pair scored as it did: its signs, which `items.told` puts into words."""

from gleanery.matching.neighbours import Floats
from gleanery.matching.scoring import NAMES, WEIGHTS
from gleanery.matching.title_parser import ParsedTitle
from gleanery.messages import keys_of

MIN_WEIGHT = 0.25
"""A sign that moved the odds less is not worth a mention."""

_TOLD = [(NAMES.index(name), abs(WEIGHTS[name]), name) for name in keys_of("signs") if name in WEIGHTS]
_COSINE, _COVERED = NAMES.index("cosine"), NAMES.index("covered")


def signs_of(offer: ParsedTitle, features: Floats) -> tuple[str, ...]:
    """What speaks for the link, what speaks against it, and how alike the titles are."""
    values = features.tolist()
    signs = (name for column, weight, name in _TOLD if values[column] * weight >= MIN_WEIGHT)
    return (
        *(f"{name}:{offer.sold.accessory}" if name == "accessory" else name for name in signs),
        f"covered_share:{values[_COVERED] * 100:.0f}",
        f"alike_share:{values[_COSINE] * 100:.0f}",
    )
