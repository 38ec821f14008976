"""One site in one city: the unit of crawling and extraction."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gleanery.project.id_seeds import id_seed
from gleanery.project.site import Site
from gleanery.project.site_secrets import address_variables


@dataclass(frozen=True)
class Partition:
    city: str
    site: Site
    folder: Path
    """Holds everything stored for this partition."""

    @property
    def key(self) -> str:
        return f"{self.city}/{self.site.name}"

    @cached_property
    def id_seed(self) -> tuple[str, str]:
        """The city and site that its ids are hashed from: its first names, if it was renamed."""
        return id_seed(self.folder, self.city, self.site.name)

    @property
    def start_urls(self) -> tuple[str, ...]:
        return self.site.start_urls[self.city]

    @property
    def variables(self) -> dict[str, list[str]]:
        """Each `${NAME}` of the start URLs and endpoints, with the addresses that it is meant for."""
        return address_variables(self.site, self.start_urls)
