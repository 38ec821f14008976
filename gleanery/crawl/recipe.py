"""The recipe: what the scout learned about a site that scripts build, stored with the site's snapshots."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, PlainSerializer, PlainValidator

from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.messages import Message, from_column, to_column
from gleanery.project.navigation_settings import Endpoints
from gleanery.project.partition import Partition
from gleanery.project.yaml_file import yaml_text
from gleanery.text.credentials import masked

Reason = Annotated[str, PlainValidator(from_column), PlainSerializer(to_column)]


class Route(BaseModel, frozen=True):
    """How the scout came to see an endpoint's rows."""

    entry: str
    """The page on which it set out."""
    url: str
    steps: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """The keys that it has seen filled, whether or not the page shows them. Another one may be a new column."""
    missed_level: Reason = ""
    """Why its rows may have a level below them that the recipe lacks. Every crawl is then incomplete."""


class Recipe(BaseModel, frozen=True):
    endpoints: Endpoints = {}
    """In the form of a site file's `endpoints`."""
    routes: dict[str, Route] = {}
    """By endpoint, for looking up a code or scouting again."""
    rendered: dict[str, Reason] = {}
    """The address shapes that every crawl opens in the browser, each with the reason."""
    plain: tuple[str, ...] = ()
    """The address shapes that only look as if a script would fill them."""
    looked_at: tuple[str, ...] = ()
    """The address shapes that gave no data, in the browser either."""

    @property
    def settings(self) -> dict[str, Any]:
        """The endpoints as a site file's settings."""
        return self.model_dump(mode="json", include={"endpoints"}, exclude_defaults=True)

    @property
    def text(self) -> str:
        """The recipe as YAML for a person, without credentials, or nothing if it is empty."""
        lines = [Message("crawl.rendered", shape=shape, reason=reason) for shape, reason in self.rendered.items()]
        missed = {name: route.missed_level for name, route in self.routes.items() if route.missed_level}
        lines += [Message("crawl.missed_level", name=name, reason=reason) for name, reason in missed.items()]
        settings = yaml_text(self.settings) if self.endpoints else ""
        return masked(Message("general.lines", parts=[*lines, settings]))


def stored_recipe(store: SnapshotStore) -> Recipe:
    row = store.connection.execute("select recipe from recipe").fetchone()
    return Recipe.model_validate_json(row[0]) if row else Recipe()


def save_recipe(store: SnapshotStore, recipe: Recipe) -> None:
    row = (recipe.model_dump_json(exclude_defaults=True),)
    store.connection.execute("insert or replace into recipe values (1, ?)", row)


def recipe_in_force(store: SnapshotStore, partition: Partition) -> Recipe:
    """Empty if the site was never scouted, or if its file names endpoints of its own."""
    return Recipe() if partition.site.endpoints else stored_recipe(store)


def recipe_of(partition: Partition) -> Recipe:
    """The recipe in force, for a caller that has not opened the store. No store is created."""
    if partition.site.endpoints or not (partition.folder / FILE_NAME).exists():
        return Recipe()
    with open_store(partition) as store:
        return stored_recipe(store)


def with_recipe(partition: Partition, recipe: Recipe) -> Partition:
    """The partition as if its site file named the recipe's endpoints."""
    if not recipe.endpoints:
        return partition
    return replace(partition, site=partition.site.model_copy(update={"endpoints": recipe.endpoints}))
