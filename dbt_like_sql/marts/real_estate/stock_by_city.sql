-- One row per city: its stock and how much of it is sold.
-- units: Units that the sites list, whatever their status; or the total that they state, where they list none.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale. Blank while any is `in_doubt`.
-- weighted_unit_price: Yuan per square metre: price over gross area of the units that show both.
-- in_doubt: Units whose status word waits for review, or whose project's number of sold units cannot be known.
-- is_derived: Some figures come from stated counts, or from a site that lists only unsold units.
-- listed_for_sale: The part of `for_sale` that is listed unit by unit, and not taken from a stated count.
-- listed_sold: The same, of `sold`.
{% from 'stock_by_place.sql' import stock_by_place with context %}
{{ stock_by_place(['step.city']) }}
