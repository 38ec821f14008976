-- One row per product and offer of it, the cheapest first within each currency.
-- is_in_stock: The shop does not say that it is out of stock.
-- condition: new, used or refurbished.
-- kind: product, bundle, deposit, service, contract, rental or buy_back.
-- doubt: What waits for review: jump, far_below, size_unstated, unusual_words or unsure_link.
-- is_suspect: There is a doubt.
-- reason: Why the offer is not the new product, or is suspect.
-- is_comparable: The new product, in stock, with a price and a currency, and not suspect.
-- is_lowest: No comparable offer of this product in this currency costs less. Shipping is not added.
-- reason_message: The reason's key and values as JSON, by which the portal words it in Chinese.
{% from 'messages.sql' import english, message %}
{% from 'offers.sql' import doubt, doubted_prices with context %}
with linked as (
    select
        link.product_id, product.title as product_title, link.offer_id, offer.city, offer.site, offer.name,
        offer.price, offer.list_price, offer.currency, offer.availability,
        coalesce(offer.url, offer.source_url) as url, offer.last_seen_at, link.confidence, link.is_bundle,
        offer.availability is distinct from 'OutOfStock' as is_in_stock, {{ doubt() }} is not null as is_suspect,
        link.condition, link.kind, {{ doubt() }} as doubt,
        coalesce(
            link.reason_message, link.reason, doubted.reason,
            if(is_suspect, '{"$message":"offer_doubts.unsure_link","values":{},"text":"the link is not sure"}', null)
        ) as reason,
        offer.seller, offer.shipping_cost
    from {{ ref('offer_match') }} as link
    join {{ ref('offer') }} as offer on offer.id = link.offer_id
    join {{ ref('product') }} as product on product.id = link.product_id
    left join {{ doubted_prices() }} as doubted on doubted.offer_id = offer.id and abs(doubted.price - offer.price) < 1e-4
),
judged as (
    select
        *,
        is_in_stock and coalesce(price > 0, false) and currency is not null
            and condition = 'new' and kind = 'product' and not is_bundle and not is_suspect as is_comparable
    from linked
)
select
    * replace ({{ english('judged.reason') }} as reason),
    is_comparable and price = min(price) filter (is_comparable) over (partition by product_id, currency) as is_lowest,
    {{ message('judged.reason') }} as reason_message
from judged
order by product_id, currency, not is_comparable, price, offer_id
