"""Choosing the reader that a site's domain asks for."""

from gleanery.crawl.navigation.link_settings import WithLinkSettings
from gleanery.crawl.reading import Reader
from gleanery.crawl.recipe import Recipe, recipe_of, with_recipe
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.recipe_readers import WithLinkEndpoints, WithMissedLevels, WithPlainShapes


def reader_for(project: Project, partition: Partition, recipe: Recipe | None = None) -> Reader:
    """The domain's reader, under the site's `links` settings and a recipe: by default, the stored one."""
    recipe = recipe or recipe_of(partition)
    partition = with_recipe(partition, recipe)
    reader = _domain_reader(project, partition)
    if partition.site.endpoints and project.domain_of(partition).reader != "tables":
        reader = WithLinkEndpoints(reader, partition)
    if missed := {name: route.missed_level for name, route in recipe.routes.items() if route.missed_level}:
        reader = WithMissedLevels(reader, partition, missed)
    if recipe.plain:
        reader = WithPlainShapes(reader, frozenset(recipe.plain))
    return WithLinkSettings(reader, partition.site.links)


def _domain_reader(project: Project, partition: Partition) -> Reader:
    """Each reader is imported when first needed, so a run loads only the domains that it crawls."""
    if project.domain_of(partition).reader == "offers":
        from gleanery.readers.offers.reader import ShopReader

        return ShopReader(project, partition)
    if project.domain_of(partition).reader == "articles":
        from gleanery.readers.articles.reader import NewsReader

        return NewsReader(project, partition)
    from gleanery.readers.tables.reader import TableReader

    return TableReader(project, partition)
