"""One site in one city: the unit of crawling and extraction."""

from dataclasses import dataclass
from pathlib import Path

from gleanery.project.site import Site


@dataclass(frozen=True)
class Partition:
    city: str
    site: Site
    folder: Path
    """Holds everything stored for this partition."""

    @property
    def key(self) -> str:
        return f"{self.city}/{self.site.name}"

    @property
    def start_urls(self) -> tuple[str, ...]:
        return self.site.start_urls[self.city]
