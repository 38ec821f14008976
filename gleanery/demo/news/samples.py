"""The three news sites as sample sites, with the right answers."""

from gleanery.demo.news.gazette import Gazette
from gleanery.demo.news.model import Article, Newsroom, days_ago, invent_newsroom, invent_person
from gleanery.demo.news.portal import Portal
from gleanery.demo.news.site import NewsSite
from gleanery.demo.news.wire import Wire
from gleanery.demo.news.wording import STORY, STORY_SECTION
from gleanery.demo.sample import Sample

STYLES: tuple[type[NewsSite], ...] = (Portal, Gazette, Wire)


def news_sites() -> dict[str, NewsSite]:
    """Beside their own articles, they share reprints and a running story."""
    rooms = [invent_newsroom(name, seed) for seed, name in enumerate(("澜江在线", "雾岬日报", "灯塔快讯"))]
    portal, gazette, wire = rooms
    for number, (days, event, title, text) in enumerate(STORY):
        room = rooms[number % len(rooms)]
        at, author = days_ago(days, 9 + number % 2), invent_person(room.random)
        room.add(Article(STORY_SECTION, title, text.split("|"), at, author, room.name, event=event))
    match, results, study = portal.listed("体育")[0], gazette.listed("财经")[1], wire.listed("科技")[2]
    gazette.reprint(match)
    wire.reprint(match, f"快讯：{match.title}")
    portal.reprint(results, f"关注：{results.title}")
    gazette.reprint(study)
    portal.listed("文化")[0].pages = 2
    names = ("river_online", "cape_gazette", "beacon_wire")
    return {name: style(room) for name, style, room in zip(names, STYLES, rooms, strict=True)}


def invent_site(seed: int, per_section: int = 6) -> NewsSite:
    """One of any number of unrelated sites; the styles take turns."""
    return STYLES[seed % len(STYLES)](invent_newsroom(f"示例新闻网{seed}", seed, per_section))


def news_sample(name: str, site: NewsSite) -> Sample:
    return Sample(name, "news", site, gold={"article": gold_articles(site.room)})


def samples() -> list[Sample]:
    return [news_sample(name, site) for name, site in news_sites().items()]


def gold_articles(room: Newsroom) -> list[dict[str, object]]:
    return [
        {
            "title": article.title,
            "published_at": article.published_at.isoformat(),
            "author": article.author,
            "source": article.source,
            "section": article.section,
            "text": article.text,
        }
        for article in room.articles.values()
    ]
