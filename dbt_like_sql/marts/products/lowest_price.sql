-- One row per product and currency, with the cheapest offer that is in stock.
-- lowest_price: Empty when no offer is comparable, as when all are sold out.
-- highest_price: The highest among the comparable offers.
-- site: The shop that has the lowest price.
with counted as (
    select
        product_id, product_title, currency,
        min(price) filter (is_comparable) as lowest_price,
        max(price) filter (is_comparable) as highest_price,
        count(*) as offers,
        count(*) filter (is_in_stock) as offers_in_stock,
        count(distinct site) as shops,
        min(offer_id) filter (is_lowest) as offer_id
    from {{ ref('product_offer') }}
    where currency is not null
    group by all
)
select counted.*, cheapest.site, cheapest.name, cheapest.url
from counted
left join {{ ref('product_offer') }} as cheapest using (product_id, offer_id)
order by product_id, counted.currency
