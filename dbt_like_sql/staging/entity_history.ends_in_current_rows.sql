-- In each city, history has as many open rows as there are current ones, and no row ends before it begins.
with history as (
    select city, count(*) filter (valid_to is null) as open_rows, count(*) filter (valid_to <= valid_from) as reversed
    from {{ ref(name ~ '_history') }}
    group by city
),
present as (
    select city, count(*) as current_rows from {{ ref(name) }} group by city
)
select {{ name | text }} as entity, *
from history full join present using (city)
where coalesce(open_rows, 0) <> coalesce(current_rows, 0) or reversed > 0
