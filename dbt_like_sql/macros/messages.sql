{# The English of a text that `messages.to_column` stored. #}
{% macro english(stored) %}coalesce({{ message(stored) }} ->> 'text', {{ stored }}){% endmacro %}

{# Its key and values as JSON, or null for plain text. The portal words a column `x` by its `x_message`. #}
{% macro message(stored) %}if(starts_with({{ stored }}, '{"$message":'), {{ stored }}, null){% endmacro %}
