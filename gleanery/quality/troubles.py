"""One trouble of a site, the troubles in a step's result, and the warnings that a person has dismissed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from gleanery.messages import Message, has_key, is_known
from gleanery.outcome import Rows
from gleanery.project.partition import Partition
from gleanery.state.step_results import StepResult
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import digest

Verdict = Literal[
    "blocked",
    "failed",
    "held back",
    "inaccurate",
    "unreachable",
    "stale",
    "incomplete",
    "warning",
    "unfinished",
    "new",
    "ok",
]
"""A site's health in one word, worst first."""

CRAWL_CHECK = "crawl_complete"
DISMISSED_FILE = "dismissed.json"
_VERDICT_OF_CHECK: dict[str, Verdict] = {"gold_accuracy": "inaccurate", "coverage": "incomplete"}


@dataclass(frozen=True)
class SiteTrouble:
    kind: str
    """Also the kind of its alert."""
    verdict: Verdict
    title: str
    cause: str
    advice: str = ""
    """What an alert adds to the cause."""
    rows: Rows = ()
    """Some of the records that it is about."""
    is_settled: bool = True
    """False while it may be a passing hitch, which is shown but raises no alert."""
    is_bad_input: bool = False
    is_dismissed: bool = False

    @property
    def is_warning(self) -> bool:
        """The data is published in spite of it, so a person may dismiss it."""
        return self.verdict in ("inaccurate", "incomplete", "warning")

    @property
    def stamp(self) -> str:
        """Changes with what the trouble says and the records that it names."""
        return digest(self.cause, repr(list(self.rows)))


def result_troubles(results: Iterable[StepResult]) -> Iterator[SiteTrouble]:
    """Steps that raised, and checks that failed. The crawl's own check is judged with the crawl."""
    for result in results:
        place = Message("troubles.place", site=result.partition) if result.partition else ""
        if result.error:
            step = _name("step", result.step)
            yield SiteTrouble(
                f"{result.step}_failed",
                "failed",
                Message("troubles.step_failed", step=step, place=place),
                Message("troubles.step_error", step=step, error=result.error),
                Message("troubles.step_advice"),
                is_bad_input=result.is_bad_input,
            )
        for check in result.checks:
            if check.is_passed or check.name == CRAWL_CHECK:
                continue
            title = check_title(check.name, place, check.is_blocking)
            if check.name == "templates_fit":
                title = Message("troubles.layout", site=result.partition)
            verdict = "held back" if check.is_blocking else _VERDICT_OF_CHECK.get(check.name, "warning")
            is_unsaid = check.is_blocking and not has_key(check.description, "quality.remedy")
            held = Message("troubles.held_advice") if is_unsaid else ""
            yield SiteTrouble(check.name, verdict, title, check.description, held, check.rows)


def check_title(check: str, place: str, is_blocking: bool = False) -> str:
    key = "troubles.holds_back" if is_blocking else "troubles.check_failed"
    return Message(key, check=_name("check", check), place=place)


def _name(kind: str, name: str) -> str:
    """A step's or a check's name. One that the project declares, such as a model's, has no Chinese."""
    return Message(key) if is_known(key := f"troubles.{kind}_name_{name}") else name


def load_dismissed(partition: Partition) -> dict[str, str]:
    """The stamp of each dismissed warning, by kind."""
    return dict(read_derived(partition.folder / DISMISSED_FILE) or {})


def save_dismissed(partition: Partition, stamps: Mapping[str, str]) -> None:
    if stamps != load_dismissed(partition):
        write_stored(partition.folder / DISMISSED_FILE, dict(stamps))
