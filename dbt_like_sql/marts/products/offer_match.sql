-- One row per link from a current offer to a product of the catalogue.
-- confidence: From 0 to 1. A decided link has 1.
-- is_decided: A person accepted this link.
-- is_bundle: The offer holds other products too, so its price is not this product's.
-- evidence: What spoke for and against the link.
-- condition: new, used or refurbished.
-- kind: product, bundle, deposit, service, contract, rental or buy_back.
-- reason: Why the offer is not the new product.
-- evidence_signs: The evidence as codes, by which the portal words it in Chinese.
-- reason_message: The reason's key and values as JSON, by which the portal words it in Chinese.
{% from 'messages.sql' import english, message %}
{% from 'offers.sql' import all_links with context %}
select
    offer_id, product_id, confidence, is_decided, is_bundle, evidence, condition, kind,
    {{ english('link.reason') }} as reason, evidence_signs, {{ message('link.reason') }} as reason_message
from {{ all_links() }} as link
where offer_id in (select id from {{ ref('offer') }})
order by product_id, offer_id
