"""Invented cards whose markup varies, and blocks that only look like cards."""

from tests.tables.markup import shown

NAMES = ["云杉苑", "青禾里", "望川府", "栖霞居"]
CARD = "<div class=card><h3><a href=/p>{}</a></h3><p class=by>{}</p><p class=count>{}套</p></div>"
CARDS = [CARD.format(name, f"{name}置业", count) for count, name in enumerate(NAMES, 7)]
LINES = [f"{name}|{name}置业|{count}套" for count, name in enumerate(NAMES, 7)]


def test_a_value_that_is_a_link_in_some_cards_stays_in_its_column(read):
    [found] = read("".join(CARDS).replace("青禾里置业", "<a href=/c>青禾里置业</a>"))
    assert shown(found) == [None, *LINES]


def test_a_wrapper_with_another_class_makes_no_new_columns(read):
    wrappers = ["plain", "featured", "plain", "plain"]
    [found] = read("".join(f"<li><div class={name}>{card}</div>" for name, card in zip(wrappers, CARDS, strict=True)))
    assert shown(found) == [None, *LINES]


def test_different_facts_that_never_meet_keep_their_columns(read):
    [found] = read("".join(CARDS).replace("<p class=by>青禾里置业", "<p class=note>即将开盘"))
    assert shown(found)[1:3] == ["云杉苑||云杉苑置业|7套", "青禾里|即将开盘||8套"]


def test_paragraphs_of_any_number_are_one_column(read):
    line = "小区门口的道路下个月开始重新铺设路面。"
    post = "<div class=post><h3><a href=/u>{}</a></h3><div class=text>{}</div><span>3月{}日</span></div>"
    [found] = read(
        "".join(post.format(name, f"<p>{line}</p>" * n, n) for name, n in zip(NAMES, (1, 5, 2, 1), strict=True))
    )
    assert found.rows[1:3] == [["青禾里", " ".join([line] * 5), "3月5日"], ["望川府", f"{line} {line}", "3月2日"]]


def test_a_head_block_and_a_body_block_in_turn_are_one_record(read):
    record = "<div class=head><a href=/p>{0}</a><span>{1}套</span></div><div class={2}><p>{0}置业</p><p>{1}层</p></div>"
    [found] = read("".join(record.format(name, n, ("odd", "even")[n % 2]) for n, name in enumerate(NAMES, 7)))
    assert shown(found)[1:] == [f"{name}|{n}套|{name}置业|{n}层" for n, name in enumerate(NAMES, 7)]


def test_striped_cards_are_not_taken_two_at_a_time(read):
    cards = (card.replace("card", ("odd", "even")[at % 2]) for at, card in enumerate(CARDS * 2))
    [found] = read("".join(card.replace("套", f"{at}套") for at, card in enumerate(cards)))
    assert [cells[0] for cells in found.rows] == NAMES * 2


def test_a_box_of_several_linked_headings_is_not_a_record(read):
    item = "<article><h3><a href=/n>{}{}的消息已经在今天公布</a></h3></article>"
    boxes = (
        f"<h2>{title}</h2>{''.join(item.format(name, title) for name in NAMES)}" for title in ("开盘", "交付", "验收")
    )
    assert read("".join(f"<section>{box}</section>" for box in boxes)) == []


def test_sentences_that_end_in_a_link_are_not_cards(read):
    assert (
        read(
            "".join(
                f"<p>我们在第{n}天去看了很久以前就听说过的<a href=/p>{name}</a>。</p>" for n, name in enumerate(NAMES)
            )
        )
        == []
    )
