"""The weekly report's figures, and the mistakes that it names."""

import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest
from python_calamine import CalamineWorkbook

from gleanery.errors import InputError
from gleanery.project.folder import load_project
from gleanery.reporting.declaration import BUILT_IN, Chart, Column, read_report
from gleanery.reporting.period import Period
from gleanery.reporting.report import write_report
from gleanery.reporting.workbook import Table, write_workbook
from gleanery.steps.warehouse import publish
from gleanery.warehouse.reading import connect

NAME = "=1+1"
WEEK = {"since": date(2024, 3, 11), "until": date(2024, 3, 17)}


@pytest.fixture(scope="module")
def project(module_feed):
    north, south = module_feed("north/bureau"), module_feed("south/bureau")

    def listed(feed, price, statuses):
        estate = feed.project(NAME, district="河西区")
        building = feed.building(estate, "1号楼")
        home = {"usage": "住宅", "gross_area": Decimal(100), "unit_price": Decimal(price)}
        said = ({"s": "sold", "-": "for_sale"}[letter] for letter in statuses)
        units = (feed.unit(building, f"010{n}", sale_status=one, **home) for n, one in enumerate(said, 1))
        return estate, building, *units

    old, new = (north.record("permit", number, permit_no=number, district="河西区") for number in ("001", "002"))
    north.crawl(1, old, *listed(north, 10_000, "-----"))
    north.crawl(10, old, *listed(north, 10_000, "s----"))
    north.crawl(17, old, new, *listed(north, 11_000, "-sss-"))
    south.crawl(1, *listed(south, 8_000, "s-"))
    publish(load_project(north.root))
    return load_project(north.root)


def rows_of(path, sheet):
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name(sheet).to_python()
    header, *body = [row for row in rows if row[1] != ""]
    return [dict(zip(header, row, strict=True)) for row in body]


def test_housing_figures_are_those_of_the_weekly_marts(project, tmp_path):
    write_report(project, path := tmp_path / "week.xlsx", **WEEK)
    north, south = rows_of(path, "Districts")
    with connect(project) as connection:
        before, now = connection.execute("""
            select units_sold, for_sale, sell_through, weighted_unit_price from real_estate.figures_by_district
            where city = 'north' and use_kind = 'home' and period = 'week' and period_start >= '2024-03-04'
            order by period_start""").fetchall()
    shown = ("Sold this period", "For sale", "Sell-through", "Average price (¥/m²)")
    assert tuple(north[label] for label in shown) == now == (3, 2, 0.6, 11_000)
    assert (north["Sold the period before"], north["Sell-through before"]) == (before[0], before[2]) == (1, 0.2)
    assert (north["Change in stock"], north["Change in price"]) == (-2, pytest.approx(0.1))
    assert (south["Sold this period"], south["For sale"], south["Change in stock"]) == ("", 1, "")
    assert south["Change in price"] == south["Sold the period before"] == ""
    city = rows_of(path, "Cities")[0]
    assert [city[label] for label in (*shown[:3], "Units returned")] == [*now[:3], 1]
    assert [row["Permit"] for row in rows_of(path, "New permits")] == ["002"]
    assert [(row["Project"], row["Unit"]) for row in rows_of(path, "Returned units")] == [(NAME, "0101")]
    with ZipFile(path) as parts:
        assert b'<c:min val="0"/>' in parts.read("xl/charts/chart2.xml")
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist() if "worksheets/sheet" in name)


def test_a_lowest_price_is_the_one_that_stands_at_the_end_of_each_period():
    with duckdb.connect() as connection:
        connection.execute("""
            create schema products;
            create table products.offer as select timestamp '2024-03-17 09:00' as last_seen_at;
            create table products.product as from (values ('A', '壶'), ('B', '杯'), ('C', '碗')) as one (id, title);
            create table products.price_history as
            select
                *, 'CNY' as currency, site as offer_id, true as is_comparable,
                make_timestamp(2024, 3, since, 9, 0, 0) as valid_from,
                make_timestamp(2024, 3, until, 9, 0, 0) as valid_to
            from (
                values ('A', 1, 10, 80, 'x'), ('A', 10, 12, 200, 'x'), ('A', 12, 17, 90, 'y'),
                    ('A', 17, null, 150, 'y'), ('B', 1, 17, 8, 'x')
            ) as one (product_id, since, until, price, site)""")
        assert connection.execute(read_report(BUILT_IN / "products.yaml")[1].sheets[0].sql, WEEK).fetchall() == [
            ("A", "壶", "CNY", 150, 200, -0.25, "y", "x", 1),
            ("B", "杯", "CNY", None, 8, None, None, "x", None),
            ("C", "碗", None, None, None, None, None, None, None),
        ]


