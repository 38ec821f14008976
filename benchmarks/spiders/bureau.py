"""The generated bureau's projects, buildings and units: python -m benchmarks.spiders.bureau START_URL DATABASE CITY"""

from collections.abc import Iterator
from typing import Any

from scrapy import Spider

from benchmarks.spiders.running import amount, main


class GeneratedBureau(Spider):
    name = "bureau"
    handle_httpstatus_list = [404]  # a unit without a page is still known from its grid

    def parse(self, response: Any, **_: Any) -> Iterator[Any]:
        for row in response.xpath("//table[@id='projects']/tr[td/a]"):
            name, address, _ = row.xpath("td/a/text()").getall()
            link = row.xpath("td[1]/a/@href").get()
            yield {"table": "project", "id": link, "project_name": name, "address": address}
            yield response.follow(link, self.parse_project, cb_kwargs={"project_id": link})
        yield from response.follow_all(css="#next")

    def parse_project(self, response: Any, project_id: str) -> Iterator[Any]:
        for cell in response.xpath("//table[@id='buildings']/tr/td[1]/a"):
            link = cell.attrib["href"]
            yield {"table": "building", "id": link, "project_id": project_id, "building_name": cell.root.text}
            yield response.follow(link, self.parse_grid, cb_kwargs={"building_id": link})

    def parse_grid(self, response: Any, building_id: str) -> Iterator[Any]:
        for row in response.xpath("//table[@id='grid']/tr[td/table]"):
            floor = row.xpath("td[1]/text()").re_first(r"\d+")
            for cell in row.xpath("td[2]//td"):
                tip = dict(line.split("：") for line in cell.attrib["title"].splitlines())
                link = cell.root.find("a")
                unit = {
                    "table": "unit",
                    "building_id": building_id,
                    "unit_no": link.text,
                    "floor": floor,
                    "gross_area": amount(tip["建筑面积"]),
                    "usage": tip["规划用途"],
                    "sale_status": cell.attrib["class"],
                    "total_price": amount(tip["总价"]),
                    "unit_price": amount(tip["单价"]),
                }
                yield response.follow(link.get("href"), self.parse_unit, cb_kwargs={"unit": unit})

    def parse_unit(self, response: Any, unit: dict[str, Any]) -> Iterator[Any]:
        if response.status != 404:
            unit["inner_area"] = amount(response.xpath("//table[@id='unit']/tr[3]/td[4]/text()").get())
        yield unit


if __name__ == "__main__":
    main(GeneratedBureau)
