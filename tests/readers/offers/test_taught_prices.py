from decimal import Decimal

import pytest

from gleanery.project.domain_files import load_domain
from gleanery.readers.offers.corrections import corrected
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.vocabulary import compile_vocabulary


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("2件 ¥99.50", "99.50"),
        ("满2件每件99元", "99"),
        ("Pack of 4: $666.48", "666.48"),
        ("99,00 € 120,00 €", "99"),
        ("¥99 ¥120", "99"),
        ("99.5 / 500g", "99.5"),
    ],
)
def test_a_taught_price_is_the_number_beside_the_currency(text, price):
    vocabulary = compile_vocabulary(load_domain("products"))
    assert corrected(Offer(name="水壶"), {"price": [text]}, "pin", vocabulary).price == Decimal(price)
