"""The steps, in their order. Dagster's assets and the batch job are both made from these lists."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from gleanery.alerts.rounds import raise_alerts
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.gate import CHECKS as GATE_CHECKS
from gleanery.state.step_results import StepResult
from gleanery.steps.articles import CHECKS as ARTICLE_CHECKS
from gleanery.steps.articles import make_articles
from gleanery.steps.matched_products import CHECKS as MATCH_CHECKS
from gleanery.steps.matched_products import match_products
from gleanery.steps.offers import CHECKS as OFFER_CHECKS
from gleanery.steps.offers import make_offers
from gleanery.steps.records import make_records
from gleanery.steps.search_index import update_index
from gleanery.steps.stories import group_stories
from gleanery.steps.warehouse import publish
from gleanery.steps.web_tables import extract_tables
from gleanery.stories.topics.report import CHECKS as TOPIC_CHECKS
from gleanery.warehouse.models import MODELS_CHECK

TEMPLATE_CHECKS = {"templates_fit": "The site's pages still have the structure that was learned from them."}


@dataclass(frozen=True, kw_only=True)
class Step:
    name: str
    """What exists afterwards; also the asset's name."""
    description: str
    after: tuple[str, ...] = ()
    reader: str | None = None
    """The step has work only in domains with this reader."""
    checks: Mapping[str, str] = field(default_factory=dict)
    """The name and meaning of each check that it may report."""
    runs_after_failure: bool = False
    """It works with what there is, even when a step before it has failed."""

    def has_work(self, project: Project, partition: Partition | None = None) -> bool:
        domains = [project.domain_of(partition)] if partition else project.domains.values()
        return any(self.reader in (None, domain.reader) for domain in domains)

    def is_stopped_by(self, results: Iterable[StepResult]) -> bool:
        """Whether, in these results of one run, a step that it follows directly or indirectly has failed."""
        failed = {result.step for result in results if result.failure}
        for step in (*SITE_STEPS, *PROJECT_STEPS):
            if not step.runs_after_failure and failed.intersection(step.after):
                failed.add(step.name)
        return self.name in failed


@dataclass(frozen=True, kw_only=True)
class SiteStep(Step):
    run: Callable[[Project, Partition], Outcome]


@dataclass(frozen=True, kw_only=True)
class ProjectStep(Step):
    run: Callable[[Project], Outcome]


SNAPSHOTS = Step(
    name="snapshots",
    description="A site's pages, fetched politely and saved.",
    checks={
        "crawl_complete": "Every page that was found was fetched, and lists add up to their stated totals.",
        "fresh": "The site's data is no older than its schedule allows. The sensor `check_health` reports it.",
    },
)

SITE_STEPS = (
    SiteStep(
        name="web_tables",
        description="The lists, details and grids found on a site's saved pages.",
        after=("snapshots",),
        reader="tables",
        checks=TEMPLATE_CHECKS,
        run=extract_tables,
    ),
    SiteStep(
        name="records",
        description="A site's typed records, each with its parents and the page that it came from.",
        after=("web_tables",),
        reader="tables",
        checks=GATE_CHECKS,
        run=make_records,
    ),
    SiteStep(
        name="offers",
        description="A shop's offers, with price and stock.",
        after=("snapshots",),
        reader="offers",
        checks={**GATE_CHECKS, **TEMPLATE_CHECKS, **OFFER_CHECKS},
        run=make_offers,
    ),
    SiteStep(
        name="articles",
        description="A news site's articles, each with all of its pages, its time and its section.",
        after=("snapshots",),
        reader="articles",
        checks={**GATE_CHECKS, **TEMPLATE_CHECKS, **ARTICLE_CHECKS},
        run=make_articles,
    ),
)

STORIES = ProjectStep(
    name="stories",
    description="Each article's topics, earliest copy, event and story.",
    after=("articles",),
    reader="articles",
    checks=TOPIC_CHECKS,
    run=group_stories,
)

MATCHED_PRODUCTS = ProjectStep(
    name="matched_products",
    description="Each offer's products in the catalogue, with confidence and evidence.",
    after=("offers",),
    reader="offers",
    checks=MATCH_CHECKS,
    run=match_products,
)

WAREHOUSE = ProjectStep(
    name="warehouse",
    description="The DuckDB database: one row per real thing, its history, and the marts.",
    after=("records", "offers", "matched_products", "stories"),
    checks={MODELS_CHECK: "Every SQL model was built."},
    runs_after_failure=True,
    run=publish,
)

SEARCH_INDEX = ProjectStep(
    name="search_index",
    description="The index over articles, products and records.",
    after=("warehouse",),
    run=update_index,
)

ALERTS = ProjectStep(
    name="alerts",
    description="What the watches found and the troubles that started or ended, on their way to people.",
    after=("warehouse",),
    runs_after_failure=True,
    run=raise_alerts,
)

PROJECT_STEPS = (MATCHED_PRODUCTS, STORIES, WAREHOUSE, SEARCH_INDEX, ALERTS)
