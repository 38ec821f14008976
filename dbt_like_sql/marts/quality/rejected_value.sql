-- One row per value that could not be read or broke a constraint. The rest of its record is published.
-- materialized: view
-- id: The record's row in the table `domain`.`entity`.
-- text: What the page says.
-- snapshot: The key of the saved page.
-- reason_message: The reason's key and values as JSON, by which the portal words it in Chinese.
{% from 'messages.sql' import english, message %}
with rejection as (
    select *, unnest(from_json(rejected, '[["varchar"]]')) as item
    from {{ ref('staging.source_record') }}
    where rejected is not null
)
select
    domain, entity, id, city, site, item[1] as attribute, item[2] as label, item[3] as text,
    {{ english('item[4]') }} as reason,
    pages -> item[5]::integer ->> 0 as url, pages -> item[5]::integer ->> 1 as snapshot,
    {{ message('item[4]') }} as reason_message
from rejection
