{# Every link to a product, also those of withdrawn offers. #}
{% macro all_links() %}{{ source(
    'products/offer_match.parquet', offer_id='varchar', product_id='varchar', confidence='double',
    is_decided='boolean', is_bundle='boolean', evidence='varchar', condition='varchar', kind='varchar', reason='varchar',
    evidence_signs='varchar[]'
) }}{% endmacro %}

{# Each price that an offer has had and that waits to be confirmed. #}
{% macro doubted_prices() %}(
    select offer_id, price, doubt, reason
    from {{ source('products/judged_price.parquet', offer_id='varchar', price='double', doubt='varchar', reason='varchar') }}
    where doubt is not null
){% endmacro %}

{# Why a linked offer's price may not be the product's, or null. Needs `link` and `doubted`. #}
{% macro doubt() %}coalesce(doubted.doubt, case when not link.is_decided and link.confidence < 0.6 then 'unsure_link' end){% endmacro %}
