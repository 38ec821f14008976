"""The pages of stories and articles."""

from starlette.responses import Response

from gleanery.portal.data import news
from gleanery.portal.view import View

_TOP_STORIES = 3
_PER_TOPIC = 5


def front_page(view: View) -> Response:
    warehouse = view.warehouse
    top, by_topic = news.top_stories(warehouse, _TOP_STORIES), news.latest_by_topic(warehouse, _PER_TOPIC)
    return view.render("news.html", topics=news.topics(warehouse), top=top, by_topic=by_topic)


def stories(view: View) -> Response:
    rows, paging = news.list_stories(view.warehouse, view.query)
    return view.render("stories.html", topics=news.topics(view.warehouse), stories=rows, paging=paging)


def story(view: View) -> Response:
    return view.render("story.html", found=news.find_story(view.warehouse, view.part("id"), view.query))


def article(view: View) -> Response:
    return view.render("article.html", article=news.find_article(view.warehouse, view.part("id")))
