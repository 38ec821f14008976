-- One row per record that may have become another, or come from one, and per record below it, with the time of that.
with recursive doubt (number, source_id, is_open) as (
    values
        {% for a, b, is_open in doubts %}
        ({{ loop.index }}, {{ a | text }}, {{ is_open }}), ({{ loop.index }}, {{ b | text }}, {{ is_open }}),
        {% endfor %}
        (0, '', false)
),
family (source_id, doubted_at, is_open) as (
    select source_id, if(first_seen_at = max(first_seen_at) over (partition by number), first_seen_at, gone_at), is_open
    from doubt
    join {{ ref('observation') }} using (source_id)
    where is_latest
    union
    select child.source_id, doubted_at, is_open
    from family
    join {{ ref('observation') }} as child on child.parent_id = family.source_id
)
from family
