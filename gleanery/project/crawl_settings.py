"""The `crawl:` block of a site file."""

from pydantic import Field

from gleanery.project.yaml_file import Settings


class CrawlSettings(Settings):
    delay_s: float = Field(1.0, ge=0, le=3600, description="Least time between two requests to one host.")
    concurrency: int = Field(2, ge=1, le=64, description="Requests under way at once.")
    max_depth: int = Field(8, ge=0, description="Links from the start URL; paging is free.")
    max_pages: int | None = Field(None, ge=1, description="Page budget of one crawl; none by default.")
