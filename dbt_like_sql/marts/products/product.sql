-- One row per product of the catalogue.
-- id: The catalogue's own id.
-- price: The catalogue's reference price, in `currency` where the catalogue states one.
-- specifications: The catalogue's other columns, as a JSON object.
select id, title, brand, model, category, price, currency, description, specifications
from {{ source(
    'products/product.parquet', id='varchar', title='varchar', brand='varchar', model='varchar', category='varchar',
    price='decimal(18, 2)', currency='varchar', description='varchar', specifications='varchar'
) }}
order by id
