-- An offer is linked to a product at most once.
select offer_id, product_id, count(*) as links
from {{ ref('offer_match') }}
group by all
having links > 1
