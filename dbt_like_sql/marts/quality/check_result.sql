-- One row per check of each site's latest crawl.
-- is_blocking: If it fails, the site keeps its last good data.
-- description_message: The description's key and values as JSON, by which the portal words it in Chinese.
{% from 'messages.sql' import english, message %}
select
    * replace ({{ english('result.description') }} as description),
    {{ message('result.description') }} as description_message
from {{ report(
    'checks', city='varchar', site='varchar', name='varchar', is_passed='boolean', is_blocking='boolean',
    description='varchar'
) }} as result
