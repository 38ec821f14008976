"""Invented news sites, bureaus and shops that change, and what a right warehouse would hold for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from gleanery.demo.bureaus.model import City, invent_city
from gleanery.demo.bureaus.samples import Bureau
from gleanery.demo.news.samples import invent_site
from gleanery.demo.news.site import NewsSite
from gleanery.demo.sample import Sample
from gleanery.demo.server import App, ReceivedRequest, Response
from gleanery.demo.shops.marked import MarkedShop

Row = tuple[object, ...]

WATCHED_WORD = "特别关注"
WATCHES = f"""\
watches:
  attention: {{news: {{keywords: [{WATCHED_WORD}]}}}}
  permits: {{record: {{entity: real_estate.permit, when: new}}}}
  restocked: {{price: {{back_in_stock: true}}}}
"""
WAREHOUSE_ROWS = """
select site, title, null, null from news.article
union all select unit.site, project_name || building_name, unit_no, unit.sale_status
from real_estate.unit
join real_estate.building on building.id = unit.building_id
join real_estate.project on project.id = building.project_id
union all select site, sku, (price * 100)::bigint::varchar, availability from products.offer
"""


@dataclass
class Switched:
    app: App
    is_down: bool = False

    def __call__(self, asked: ReceivedRequest) -> Response:
        return Response("Service Unavailable", 503) if self.is_down else self.app(asked)


class World:
    """Seven sites in ten are news, two are bureaus and one is a shop."""

    def __init__(self, size: int, random: Random) -> None:
        self._random = random
        self._changes = 0
        self.news: dict[str, NewsSite] = {}
        self.cities: dict[str, City] = {}
        self.shops: dict[str, MarkedShop] = {}
        for number in range(size):
            if number % 10 < 7:
                self.news[f"news{number:03}"] = invent_site(number, per_section=2)
            elif number % 10 < 9:
                self.cities[f"bureau{number:03}"] = invent_city(f"示例{number}市", number, projects=2)
            else:
                self.shops[f"shop{number:03}"] = MarkedShop()
        bureaus = {name: Bureau(city, "get_pager") for name, city in self.cities.items()}
        apps: dict[str, App] = {**self.news, **bureaus, **self.shops}
        self.sites = {name: Switched(app) for name, app in apps.items()}

    def samples(self, settings: dict[str, object]) -> Iterator[Sample]:
        for name, app in self.sites.items():
            if name in self.cities:
                yield Sample(name, "real_estate", app, city=name, settings=settings)
            else:
                yield Sample(name, "news" if name in self.news else "products", app, settings=settings)

    def change(self) -> str | None:
        """Change one site, and return the text that an alert must then hold, if one is due."""
        self._changes += 1
        name = self._random.choice(list(self.sites))
        if name in self.news:
            article, is_watched = self.news[name].room.publish(), self._random.random() < 0.3
            article.title += f"{WATCHED_WORD if is_watched else '快报'}第{self._changes}号"
            return f"{WATCHED_WORD}第{self._changes}号" if is_watched else None
        return self._change_city(self.cities[name]) if name in self.cities else self._change_shop(name)

    def rows(self) -> set[Row]:
        news = {(name, one.title, None, None) for name, site in self.news.items() for one in site.room.listed()}
        units = {
            (name, project.name + building.name, unit.number, unit.status)
            for name, city in self.cities.items()
            for project, building, unit in city.units()
        }
        offers = {
            (name, item.sku, str(int(item.price * 100)), "InStock" if item.is_in_stock else "OutOfStock")
            for name, shop in self.shops.items()
            for item in shop.items
        }
        return {*news, *units, *offers}

    def _change_city(self, city: City) -> str | None:
        if self._random.random() < 0.7:
            self._random.choice([unit for _, _, unit in city.units()]).status = "sold"
            return None
        project = invent_city(city.name, self._changes, projects=len(city.projects) + 1).projects[-1]
        project.name += f"{self._changes}期"
        project.permit_no = project.permit_no.replace("2024", f"3{self._changes:03}")
        city.projects.append(project)
        return project.permit_no

    def _change_shop(self, name: str) -> str | None:
        item = self._random.choice(self.shops[name].items)
        item.price -= 1
        was_in_stock, item.is_in_stock = item.is_in_stock, True
        return None if was_in_stock else item.name
