"""A newsroom and its articles. Both are mutable, so a running site can publish and correct."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from gleanery.demo.news.wording import BEATS, GIVEN_NAMES, NAME_PARTS, STORY_SECTION, SURNAMES

ZONE = ZoneInfo("Asia/Shanghai")
SLUGS = {name: beat.slug for name, beat in BEATS.items()} | {STORY_SECTION: "society"}
FIRST_NUMBER = 10_001


@dataclass
class Article:
    section: str
    title: str
    paragraphs: list[str]
    published_at: datetime
    author: str
    source: str
    number: int = 0
    pages: int = 1
    is_listed: bool = True
    """Whether index pages and feeds show it. Its own page stays either way."""
    original: str = ""
    """Of a reprint, the title of the article that it copies."""
    event: str = ""
    """Its event in the running story."""

    @property
    def text(self) -> str:
        return "\n".join(self.paragraphs)


@dataclass
class Newsroom:
    name: str
    random: Random
    articles: dict[int, Article] = field(default_factory=dict)

    def add(self, article: Article) -> Article:
        article.number = next(reversed(self.articles), FIRST_NUMBER - 1) + 1
        self.articles[article.number] = article
        return article

    def publish(self, section: str | None = None, at: datetime | None = None) -> Article:
        """Invent an article and put it on the site, dated now unless told otherwise."""
        at = at or datetime.now(ZONE).replace(second=0, microsecond=0)
        return self.add(invent_article(self.random, section or self.random.choice(list(BEATS)), at, self.name))

    def reprint(self, original: Article, title: str | None = None) -> Article:
        """Copy another site's article two hours later, with a credit added."""
        paragraphs = [f"据{original.source}报道，{original.paragraphs[0]}", *original.paragraphs[1:]]
        at = original.published_at + timedelta(hours=2)
        copy = replace(original, title=title or original.title, paragraphs=paragraphs, published_at=at)
        return self.add(replace(copy, original=original.title, pages=1))

    def listed(self, section: str | None = None) -> list[Article]:
        """Newest first."""
        shown = (each for each in list(self.articles.values()) if each.is_listed and section in (None, each.section))
        return sorted(shown, key=lambda each: (each.published_at, each.number), reverse=True)


def days_ago(days: int, hour: int, minute: int = 0) -> datetime:
    return (datetime.now(ZONE) - timedelta(days=days)).replace(hour=hour, minute=minute, second=0, microsecond=0)


def invent_newsroom(name: str, seed: int, per_section: int = 6) -> Newsroom:
    """Each section has one article a day, up to yesterday."""
    room = Newsroom(name, Random(seed))
    for days in range(per_section, 0, -1):
        for section in BEATS:
            room.publish(section, days_ago(days, room.random.randrange(7, 20), room.random.randrange(60)))
    return room


def invent_person(random: Random) -> str:
    return random.choice(SURNAMES) + "".join(random.sample(GIVEN_NAMES, 2))


def invent_article(random: Random, section: str, at: datetime, source: str) -> Article:
    beat = BEATS[section]
    subject, *terms = random.choice(beat.subjects).split()
    actor, rival, place = ("".join(random.sample(NAME_PARTS, 2)) for _ in range(3))
    names = {
        "subject": subject,
        "actor": actor + random.choice(beat.actors),
        "rival": rival + random.choice(beat.actors),
        "place": place + random.choice("市县"),
        "person": invent_person(random),
    }

    def filled(frame: str) -> str:
        a, b = random.sample(terms, 2)
        return frame.format(a=a, b=b, n=random.randrange(3, 60), **names)

    clauses = [filled(frame) for frame in (beat.sentences[0], *random.sample(beat.sentences[1:], 7))]
    paragraphs = [f"{first}，{second}。" for first, second in zip(clauses[::2], clauses[1::2], strict=True)]
    return Article(section, filled(random.choice(beat.headlines)), paragraphs, at, invent_person(random), source)
