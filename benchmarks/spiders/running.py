"""What the spiders share: quiet settings, and loading their items into DuckDB in one go."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import duckdb
from scrapy import Spider, signals
from scrapy.crawler import CrawlerProcess

SETTINGS = {
    "LOG_ENABLED": False,
    "LOG_LEVEL": "CRITICAL",  # or each request would still make a log record
    "TELNETCONSOLE_ENABLED": False,
    "COOKIES_ENABLED": False,
    "ROBOTSTXT_OBEY": False,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,  # as Gleanery on loopback
}
TABLES = {
    "project": "id varchar, project_name varchar, address varchar",
    "building": "id varchar, project_id varchar, building_name varchar",
    "unit": "building_id varchar, unit_no varchar, floor integer, gross_area decimal(18, 4), "
    "inner_area decimal(18, 4), usage varchar, sale_status varchar, total_price decimal(18, 2), "
    "unit_price decimal(18, 2)",
}


def main(spider: type[Spider], schema: str = "real_estate", tables: dict[str, str] = TABLES) -> None:
    """Crawl from the command line's START_URL into its DATABASE, with its CITY. Each item names its `table`."""
    start_url, database, city = sys.argv[1:]
    rows = defaultdict(list)

    def keep(item: dict[str, Any]) -> None:
        rows[item.pop("table")].append(item)

    process = CrawlerProcess(SETTINGS)
    crawler = process.create_crawler(spider)
    crawler.signals.connect(keep, signals.item_scraped)
    process.crawl(crawler, start_urls=[start_url])
    process.start()
    with duckdb.connect(database) as connection:
        connection.execute(f"create schema {schema}")
        for table, columns in tables.items():
            spool = Path(database).with_name(f"{table}.json")
            spool.write_text(json.dumps(rows[table]))
            connection.execute(f"create table {schema}.{table} ({columns}, city varchar default '{city}')")
            connection.execute(f"insert into {schema}.{table} by name from read_json('{spool}', sample_size = -1)")


def amount(text: str | None) -> str | None:
    """`53.55 平方米` without its unit. Zero means that the site does not say."""
    number = next(iter((text or "").split()), "").replace(",", "")
    return number if number.strip("0.") else None
