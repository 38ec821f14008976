-- One row per link from a current offer to a product of the catalogue.
-- confidence: From 0 to 1. A decided link has 1.
-- is_decided: A person accepted this link.
-- is_bundle: The offer holds other products too, so its price is not this product's.
-- evidence: What spoke for and against the link.
select offer_id, product_id, confidence, is_decided, is_bundle, evidence
from {{ source(
    'products/offer_match.parquet', offer_id='varchar', product_id='varchar', confidence='double',
    is_decided='boolean', is_bundle='boolean', evidence='varchar'
) }}
where offer_id in (select id from {{ ref('offer') }})
order by product_id, offer_id
