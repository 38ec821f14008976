{# The kind of use that a site's own text stands for. A text that names several, such as 住宅、商业, is mixed. #}
{% macro use_kind(usage) %}
{% set homes = '住宅|住房|居住|公寓|别墅|洋房|商住|residential|apartment|flat|house|villa|home' %}
{% set kinds = {
    'parking': '车位|车库|停车|parking|garage',
    'shop': '商业|商铺|商服|商用|店|门面|门市|营业|retail|shop|commercial',
    'office': '办公|写字楼|office',
} %}
    case
        when {{ usage }} is null then 'unknown'
        when regexp_matches({{ usage }}, '^非住|非居|配套|附属|储藏|储物|non-?residential', 'i') then 'other'
        when regexp_matches({{ usage }}, '(?:商务|商业|酒店式?|办公)型?公寓') then 'other'
        when regexp_matches({{ usage }}, '[、,，/;；+及和兼]') and regexp_matches({{ usage }}, '{{ homes }}', 'i')
            and regexp_matches({{ usage }}, '{{ kinds.values() | join('|') }}', 'i') then 'mixed'
        {% for kind, pattern in kinds.items() %}
        when regexp_matches({{ usage }}, '{{ pattern }}', 'i') then '{{ kind }}'
        {% endfor %}
        when regexp_matches({{ usage }}, '{{ homes }}', 'i') then 'home'
        else 'other'
    end
{% endmacro %}
