-- One row per product and offer of it, the cheapest first within each currency.
-- is_in_stock: The shop does not say that it is out of stock.
-- is_suspect: Nobody has confirmed the link, and it is under 0.6 sure or under a quarter of the product's usual price:
--     the median of each shop's dearest offer, since linked accessories may outnumber the product itself.
-- is_comparable: In stock, with a price and a currency, no bundle and not suspect.
-- is_lowest: No comparable offer of this product in this currency costs less.
with dearest as (
    select link.product_id, offer.currency, max(offer.price) as price
    from {{ ref('offer_match') }} as link
    join {{ ref('offer') }} as offer on offer.id = link.offer_id
    where not link.is_bundle
    group by link.product_id, offer.currency, offer.site
),
usual as (
    select product_id, currency, median(price) as price from dearest group by product_id, currency
),
linked as (
    select
        link.product_id, product.title as product_title, link.offer_id, offer.city, offer.site, offer.name,
        offer.price, offer.list_price, offer.currency, offer.availability,
        coalesce(offer.url, offer.source_url) as url, offer.last_seen_at, link.confidence, link.is_bundle,
        offer.availability is distinct from 'OutOfStock' as is_in_stock,
        not link.is_decided and (link.confidence < 0.6 or coalesce(offer.price * 4 < usual.price, false)) as is_suspect
    from {{ ref('offer_match') }} as link
    join {{ ref('offer') }} as offer on offer.id = link.offer_id
    join {{ ref('product') }} as product on product.id = link.product_id
    left join usual on usual.product_id = link.product_id and usual.currency is not distinct from offer.currency
),
judged as (
    select
        *,
        is_in_stock and coalesce(price > 0, false) and currency is not null and not is_bundle and not is_suspect
            as is_comparable
    from linked
)
select
    *,
    is_comparable and price = min(price) filter (is_comparable) over (partition by product_id, currency) as is_lowest
from judged
order by product_id, currency, not is_comparable, price, offer_id
