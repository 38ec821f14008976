"""The weekly report, as the portal's buttons download it."""

import html
import re
from io import BytesIO

from python_calamine import CalamineWorkbook

from gleanery.project.folder import load_project
from gleanery.warehouse.reading import connect


def sheets_behind(portal, page, **asked):
    [address] = re.findall(r'href="(/report\.xlsx[^"]*)"', portal.get(page).text)
    book = CalamineWorkbook.from_filelike(BytesIO(portal.get(html.unescape(address), **asked).content))
    rows = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {name: [row for row in found if row[1] != ""][1:] for name, found in rows.items()}


def test_the_reports_on_prices_and_news_agree_with_the_marts(built, portal):
    with connect(load_project(built.root)) as connection:
        lowest = "select product_id, currency, lowest_price::double from products.lowest_price where lowest_price > 0"
        prices = connection.execute(lowest).fetchall()
        [(mentions,)] = connection.execute("""
            select count(*) from news.article
            where is_advertisement is not true and coalesce(published_at, first_seen_at)::date
                - (select max(published_crawl_at)::date from quality.crawl) between -6 and 0""").fetchall()
    sheets = sheets_behind(portal, "/products")
    assert prices and {(row[0], row[2], row[3]) for row in sheets["Lowest prices"] if row[3]} == set(prices)
    assert {tuple(row[2:4]) for row in sheets["Sources"]} == {("First crawled within this period", "Complete")}
    sheets = sheets_behind(portal, "/news", headers={"Accept-Language": "zh-CN"})
    assert sum(row[3] for row in sheets["热点专题"]) == sum(row[1] for row in sheets["每日提及"]) == mentions > 0
    assert sum(row[1] for row in sheets["各主题提及"]) == mentions
    assert portal.get("/report.xlsx?since=soon").status_code == 400
