"""An invented city through 30 crawls. The published events must be exactly what it did."""

import random
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal

import pytest

from gleanery.domain.records.drafts import RecordDraft
from gleanery.domain.records.registry import RecordRegistry, RecordRow, id_of
from gleanery.domain.sighting import Fact, Sighting
from gleanery.project.domain_files import load_domain

SEED = 18
DAYS = 30
LAG_DAYS = 2
NAMES = ["青竹园", "白鹭湾", "听松苑", "望江台", "栖霞里", "枕溪府"]
# A unit's area is its own, and so says in the events which unit is meant.
EVENTS = "select day(day), event, gross_area::integer from real_estate.event where entity = 'unit'"


@dataclass
class Estate:
    number: int
    name: str
    district: str
    counter: str = "号楼"
    blocks: list[dict[int, str]] = field(default_factory=list)
    """Each building's units: their statuses by area."""


class City:
    def __init__(self, seed):
        self.random, self.estates, self.events = random.Random(seed), [], []
        self.day, self.count = 1, 0
        for name in NAMES[:3]:
            self.found(name)
        self.events.clear()

    def found(self, name):
        self.count += 1
        estate = Estate(self.count, name, f"第{self.count}区")
        self.estates.insert(self.random.randint(0, len(self.estates)), estate)
        self.launch(estate)

    def launch(self, estate):
        first = 1000 * estate.number + 10 * len(estate.blocks)
        estate.blocks.append(dict.fromkeys(range(first, first + 6), "for_sale"))
        self.events += [(self.day, "listed", area) for area in estate.blocks[-1]]

    def live(self, day):
        """One larger change in turn, and then sales and returns."""
        self.day = day
        estate = self.random.choice(self.estates)
        match day % 6:
            case 0:
                self.launch(estate)
            case 1:
                self.found(estate.name)
                self.estates[0].district = self.estates[0].district.replace("第", "新")  # redrawn, which reorders twins
            case 2:
                estate.name = f"远山{'春夏秋冬'[day // 8]}苑" if day % 4 else f"{estate.name}（东区）"
            case 3:
                estate.counter = "栋" if estate.counter == "号楼" else "号楼"
            case 4 if day > 12:
                self.estates.remove(estate := max(self.estates, key=self._twins))
                self.events += [(day, "withdrawn", area) for block in estate.blocks for area in block]
            case 5:
                self.found(NAMES[3 + day // 6 % 3])
        for block in (block for estate in self.estates for block in estate.blocks):
            for area, status in block.items():
                if self.random.random() < (0.08 if status == "for_sale" else 0.02):
                    block[area] = "sold" if status == "for_sale" else "for_sale"
                    sale = "already_sold" if (day, "listed", area) in self.events else "sold"
                    self.events.append((day, sale if status == "for_sale" else "returned", area))

    def _twins(self, estate):
        return sum(other.name == estate.name for other in self.estates), -estate.number


def sightings(feed, domain, estates):
    """What a site shows of these projects, under the ids that extraction gives them."""
    registries, seen = {name: RecordRegistry(domain, name, feed.partition) for name in domain.entities}, []

    def listed(entity, parent, page, rows):
        registry = registries[entity]
        drafts = [RecordDraft({name: Fact(value, name, str(value)) for name, value in row.items()}) for row in rows]
        records = registry.identify_rows(
            [RecordRow(parent, one, registry.maker.keys(one)) for one in drafts], (), False
        )
        for record, draft in zip(records, drafts, strict=True):
            seen.append(Sighting(entity, record.id, id_of(parent), page, f"http://x.example/{page}", None, draft.facts))
        return records

    rows = [{"project_name": one.name, "district": one.district, "address": f"竹园路{one.number}号"} for one in estates]
    for estate, project in zip(estates, listed("project", None, "list", rows), strict=True):
        rows = [{"building_name": f"{number + 1}{estate.counter}"} for number in range(len(estate.blocks))]
        for block, building in zip(estate.blocks, listed("building", project, f"p{estate.number}", rows), strict=True):
            units = [
                {"unit_no": f"10{area % 10}", "gross_area": Decimal(area), "sale_status": status}
                for area, status in block.items()
            ]
            listed("unit", building, f"b{min(block)}", units)
    return seen


@pytest.mark.long
def test_events_equal_what_the_city_did(bureau, portal, query):
    city, past, domain = City(SEED), [], load_domain("real_estate")
    for day in range(1, DAYS + 1):
        is_outage = day in (9, 21)
        if day > 1 and not is_outage:
            city.live(day)
        past.append(deepcopy(city.estates))
        shown = city.estates[-2:] if is_outage else city.estates
        bureau.crawl(day, *sightings(bureau, domain, shown), status="incomplete" if is_outage else "complete")
        if day % 4 == 0:
            portal.crawl(day, *sightings(portal, domain, past[-1 - LAG_DAYS]))
        if day == DAYS // 2:
            assert sorted(query(EVENTS)) == sorted(city.events)
    assert {event for _, event, _ in city.events} == {"listed", "already_sold", "sold", "returned", "withdrawn"}
    assert sorted(query(EVENTS)) == sorted(city.events)
    everything = "select to_json(event) from real_estate.event as event order by all"
    updated = query(everything)
    (bureau.root / "data" / "warehouse.duckdb").unlink()
    assert query(everything) == updated
