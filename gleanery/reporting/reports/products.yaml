sheets:
  - title: [Lowest prices, 最低价]
    note:
      - "Each catalogue product's lowest price at the end of the period, against the end of the period before.\nOnly new goods in stock count. A price is blank if no shop had such an offer."
      - "目录中各商品本期末的最低价，与上期末相比。\n只计有货的全新商品；没有此类报价时留空。"
    sql: |
      with closing as (
          select
              product_id, currency, day, min(price) as lowest_price, first(site order by price, offer_id) as site,
              count(distinct site) as shops
          from products.price_history
          join (values ($until), ($since - 1)) as ends (day)
              on valid_from::date <= day and (valid_to is null or valid_to::date > day)
          where is_comparable and (day < $since or (select max(last_seen_at)::date from products.offer) >= $since)
          group by all
      ),
      latest as (from closing where day = $until),
      earlier as (
          select product_id, currency, lowest_price as price_before, site as site_before from closing where day < $since
      )
      select
          product_id, title || if(count(*) over (partition by product_id) > 1, ' (' || currency || ')', '') as title,
          currency, lowest_price, price_before,
          lowest_price / nullif(price_before, 0) - 1 as change, site, site_before, shops
      from latest
      full join earlier using (product_id, currency)
      right join (select id as product_id, title from products.product) using (product_id)
      order by abs(change) desc nulls last, product_id, currency
    charts:
      - {title: [Largest moves of the lowest price, 最低价涨跌幅最大的商品], type: bar, categories: title, values: change, rows: 10}

  - title: [Price changes, 调价记录]
    note: [Every move of a shop's price that a crawl found in this period., 本期抓取到的各店铺调价。]
    sql: |
      select changed_at::date as day, site, name, currency, previous_price, price, change, url
      from products.price_change
      where changed_at::date between $since and $until
      qualify row_number() over (partition by offer_id, changed_at) = 1
      order by change, site, name

columns:
  product_id: {label: [Id, 商品编号]}
  title: {label: [Product, 商品]}
  name: {label: [Offer, 商品名称]}
  currency: {label: [Currency, 币种]}
  lowest_price: {label: [Lowest price, 最低价], format: decimal}
  price_before: {label: [Lowest before, 上期最低价], format: decimal}
  previous_price: {label: [Old price, 原价], format: decimal}
  price: {label: [New price, 现价], format: decimal}
  change: {label: [Change, 涨跌幅], format: percent_change}
  site: {label: [Shop, 店铺]}
  site_before: {label: [Cheapest shop before, 上期最低价店铺]}
  shops: {label: [Shops, 在售店铺数], format: whole}
  day: {label: [Day, 日期]}
  url: {label: [Page, 网址]}
