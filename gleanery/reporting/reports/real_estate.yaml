sheets:
  - title: [Cities, 城市概况]
    note:
      - "All kinds of use. A sale counts on the day a crawl found it, and prices are those shown, not a contract's.\nSales are blank for a period that crawls did not cover."
      - "含各类用途。成交按抓取发现之日计，价格为网站公示价，并非合同价。\n抓取未覆盖的时段，成交留空。"
    sql: |
      with daily as (
          select *, period_start as day, min(day) over (partition by city) as first_day,
              max(weighted_unit_price) filter (use_kind = 'home') over (partition by city, day) as home_price
          from real_estate.figures_by_city
          where period = 'day' and list_contains($cities, city) and period_start <= $until
      )
      select
          city,
          sum(units_sold) filter (day >= $since and day > first_day) as sales,
          sum(units_sold) filter (day >= $before and day < $since and first_day < $before) as sales_before,
          sales - sales_before as sales_change,
          sum(units_returned) filter (day >= $since and day > first_day) as returned,
          last(for_sale order by day) as stock,
          if(sales is null, null, stock) - last(for_sale order by day) filter (day < $since) as stock_change,
          last(sell_through order by day) as sold_share,
          last(sell_through order by day) filter (day < $since) as sold_share_before,
          last(home_price order by day) as average_home_price,
          if(sales is null, null, average_home_price)
              / nullif(last(home_price order by day) filter (day < $since), 0) - 1 as price_change,
          max(day) as as_of,
          bool_or(is_derived) as basis
      from daily
      where use_kind = 'all'
      group by city
      order by sales desc nulls last, city
    charts:
      - {title: [Units sold by city, 各城市成交套数], categories: city, values: [sales, sales_before], rows: 30}

  - title: [Districts, 区域行情]
    note:
      - "Sell-through is sold ÷ (sold + reserved + for sale), and blank while a unit's status is in doubt.\nThe average price is weighted by area, over all units that show one."
      - "去化率 = 已售 ÷（已售 + 已预订 + 可售），有房源状态存疑时留空。\n均价按面积加权，含全部公示价格的房源。"
    sql: |
      with daily as (
          select *, period_start as day, min(day) over (partition by city) as first_day,
              max(day) over (partition by city) as last_day
          from real_estate.figures_by_district
          where period = 'day' and use_kind <> 'all' and list_contains($cities, city) and period_start <= $until
      )
      select
          concat_ws(' ', if(len($cities) > 1, city, null), coalesce(district, '—')) as place,
          use_kind,
          sum(units_sold) filter (day >= $since and day > first_day) as sales,
          if(first_day < $before and last_day >= $before, sum(if(day >= $before and day < $since, units_sold, 0)), null)
              as sales_before,
          sales - sales_before as sales_change,
          last(for_sale order by day) as stock,
          if(sales is null or first_day >= $since, null, stock)
              - coalesce(last(for_sale order by day) filter (day < $since), 0) as stock_change,
          last(sell_through order by day) as sold_share,
          last(sell_through order by day) filter (day < $since) as sold_share_before,
          last(weighted_unit_price order by day) as average_price,
          if(sales is null, null, average_price)
              / nullif(last(weighted_unit_price order by day) filter (day < $since), 0) - 1 as price_change,
          bool_or(is_derived) as basis
      from daily
      group by city, district, use_kind, first_day, last_day
      having last(units order by day) > 0 or sales > 0 or sales_before > 0 or stock_change <> 0
      order by use_kind <> 'home', use_kind, sales desc nulls last, city, district
    charts:
      - title: [Units sold in the leading districts, 主要区域成交套数]
        categories: [place, use_kind]
        values: [sales, sales_before]
        rows: 10

  - title: [New permits, 新增许可证]
    note: [Permits that a crawl first found in this period., 本期首次抓取到的许可证。]
    sql: |
      select city, district, permit_no, project_name, developer, issue_date, found_on, total_units, sale_area
      from real_estate.new_permits
      where is_new and found_on between $since and $until and list_contains($cities, city)
      order by city, found_on desc, permit_no

  - title: [Returned units, 退房]
    note: [Units that were sold and are on offer again., 已售后重新可售的房源。]
    sql: |
      with unit as (
          select id, arg_max(unit_no, valid_from) as unit_no, arg_max(building_id, valid_from) as building_id
          from real_estate.unit_history
          where id in (select id from real_estate.sale where event = 'returned')
          group by id
      ),
      building as (
          select id, arg_max(building_name, valid_from) as building_name from real_estate.building_history group by id
      )
      select
          city, district, project_name, building_name, unit_no, use_kind, day as found_on, units as returned,
          gross_area, total_price, is_derived as basis
      from real_estate.sale
      left join unit on unit.id = sale.id
      left join building on building.id = coalesce(unit.building_id, sale.id)
      where event = 'returned' and day between $since and $until and list_contains($cities, city)
      order by city, day desc, project_name, building_name, unit_no

columns:
  city: {label: [City, 城市]}
  district: {label: [District, 区域]}
  place: {label: [District, 区域]}
  use_kind:
    label: [Use, 用途]
    words:
      home: [Homes, 住宅]
      shop: [Shops, 商业]
      office: [Offices, 办公]
      parking: [Parking, 车位]
      mixed: [Mixed, 混合]
      other: [Other, 其他]
      unknown: [Not stated, 未注明]
  sales: {label: [Sold this period, 本期成交], format: whole}
  sales_before: {label: [Sold the period before, 上期成交], format: whole}
  sales_change: {label: [Change in sales, 成交增减], format: change}
  returned: {label: [Units returned, 退房套数], format: whole}
  stock: {label: [For sale, 可售套数], format: whole}
  stock_change: {label: [Change in stock, 库存增减], format: change}
  sold_share: {label: [Sell-through, 去化率], format: percent}
  sold_share_before: {label: [Sell-through before, 上期去化率], format: percent}
  average_price: {label: [Average price (¥/m²), 均价 (元/m²)], format: whole}
  average_home_price: {label: [Homes' price (¥/m²), 住宅均价 (元/m²)], format: whole}
  price_change: {label: [Change in price, 均价环比], format: percent_change}
  as_of: {label: [As of, 截至]}
  basis: {label: [Basis, 依据], words: {"true": [Derived, 推算], "false": [Each unit, 逐套]}}
  permit_no: {label: [Permit, 许可证号]}
  project_name: {label: [Project, 项目]}
  building_name: {label: [Building, 楼栋]}
  unit_no: {label: [Unit, 房号]}
  developer: {label: [Developer, 开发企业]}
  issue_date: {label: [Issued, 发证日期]}
  found_on: {label: [Found, 发现日期]}
  total_units: {label: [Units, 套数], format: whole}
  sale_area: {label: [Area (m²), 面积 (m²)], format: decimal}
  gross_area: {label: [Area (m²), 面积 (m²)], format: decimal}
  total_price: {label: [Price (¥), 总价 (元)], format: whole}
