{# The kind of use that a site's own text stands for. A text that names a home and another, as 住宅、商业, is mixed. #}
{% macro use_kind(usage) %}
{% set kinds = ['parking', 'shop', 'office'] %}
    case
        when {{ usage }} is null then 'unknown'
        when regexp_matches({{ usage }}, {{ words('other_use') }}) then 'other'
        when regexp_matches({{ usage }}, '[、,，/;；+及和兼]') and regexp_matches({{ usage }}, {{ words('home_use') }}) and (
            {% for kind in kinds %}
            {{ 'or' if not loop.first }} regexp_matches({{ usage }}, {{ words(kind ~ '_use') }})
            {% endfor %}
        ) then 'mixed'
        {% for kind in kinds + ['home'] %}
        when regexp_matches({{ usage }}, {{ words(kind ~ '_use') }}) then '{{ kind }}'
        {% endfor %}
        else 'other'
    end
{% endmacro %}
