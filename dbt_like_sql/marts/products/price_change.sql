-- One row per offer, and product of it, each time its price moved within one currency.
-- product_id: Empty for an offer that is linked to no product.
-- change: The move as a share of the previous price: -0.05 is five per cent down.
{% from 'offers.sql' import all_links with context %}
with priced as (
    select
        id, site, name, url, currency, price, valid_from,
        lag(price) over (partition by id, currency order by valid_from) as previous_price
    from {{ ref('offer_history') }}
    where price is not null
)
select
    valid_from as changed_at, link.product_id, priced.id as offer_id, site, name, currency, previous_price, price,
    round((price - previous_price) / nullif(previous_price, 0), 4) as change, url
from priced
left join {{ all_links() }} as link on link.offer_id = priced.id
where price <> previous_price
    -- A person's correction is no move, where it begins or where the site only rewords the price that it overruled.
    and not exists (
        from {{ ref('quality.correction') }} as fix
        where fix.id = priced.id and attribute = 'price' and (
            fix.valid_from = priced.valid_from
            or (fix.valid_to = priced.valid_from and try_cast(site_value as decimal(18, 4)) = price)
        )
    )
order by changed_at desc, offer_id, product_id
