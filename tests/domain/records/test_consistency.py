from datetime import UTC, datetime
from decimal import Decimal

from gleanery.domain.consistency import checked
from gleanery.domain.sighting import Fact, Sighting
from gleanery.project.domain import Domain

AREA = {"type": "area", "min": 1, "max": 500}
DOMAIN = Domain(
    name="halls",
    entities={
        "hall": {"key": "name", "attributes": {"name": {}}},
        "room": {
            "parent": "hall",
            "key": "code",
            "attributes": {
                "code": {"pattern": r"R\d+"},
                "use": {"required": True},
                "outer": AREA,
                "inner": AREA,
                "cost": {"type": "money"},
            },
            "rules": ["inner <= outer"],
        },
    },
)


def seen(entity="room", record_id="r", parent_id="h", **values):
    facts = {name: Fact(value, name, str(value)) for name, value in values.items()}
    return Sighting(entity, record_id, parent_id, "snapshot", "http://halls.test/", datetime.now(UTC), facts)


def judged(*rooms):
    """The attributes that stay, and each rejected one with its reason."""
    sightings = [each for each in checked(DOMAIN, [*rooms, seen("hall", "h", None)]) if each.entity == "room"]
    kept = {name for each in sightings for name in each.facts}
    return kept, {rejected.attribute: rejected.reason for each in sightings for rejected in each.rejected}


def test_failing_values_are_set_aside_and_the_rest_of_the_record_stays():
    kept, rejected = judged(seen(code="X", use="shop", outer=Decimal(501), inner=Decimal(0), cost=Decimal(10**20)))
    assert kept == {"use"}
    assert rejected == {
        "code": r"does not match the pattern `R\d+`",
        "outer": "is above the maximum of 500",
        "inner": "is below the minimum of 1",
        "cost": "is above the maximum of 99999999999999",
    }


def test_values_on_their_limits_pass():
    assert judged(seen(code="R1", use="shop", outer=Decimal(500), inner=Decimal(1)))[1] == {}


def test_broken_rule_rejects_its_first_attribute_and_shows_the_values():
    kept, rejected = judged(seen(use="shop", outer=Decimal(80), inner=Decimal(90)))
    assert kept == {"use", "outer"}
    assert rejected == {"inner": "breaks the rule `inner <= outer`: inner is 90, outer is 80"}


def test_rule_spans_a_row_and_its_page():
    assert list(judged(seen(use="shop", outer=Decimal(80)), seen(inner=Decimal(90)))[1]) == ["inner"]


def test_required_value_may_come_from_any_page():
    assert judged(seen(), seen(use="shop"))[1] == judged(seen(use="shop"), seen())[1] == {}
    assert judged(seen(), seen())[1] == {"use": "is required, but no page gives it"}


def test_parent_must_be_a_record():
    for parent_id in (None, "elsewhere"):
        assert list(judged(seen(parent_id=parent_id, use="shop"))[1]) == ["hall_id"]
