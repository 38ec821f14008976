"""The steps, in their order. Dagster's assets and the batch job are both made from these lists."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module

from gleanery.alerts.rounds import raise_alerts
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.gate import CHECKS as GATE_CHECKS
from gleanery.state.step_results import StepResult
from gleanery.steps.search_index import update_index
from gleanery.steps.warehouse import publish
from gleanery.warehouse.models import MODELS_CHECK

TEMPLATE_CHECKS = {"templates_fit": "The site's pages still have the structure that was learned from them."}


@dataclass(frozen=True)
class StepFunction:
    """A function that is imported when it is first called, so that a run loads only the domains that have work."""

    module: str
    name: str

    def __call__(self, project: Project, *partition: Partition) -> Outcome:
        outcome: Outcome = getattr(import_module(self.module), self.name)(project, *partition)
        return outcome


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
    run: StepFunction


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
        run=StepFunction("gleanery.steps.web_tables", "extract_tables"),
    ),
    SiteStep(
        name="records",
        description="A site's typed records, each with its parents and the page that it came from.",
        after=("web_tables",),
        reader="tables",
        checks=GATE_CHECKS,
        run=StepFunction("gleanery.steps.records", "make_records"),
    ),
    SiteStep(
        name="offers",
        description="A shop's offers, with price and stock.",
        after=("snapshots",),
        reader="offers",
        checks={
            **GATE_CHECKS,
            **TEMPLATE_CHECKS,
            "price_jumps": "No price rose or fell implausibly since the last crawl.",
            "prices_read": "Nearly every product on sale has a price.",
        },
        run=StepFunction("gleanery.steps.offers", "make_offers"),
    ),
    SiteStep(
        name="articles",
        description="A news site's articles, each with all of its pages, its time and its section.",
        after=("snapshots",),
        reader="articles",
        checks={
            **GATE_CHECKS,
            **TEMPLATE_CHECKS,
            "articles_read": "Most of the latest articles have a body and a date.",
        },
        run=StepFunction("gleanery.steps.articles", "make_articles"),
    ),
)

STORIES = ProjectStep(
    name="stories",
    description="Each article's topics, earliest copy, event and story.",
    after=("articles",),
    reader="articles",
    checks={
        "topics_recognised": "In cross-validation, each topic has a usable precision and recall.",
        "training_file_readable": "Every line of the training file for topics was used.",
    },
    run=StepFunction("gleanery.steps.stories", "group_stories"),
)

MATCHED_PRODUCTS = ProjectStep(
    name="matched_products",
    description="Each offer's products in the catalogue, with confidence and evidence.",
    after=("offers",),
    reader="offers",
    checks={
        "match_accuracy": "Precision and recall of the links, against gold/offer_match.csv.",
        "match_decisions_apply": "Every accepted link names a product of the catalogue.",
        "catalog_readable": "Names what was left out of the catalogue. Fails if Excel has cut its barcodes.",
    },
    run=StepFunction("gleanery.steps.matched_products", "match_products"),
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
