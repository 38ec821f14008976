-- One row per current offer that is linked to no product.
-- nearest_product_id: The product that came closest, if any resembles it.
-- evidence: What spoke for and against that product.
-- kind: accessory, or one of those of `offer_match`.
-- accessory_of: The nearest product, if this is an accessory whose title names that product's model.
-- evidence_signs: The evidence as codes, by which the portal words it in Chinese.
-- reason_message: The reason's key and values as JSON, by which the portal words it in Chinese.
{% from 'messages.sql' import english, message %}
select
    offer.id as offer_id, offer.city, offer.site, offer.name, offer.brand, offer.price, offer.currency,
    offer.availability, coalesce(offer.url, offer.source_url) as url,
    nearest.product_id as nearest_product_id, nearest.confidence, nearest.evidence,
    nearest.condition, nearest.kind, {{ english('nearest.reason') }} as reason,
    if(nearest.kind = 'accessory' and 'named' in nearest.evidence_signs, nearest.product_id, null) as accessory_of,
    nearest.evidence_signs, {{ message('nearest.reason') }} as reason_message
from {{ ref('offer') }} as offer
left join {{ source(
    'products/near_miss.parquet', offer_id='varchar', product_id='varchar', confidence='double', evidence='varchar',
    condition='varchar', kind='varchar', reason='varchar', evidence_signs='varchar[]'
) }} as nearest on nearest.offer_id = offer.id
where offer.id not in (select offer_id from {{ ref('offer_match') }})
order by offer.site, offer.name, offer.id
