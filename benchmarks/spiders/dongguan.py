"""Dongguan's projects, buildings and units: python -m benchmarks.spiders.dongguan START_URL DATABASE CITY"""

from collections.abc import Iterator
from typing import Any

from scrapy import FormRequest, Spider

from benchmarks.spiders.running import amount, main

STATUSES = {"saleable": "for_sale", "sold": "sold", "forSale": "not_yet_for_sale", "unsaleable": "not_for_sale"}


class Dongguan(Spider):
    name = "dongguan"
    handle_httpstatus_list = [404]  # a unit without a page is still known from its grid

    def parse(self, response: Any, **_: Any) -> Iterator[Any]:
        hidden = {field.attrib["name"]: field.attrib.get("value", "") for field in response.css("input[type=hidden]")}
        for town in response.css("#townName option::attr(value)").getall():
            yield FormRequest(response.url, formdata=hidden | {"townName": town}, callback=self.parse_town)

    def parse_town(self, response: Any) -> Iterator[Any]:
        for row in response.xpath("//table[@id='resultTable']/tr[td/a]"):
            name, address = (cell.text for cell in row.root.xpath("td[position() < 3]/a"))
            link = row.xpath("td[1]/a/@href").get()
            yield {"table": "project", "id": link, "project_name": name, "address": address}
            yield response.follow(link, self.parse_project, cb_kwargs={"project_id": link})

    def parse_project(self, response: Any, project_id: str) -> Iterator[Any]:
        if response.status == 404:
            return
        for cell in response.xpath("//table[starts-with(@id, 'houseTable')]/tr/td[2]/a"):
            link = cell.attrib["href"]
            yield {"table": "building", "id": link, "project_id": project_id, "building_name": cell.root.text}
            yield response.follow(link, self.parse_grid, cb_kwargs={"building_id": link})

    def parse_grid(self, response: Any, building_id: str) -> Iterator[Any]:
        if response.status == 404:
            return
        for row in response.xpath("//table[@id='roomTable']/tr[td/table]"):
            floor = row.xpath("td[1]/text()").re_first(r"-?\d+")
            for cell in row.xpath("td[2]//td[@title]"):
                tip = dict(line.strip().partition("：")[::2] for line in cell.attrib["title"].splitlines())
                link = cell.root.find("a")
                unit = {
                    "table": "unit",
                    "building_id": building_id,
                    "unit_no": "".join(cell.root.itertext()).strip(),
                    "floor": floor,
                    "gross_area": amount(tip.get("建筑面积")),
                    "usage": tip.get("规划用途"),
                    "sale_status": STATUSES.get(cell.attrib.get("class")),
                    "total_price": amount(tip.get("公示价格")),
                    "unit_price": amount(tip.get("公示单价")),
                }
                if link is None:
                    yield unit
                else:
                    yield response.follow(link.get("href"), self.parse_unit, cb_kwargs={"unit": unit})

    def parse_unit(self, response: Any, unit: dict[str, Any]) -> Iterator[Any]:
        if response.status != 404:
            unit["inner_area"] = amount(response.xpath("//div[@class='content']/table/tr[3]/td[4]/text()").get())
        yield unit


if __name__ == "__main__":
    main(Dongguan)
