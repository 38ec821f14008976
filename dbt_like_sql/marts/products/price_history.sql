-- One row per product, current offer of it, and period in which that offer's price and stock stayed the same.
-- valid_to: Empty for the present period.
with versions as (
    select
        id, site, price, currency, availability, valid_from, valid_to,
        (price, currency, availability, valid_from)
            is distinct from lag((price, currency, availability, valid_to)) over by_time as is_new_period
    from {{ ref('offer_history') }}
    where id in (select offer_id from {{ ref('offer_match') }})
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
select link.product_id, periods.*, link.is_bundle
from periods
join {{ ref('offer_match') }} as link using (offer_id)
order by product_id, offer_id, valid_from
