"""The routes of the public pages."""

from gleanery.portal.pages import home, news, products, records, report, saved, search, tables
from gleanery.portal.routing import get

ROUTES = [
    get("/", home.home),
    get("/search", search.results),
    get("/search.{extension}", search.download),
    get("/feed.atom", search.feed),
    get("/products", products.products),
    get("/product", products.product),
    get("/news", news.front_page),
    get("/news/stories", news.stories),
    get("/news/stories/{id}", news.story),
    get("/news/articles/{id}", news.article),
    get("/records", records.index),
    get("/cities/{domain}/{city}", records.city),
    get("/records/{domain}/{entity}", tables.rows),
    get("/records/{domain}/{entity}/{id}", records.record),
    get("/tables/{table}", tables.rows),
    get("/export/{table}.{extension}", tables.download),
    get("/export/{language}/{table}.{extension}", tables.download),
    get("/report.{extension}", report.download),
    get("/saved/{city}/{site}/{key}", saved.saved),
    get("/saved/{city}/{site}/{key}/frame", saved.frame),
    get("/saved/{city}/{site}/{key}/file", saved.file),
]
