-- A lowest price is the price of an offer that is not sold out, in the same currency.
select lowest.product_id, lowest.currency, lowest.lowest_price
from {{ ref('lowest_price') }} as lowest
left join {{ ref('offer') }} as offer on offer.id = lowest.offer_id
where lowest.lowest_price is distinct from offer.price
    or offer.currency <> lowest.currency
    or offer.availability = 'OutOfStock'
