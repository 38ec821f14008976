-- One row per district, kind of use and day, week or month: the stock at the period's end, and the sales within it.
-- materialized: view
-- use_kind: `home`, `shop`, `office`, `parking`, `mixed`, `other` or `unknown`; `all` is their total.
-- period: `day`, `week` (from Monday) or `month`.
-- units: Units that the sites list, whatever their status; or the total that they state, where they list none.
-- area_for_sale: Gross area of the units for sale, in square metres.
-- area_sold: Gross area of the units sold, in square metres.
-- sell_through: Units sold, as a share of those sold, reserved or for sale. Blank while any is `in_doubt`.
-- weighted_unit_price: Yuan per square metre: price over gross area of the units that show both.
-- in_doubt: Units whose status word waits for review, or whose project's number of sold units cannot be known.
-- is_derived: Some figures come from stated counts, or from a site that lists only unsold units.
-- sales_area: Gross area of the period's sales, in square metres.
-- sales_value: Price of those of them that show one and an area, in yuan.
-- sales_unit_price: Their price over their area, in yuan per square metre.
{% from 'figures.sql' import figures with context %}
{{ figures(['city', 'district']) }}
