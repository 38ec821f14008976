-- One row per site's first value of an attribute that events follow, and per change of it.
-- Whether the site shows the record is the attribute '', with the values `new` and `gone`.
with typed as (
    select *, {{ typed_facts }} as said from {{ ref('eventful_observation') }} where entity = {{ name | text }}
),
unfolded as (
    select
        * exclude (facts, corrected_facts, origins, said),
        unnest([
            {attribute: '', value: if(is_gone, 'gone', 'new'), text: null::varchar},
            {% for attribute, values in followed.items() %}
            case when not is_gone {% if values %} and said.{{ attribute | name }}::varchar in ({{ values | map('text') | join(', ') }}) {% endif %}
                -- A change to a value that a person has corrected never happened, and neither does the change back.
                and (corrected_facts is null or (corrected_facts ->> {{ attribute | text }}) = (facts ->> {{ attribute | text }}))
            then {
                attribute: {{ attribute | text }},
                value: said.{{ attribute | name }}::varchar,
                text: origins ->> {{ ('$.' ~ attribute ~ '[1]') | text }}
            } end,
            {% endfor %}
        ], max_depth := 2)
    from typed
)
select
    id, source_id, first_source_id, entity, city, site, parent_id, priority, position, attribute,
    lag(value) over past as previous_value,
    value,
    lag(valid_from) over past as previous_at,
    valid_from as changed_at,
    lag(revision) over past as previous_revision,
    revision,
    lag(snapshot) over past as previous_snapshot,
    if(is_gone, null, snapshot) as snapshot,
    source_url,
    -- The same text with another value was only read differently.
    is_silent or (text = lag(text) over past) is true
        -- Only a change is news in imported history and in the crawl that follows it.
        or (is_from_import and previous_value is null) as is_silent
from unfolded
where value is not null
window past as (partition by first_source_id, attribute order by valid_from)
qualify value is distinct from previous_value
