-- One row per statement that the domain file names as an event, unless another site had already said it.
select
    {{ domain.name | text }} as domain,
    case
        {% for event, rule in entity.events.items() %}
        {% if rule.record %}
        when attribute = '' and value = {{ rule.record | text }}
        {% else %}
        when attribute in ({{ rule.attributes | map('text') | join(', ') }})
            and previous_value is {{ 'null' if rule.first else 'not null' }}
            {% if rule.before %} and previous_value in ({{ rule.before | map('text') | join(', ') }}) {% endif %}
            {% if rule.after %} and value in ({{ rule.after | map('text') | join(', ') }}) {% endif %}
        {% endif %}
        then {{ event | text }}
        {% endfor %}
    end as event,
    * exclude (first_source_id, priority, position, is_silent) replace (
        nullif(attribute, '') as attribute,
        if(attribute = '', null, previous_value) as previous_value,
        if(attribute = '', null, value) as value
    )
from {{ ref('statement') }}
where not is_silent and rowid not in (select number from echo) and event is not null
