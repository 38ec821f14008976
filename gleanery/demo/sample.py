"""One invented site, with the right answers for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gleanery.demo.server import App
from gleanery.project.site import ALL_CITIES


@dataclass(frozen=True)
class Sample:
    site: str
    domain: str
    app: App
    start_path: str = "/"
    city: str = ALL_CITIES
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of its site file."""
    gold: Mapping[str, Sequence[Mapping[str, object]]] = field(default_factory=dict)
    """Each entity's rows, as its gold file holds them."""
