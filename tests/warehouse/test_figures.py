"""Stock, sales and prices by place, period and kind of use."""

from decimal import Decimal


def test_figures_by_period_use_and_basis(bureau, portal, feed, query):
    unsold_only = feed("south/bureau")

    def listed(district, *statuses):
        project = bureau.project("青竹园", district=district)
        building = bureau.building(project, "1号楼")
        kinds = [("住宅", 100, 10_000), ("普通住宅", 50, 16_000), ("地下车位", 10, 5_000)]
        units = [
            bureau.unit(building, use, usage=use, gross_area=Decimal(area), unit_price=Decimal(price), sale_status=said)
            for (use, area, price), said in zip(kinds, statuses, strict=True)
        ]
        return project, building, *units

    def counted(available):
        return portal.project("远山府", district="山前区", total_units=40, available_units=available)

    def remaining(name, numbers, **stated):
        project = unsold_only.project(name, **stated)
        building = unsold_only.building(project, "1号楼")
        return project, building, *(unsold_only.unit(building, one, sale_status="for_sale") for one in numbers)

    unlisted = bureau.project("未列府", district="山前区", total_units=90, available_units=80)  # its site lists units
    for day, available in ((1, 30), (5, 26), (12, 26)):
        portal.crawl(day, counted(available))
    bureau.crawl(1, unlisted, *listed("河西区", "for_sale", "for_sale", "for_sale"))
    bureau.crawl(5, unlisted, *listed("河西区", "sold", "sold", "for_sale"))
    bureau.crawl(12, unlisted, *listed("新城区", "sold", "sold", "sold"))
    unsold_only.crawl(1, *remaining("甲园", "123", total_units=10), *remaining("乙园", "12"), *remaining("丙园", "1"))
    unsold_only.crawl(2, *remaining("甲园", "1", total_units=10), *remaining("乙园", "1"))

    assert query("""
        select project_name, for_sale, sold, sell_through, homes_sold, is_derived
        from real_estate.stock_by_project order by city, for_sale, sold""") == [
        ("青竹园", 0, 3, 1.0, 2, False),
        ("远山府", 26, 14, 0.35, 0, True),
        ("乙园", 1, 0, None, 0, True),
        ("甲园", 1, 9, 0.9, 0, True),
    ]
    listed_only = "select for_sale, listed_for_sale, sold, listed_sold from real_estate.stock_by_city order by city"
    assert query(listed_only) == [(26, 0, 17, 3), (2, 2, 9, 0)]
    sales = "select project_name, day(day), units_sold, is_derived from real_estate.sales_per_day order by 2, 3"
    assert query(sales) == [
        ("乙园", 2, 1, True),
        ("甲园", 2, 2, True),
        ("青竹园", 5, 2, False),
        ("远山府", 5, 4, True),
        ("青竹园", 12, 1, False),
    ]
    assert query("""
        select day(period_start), for_sale, units_sold, sell_through, weighted_unit_price, sales_unit_price
        from real_estate.figures_by_city where city = 'north' and use_kind = 'home' and period = 'week'""") == [
        (26, 2, 0, 0.0, 12_000, None),
        (4, 0, 2, 1.0, 12_000, 12_000),
        (11, 0, 0, 1.0, 12_000, None),
    ]
    as_of = "from real_estate.figures_by_district where city = 'north' and use_kind = 'all' and period = 'day'"
    assert query(f"select district, for_sale, sold {as_of} and period_start = '2024-03-08' order by 2") == [
        ("河西区", 1, 2),
        ("山前区", 26, 14),
    ]
    assert query("""
        select units_sold, sold from real_estate.figures_by_project
        where project_name = '青竹园' and use_kind = 'all' and period = 'month'""") == [(3, 3)]


def test_a_project_adds_its_own_word_for_a_kind_of_use(bureau, query):
    (folder := bureau.root / "domains").mkdir(exist_ok=True)
    (folder / "real_estate.yaml").write_text("words: {home_use: [合院]}", "utf-8")
    project = bureau.project("青竹园")
    building = bureau.building(project, "1号楼")
    uses = ("合院", "住宅、商业", "酒店式公寓", "Garage")
    bureau.crawl(1, project, building, *(bureau.unit(building, use, usage=use, sale_status="for_sale") for use in uses))
    kinds = query("select use_kind from real_estate.stock_change where for_sale = 1 order by all")
    assert kinds == [("home",), ("mixed",), ("other",), ("parking",)]
