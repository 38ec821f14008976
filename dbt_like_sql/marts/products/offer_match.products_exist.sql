-- Every link leads to a product of the catalogue.
select offer_id, product_id
from {{ ref('offer_match') }}
where product_id not in (select id from {{ ref('product') }})
