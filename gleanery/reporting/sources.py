"""The report's first sheet: how fresh and complete each site's data is."""

from dataclasses import dataclass
from datetime import date, datetime

import duckdb

from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.health import SiteHealth, site_health
from gleanery.reporting.declaration import Column
from gleanery.reporting.period import Period
from gleanery.reporting.workbook import Table

_PUBLISHED = """
    select city, site, domain, first_seen_at::date, published_crawl_at, stated_records, collected_records
    from quality.partition left join quality.crawl using (city, site)"""

_STATES = {
    "ok": ("Complete", "完整"),
    "new": ("Not crawled yet", "尚未抓取"),
    "incomplete": ("Incomplete", "不完整"),
    "unfinished": ("Crawl not finished", "抓取未完成"),
    "held back": ("Latest crawl held back by a check", "最近一次抓取未通过检查"),
    "blocked": ("Blocked by the site", "被网站拦截"),
    "failed": ("Latest crawl failed", "最近一次抓取失败"),
    "removed": ("No longer followed", "已不再抓取"),
}
_FRESHNESS = {
    "fresh": ("Up to date", "最新"),
    "none": ("No data for this period", "本期无数据"),
    "uncrawled": ("Not crawled in this period", "本期未抓取"),
    "stale": ("Overdue for a crawl", "抓取已逾期"),
    "begun": ("First crawled within this period", "本期才开始抓取"),
}
_COLUMNS = {
    "site": Column(label=("Site", "站点")),
    "city": Column(label=("City", "城市"), words={"all": ("All", "全部")}),
    "freshness": Column(label=("Freshness", "时效"), words=_FRESHNESS),
    "state": Column(label=("Completeness", "完整性"), words=_STATES),
    "crawled_at": Column(label=("Data as of", "数据截至")),
    "stated": Column(label=("Rows the site states", "网站声明条数"), format="whole"),
    "collected": Column(label=("Of those, read", "其中已读取"), format="whole"),
}


@dataclass(frozen=True)
class Source:
    """A site in one city, as the warehouse has it."""

    city: str
    site: str
    domain: str
    first_day: date | None = None
    crawled_at: datetime | None = None
    stated: int | None = None
    collected: int | None = None


def list_sources(project: Project, connection: duckdb.DuckDBPyConnection) -> list[Source]:
    """The project's sites, published or not, and the removed ones whose data stays."""
    sources = [Source(one.city, one.site.name, project.domain_of(one).name) for one in project.partitions.values()]
    sources += [Source(*row) for row in connection.execute(_PUBLISHED).fetchall()]
    return list({(source.city, source.site): source for source in sources}.values())


def sources_table(project: Project, sources: list[Source], period: Period) -> Table:
    """A row for each site, those with a reservation first and marked."""
    wanted = {(source.city, source.site) for source in sources}
    partitions = [one for one in project.partitions.values() if _place(one) in wanted]
    healths = {_place(health.partition): health for health in site_health(project, partitions)}
    sound, doubtful = [], []
    for source in sorted(sources, key=lambda source: (source.domain, source.city, source.site)):
        health = healths.get((source.city, source.site))
        freshness, state = _freshness(source, health, period), health.condition if health else "removed"
        counts = (source.stated, source.collected) if source.stated else (None, None)
        row = (source.site, source.city, freshness, state, source.crawled_at, *counts)
        if (freshness, state) == ("fresh", "ok"):
            sound.append(row)
        else:
            doubtful.append(row)
    note = (
        f"Sites that are up to date, complete and followed since before the period: {len(sound)} of {len(sources)}. "
        "Completeness is that of each site's latest crawl.",
        f"{len(sources)} 个站点中，{len(sound)} 个数据最新、完整，且在本期之前已开始抓取。"
        "完整性以各站点最近一次抓取为准。",
    )
    return Table(("Sources", "数据来源"), [note], _COLUMNS, [*doubtful, *sound], marked_rows=len(doubtful))


def _place(partition: Partition) -> tuple[str, str]:
    return partition.city, partition.site.name


def _freshness(source: Source, health: SiteHealth | None, period: Period) -> str:
    if source.crawled_at is None or source.first_day is None or source.first_day > period.until:
        return "none"
    confirmed_at = (health and health.confirmed_at) or source.crawled_at
    if confirmed_at.astimezone(source.crawled_at.tzinfo).date() < period.since:
        return "uncrawled"
    if health and health.is_stale() and source.crawled_at.date() <= period.until:
        return "stale"
    return "begun" if source.first_day >= period.since else "fresh"