def test_a_new_district_and_a_quiet_day_count_as_zero(project):
    districts, days = (
        read_report(BUILT_IN / f"{name}.yaml")[1].sheets[at].sql for name, at in (("real_estate", 1), ("news", 2))
    )
    with duckdb.connect() as connection:
        connection.execute(f"""
            attach '{project.warehouse_path}' as built (read_only);
            create schema real_estate; create schema news;
            create table real_estate.figures_by_district as
            from built.real_estate.figures_by_district
            union all
            select * replace ('新区' as district) from built.real_estate.figures_by_district
            where period_start = '2024-03-17';
            create table news.article_story (article_id bigint, is_reprint boolean);
            create table news.article as
            select
                id, 'north' as city, 'x' as site, false as is_advertisement, make_date(2024, 3, id) as published_at,
                date '2024-03-14' as first_seen_at, first_seen_at as last_seen_at
            from (values (12), (14)) as one (id)""")
        asked = WEEK | {"cities": ["north"]}
        assert [(row[0].day, row[1]) for row in connection.execute(days, asked).fetchall()] == [
            (12, 1),
            (13, 0),
            (14, 1),
        ]
        rows = connection.execute(districts, asked | {"before": date(2024, 3, 4)}).fetchall()
        assert [row[2:7] for row in rows if row[0] == "新区"] == [(3, 0, 3, 2, 2)]


def test_a_ranking_ends_with_its_last_bar_and_its_axis_shows_per_cent(tmp_path):
    columns = {"name": Column(label="Name"), "change": Column(label="Change", format="percent_change")}
    chart = Chart(title="Moves", type="bar", categories="name", values="change")
    table = Table(("Moves",), [], columns, [("a", -0.1), ("b", 0.05), ("c", 0), ("d", None)], [chart])
    write_workbook(path := tmp_path / "moves.xlsx", [table], Period(**WEEK), "en")
    with ZipFile(path) as parts:
        drawn = parts.read("xl/charts/chart1.xml").decode()
    assert "$B$23:$B$24" in drawn
    assert '<c:numFmt formatCode="+0.0%' in drawn


def test_the_first_sheet_marks_sites_without_fresh_data(project, tmp_path, cli):
    result = cli("report", str(path := tmp_path / "周报.xlsx"), "--language", "zh", "--project", str(project.root))
    assert "2024-03-11 to 2024-03-17" in result.stdout
    assert "marks 4 of 4 sites" in result.stderr
    assert CalamineWorkbook.from_path(path).sheet_names[0] == "数据来源"
    sources = {(row["城市"], row["站点"]): row for row in rows_of(path, "数据来源")}
    assert str(sources["north", "bureau"]["数据截至"]) == "2024-03-17 12:00:00"
    assert sources["south", "bureau"]["时效"] == "本期未抓取"
    assert sources["south", "portal"]["时效"] == "本期无数据"


def test_the_documented_report_works_and_its_mistakes_are_placed(project, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/report.md").read_text(encoding="utf-8")
    [text], path = re.findall(r"```yaml\n(# reports.*?)```", manual, re.DOTALL), tmp_path / "own.xlsx"
    (own := project.root / "reports/real_estate.yaml").parent.mkdir()
    try:
        own.write_text(text, encoding="utf-8")
        write_report(project, path, city="north", **WEEK)
        for right, wrong, message in [
            ("units_sold", "units_sld", r"(?s)line 5: .*units_sld"),
            ("$until", "$untill", "line 5: "),
            ("values: sold", "values: sld", "line 11: .*Did you mean `sold`"),
            ("Sales by project", "Sales/project", "line 3: .*Excel allows"),
        ]:
            own.write_text(text.replace(right, wrong), encoding="utf-8")
            with pytest.raises(InputError, match=message):
                write_report(project, path)
    finally:
        own.unlink()
    assert rows_of(path, "Sales by project") == [{"Project": NAME, "Units sold": 3}]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("week.csv", {}, "ends in .xlsx"),
        ("week.xlsx", {"city": "nort"}, "Did you mean `north`"),
        ("week.xlsx", {"since": date(2024, 4, 1)}, "after the latest crawl, 2024-03-17"),
        ("week.xlsx", {"until": date(1, 1, 1)}, "give a day in the years"),
    ],
)
def test_mistaken_options_are_named(project, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        write_report(project, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
