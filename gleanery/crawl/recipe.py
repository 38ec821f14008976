"""The recipe: what the scout learned about a site that scripts build, stored with the site's snapshots."""

from dataclasses import replace

from pydantic import BaseModel

from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.project.navigation_settings import Endpoints
from gleanery.project.partition import Partition


class Recipe(BaseModel, frozen=True):
    endpoints: Endpoints = {}
    """In the form of a site file's `endpoints`."""


def stored_recipe(store: SnapshotStore) -> Recipe:
    row = store.connection.execute("select recipe from recipe").fetchone()
    return Recipe.model_validate_json(row[0]) if row else Recipe()


def save_recipe(store: SnapshotStore, recipe: Recipe) -> None:
    row = (recipe.model_dump_json(exclude_defaults=True),)
    store.connection.execute("insert or replace into recipe values (1, ?)", row)


def recipe_of(partition: Partition) -> Recipe:
    """The recipe in force. It is empty if the site was never scouted, or if its file names endpoints of its own."""
    if partition.site.endpoints or not (partition.folder / FILE_NAME).exists():
        return Recipe()
    with open_store(partition) as store:
        return stored_recipe(store)


def with_recipe(partition: Partition, recipe: Recipe) -> Partition:
    """The partition as if its site file named the recipe's endpoints."""
    if not recipe.endpoints:
        return partition
    return replace(partition, site=partition.site.model_copy(update={"endpoints": recipe.endpoints}))
