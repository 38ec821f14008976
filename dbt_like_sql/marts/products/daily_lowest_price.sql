-- One row per product, currency and day on which it had a comparable offer, up to the last crawl.
-- materialized: view
-- day: In the shop's time zone.
-- lowest_price: The lowest comparable price at any time of that day.
-- site: The shop that had it.
with periods as (
    select
        history.*, timezone(zone.timezone, valid_from)::date as first_day,
        timezone(
            zone.timezone,
            coalesce(valid_to - interval 1 microsecond, (select max(last_seen_at) from {{ ref('offer') }}))
        )::date as last_day
    from {{ ref('price_history') }} as history
    join (
        select site, min(timezone) as timezone from {{ ref('quality.partition') }} group by site
    ) as zone using (site)
    where is_comparable
),
days as (
    select *, first_day + unnest(range(greatest(last_day - first_day, 0) + 1))::integer as day from periods
)
select
    product_id, currency, day, min(price) as lowest_price, first(site order by price, offer_id) as site,
    first(offer_id order by price, offer_id) as offer_id, count(distinct site) as shops
from days
group by product_id, currency, day
order by product_id, currency, day
