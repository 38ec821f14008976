-- No two rows of an entity share an id.
select {{ name | text }} as entity, id, count(*) as copies from {{ ref(name) }} group by id having copies > 1
