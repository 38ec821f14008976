"""The `news:` block of a site file."""

from pydantic import Field

from gleanery.project.yaml_file import Settings


class NewsSettings(Settings):
    back_pages: int = Field(default=10, ge=1, description="Pages of each index that a crawl reads.")
    back_days: int | None = Field(
        default=None, ge=1, le=36_500, description="Articles that a link shows to be older are not fetched."
    )
