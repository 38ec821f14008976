-- One row per state of one site's record, and value in it that a person has corrected.
with corrected (source_id, revision, attribute, decision, text, typed) as (
    values
    {% for one in corrected %}
        ({{ one.decision.subject.record | text }}, {{ one.state.revision }}, {{ one.decision.subject.attribute | text }},
            {{ one.decision.id | text }}, {{ one.decision.subject.text | text }},
            {{ one.decision.choice.get('value', '') | text }}){{ "," if not loop.last }}
    {% endfor %}
)
select
    {{ domain.name | text }} as domain, seen.entity, coalesce(member.id, source_id) as id, seen.city, seen.site, source_id,
    attribute, facts ->> attribute as value, site_facts ->> attribute as site_value, text, typed, decision,
    valid_from, valid_to
from corrected
join {{ ref('observation') }} as seen using (source_id, revision)
left join {{ ref('member') }} as member using (source_id)
where gone_at is null
