-- One row per cell of a table that fits no entity. It stays here until a decision gives it one.
-- table_no: The table's position on its page.
-- parent_id: The source id of the record that led to the page.
from {{ site_source(
    'unknown_tables.parquet', table_name='varchar', table_no='integer', row_no='integer', label='varchar',
    text='varchar', parent_entity='varchar', parent_id='varchar', url='varchar', snapshot='varchar'
) }}
