import re

from click.testing import CliRunner

from gleanery.demo.server import Response
from gleanery.domain.growth.review import open_proposals
from gleanery.project.proposals import Proposal, save_proposals
from gleanery.steps.warehouse import publish
from pipelines.commands import review
from tests.portal.operator.conftest import BUREAU, alert
from tests.warehouse.conftest import Feed

REVIEW = "/operator/review"
UNIT = {"domain": "real_estate", "entity": "unit"}
LABEL = Proposal("label", UNIT | {"label": "户内大小"}, "", {"attribute": "inner_area"}, 0.9, is_applied=True)
ATTRIBUTE = Proposal(
    "attribute",
    UNIT | {"label": "露台大小"},
    "",
    {"attribute": "", "type": "area", "unit": "m2"},
    0.5,
    samples=["<b>6㎡</b>"],
    url="javascript:alert(1)",
)
ENTITY = Proposal(
    "entity",
    {"domain": "real_estate", "labels": "学校 距离"},
    "",
    {
        "name": "",
        "table": "学校",
        "parent": "project",
        "key": "学校",
        "column:学校": ":text",
        "column:距离": ":integer",
    },
    0.4,
)
OTHERS = [
    Proposal("merge", {"entity": "project", "a": "1", "b": "2"}, "", samples=["“A”: https://a.invalid/"] * 2),
    Proposal("match", {"offer": "o", "product": "P1"}, "", {"product": "P1"}, samples=["offer: x", "product P1: y"]),
    Proposal("drop", {"partition": "yunlan/bureau", "replaces": "v"}, "", {"unit": "3"}),
]


def propose(desk, *proposals):
    save_proposals(desk.project, "test", proposals)


def test_every_kind_can_be_decided_and_undone(desk):
    propose(desk, *(proposals := [LABEL, ATTRIBUTE, ENTITY, *OTHERS]))
    queue = desk.get(f"{REVIEW}?lang=zh").text
    assert re.findall(r'name="id" value="(\w+)-', queue)[:3] == ["drop", "attribute", "entity"]
    assert "&lt;b&gt;6㎡" in queue and 'href="javascript' not in queue
    for proposal in proposals:
        assert desk.post(REVIEW, {"id": proposal.id, "verdict": "accept"}).status_code == 200
    assert desk.get(f"{REVIEW}/decided").text.count("已接受") == len(desk.project.decisions) == 6
    for proposal in proposals:
        desk.post(f"{REVIEW}/undo", {"id": proposal.id})
    assert len(open_proposals(desk.project)) == 6


def test_an_entity_is_accepted_with_changes(desk):
    propose(desk, ENTITY)
    changes = {"set.name": "school", "set.column:学校": "title", "set.column:距离": "distance:decimal"}
    desk.post(REVIEW, {"id": ENTITY.id, "verdict": "accept", **changes})
    school = desk.project.domains["real_estate"].entities["school"]
    assert {name: one.type for name, one in school.attributes.items()} == {"title": "text", "distance": "decimal"}


def test_a_bad_name_is_refused_and_stays_in_the_form(desk):
    propose(desk, ATTRIBUTE)
    refused = desk.post(REVIEW, {"id": ATTRIBUTE.id, "verdict": "accept", "set.attribute": "Big Terrace"})
    assert "big_terrace" in alert(refused) and 'value="Big Terrace"' in refused.text
    assert not desk.project.decisions


def test_a_match_is_changed_only_to_a_product_of_the_catalogue(desk):
    desk.write("catalog.csv", "id,title\nP1,Kettle\nP2,Fan\n")
    propose(desk, match := OTHERS[1])
    assert "P9" in alert(desk.post(REVIEW, {"id": match.id, "verdict": "accept", "set.product": "P2; P9"}))
    desk.post(REVIEW, {"id": match.id, "verdict": "accept", "set.product": "P2"})
    assert [decision.choice for decision in desk.project.decisions] == [{"product": "P2"}]


def test_a_form_without_a_verdict_decides_nothing(desk):
    propose(desk, LABEL)
    assert desk.post(REVIEW, {"id": LABEL.id}).status_code == 400
    assert not desk.project.decisions


def test_a_stale_page_neither_decides_nor_undoes_twice(desk):
    propose(desk, LABEL)
    desk.post(REVIEW, {"id": LABEL.id, "verdict": "accept"})
    assert desk.post(REVIEW, {"id": LABEL.id, "verdict": "reject"}).status_code == 409
    assert [decision.verdict for decision in desk.project.decisions] == ["accept"]
    for _ in range(2):
        desk.post(f"{REVIEW}/undo", {"id": LABEL.id})
    assert not desk.project.decisions


def test_one_block_is_one_question_and_accepting_it_pauses_the_site(desk, serve):
    url = serve(lambda asked: Response("User-agent: *\nDisallow: /", content_type="text/plain"))
    desk.write("sites/bureau.yaml", BUREAU.format(url=f'"{url}/"') + "crawl: {delay_s: 0}\n")

    def questions_after_a_crawl():
        desk.crawl("yunlan/bureau")
        return open_proposals(desk.project)

    [block] = questions_after_a_crawl()
    assert "robots.txt" in desk.get(REVIEW).text
    desk.post(REVIEW, {"id": block.id, "verdict": "accept"})
    assert desk.project.sites["bureau"].paused
    desk.post(f"{REVIEW}/undo", {"id": block.id})
    assert not desk.project.sites["bureau"].paused
    desk.post(REVIEW, {"id": block.id, "verdict": "reject"})
    assert not questions_after_a_crawl() and not desk.project.sites["bureau"].paused


def test_records_are_merged_and_split_from_their_pages_and_by_command(desk):
    feed = Feed(desk.root, "yunlan/bureau")
    feed.crawl(1, one := feed.project("青竹园"), other := feed.project("远山壹号"))
    publish(desk.project)
    address = f"/operator/merge/{one.id}"
    assert address in desk.get(f"/records/real_estate/project/{one.id}").text
    refused = desk.post(address, {"action": "merge", "other": "nothing"})
    assert "no record's id" in alert(refused) and 'value="nothing"' in refused.text
    desk.post(address, {"action": "merge", "other": f"http://localhost/records/real_estate/project/{other.id}?city=x"})
    publish(desk.project)
    assert "Split off" in desk.get(address).text
    desk.post(address, {"action": "split", "other": other.id})
    assert [decision.verdict for decision in desk.project.decisions] == ["reject"]
    CliRunner().invoke(review.command, ["merge", one.id, other.id, "--project", str(desk.root)])
    assert [decision.verdict for decision in desk.project.decisions] == ["accept"]


def test_a_status_word_is_given_its_meaning_from_a_list(desk):
    subject = UNIT | {"site": "bureau", "attribute": "sale_status", "word": "待签约"}
    save_proposals(desk.project, "words", [word := Proposal("word", subject, "", {"value": ""}, 0.6)])
    assert '<option value="for_sale">For sale</option>' in desk.get(REVIEW).text
    desk.post(REVIEW, {"id": word.id, "verdict": "accept", "set.value": "reserved"})
    assert [decision.choice for decision in desk.project.decisions] == [{"value": "reserved"}]
