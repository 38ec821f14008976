-- One row per product, offer of it (withdrawn ones too), and period in which that offer's price and stock stayed the same.
-- valid_to: Empty for the present period.
-- is_comparable: The new product, in stock and not suspect, so that this price could be the lowest.
{% from 'offers.sql' import all_links, doubt, doubted_prices with context %}
with versions as (
    select
        id, site, price, currency, availability, valid_from, valid_to,
        (price, currency, availability, valid_from)
            is distinct from lag((price, currency, availability, valid_to)) over by_time as is_new_period
    from {{ ref('offer_history') }}
    where id in (select offer_id from {{ all_links() }})
    window by_time as (partition by id order by valid_from)
),
numbered as (
    select *, count(*) filter (is_new_period) over (partition by id order by valid_from) as period from versions
),
periods as (
    select
        id as offer_id, site, price, currency, availability, min(valid_from) as valid_from,
        case when count(valid_to) = count(*) then max(valid_to) end as valid_to
    from numbered
    group by id, site, price, currency, availability, period
)
select
    link.product_id, periods.*, link.is_bundle, link.condition, link.kind,
    coalesce(periods.price > 0, false) and currency is not null and availability is distinct from 'OutOfStock'
        and link.condition = 'new' and link.kind = 'product' and not link.is_bundle and {{ doubt() }} is null
        as is_comparable
from periods
join {{ all_links() }} as link on link.offer_id = periods.offer_id
left join {{ doubted_prices() }} as doubted on doubted.offer_id = periods.offer_id and abs(doubted.price - periods.price) < 1e-4
order by product_id, periods.offer_id, valid_from
