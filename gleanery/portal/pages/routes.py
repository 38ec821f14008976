"""The routes of the public pages."""

from gleanery.portal.pages import api, home, news, products, records, report, saved, search, tables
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
    get("/report.{extension}", report.download),
    get("/saved/{city}/{site}/{key}", saved.saved),
    get("/saved/{city}/{site}/{key}/frame", saved.frame),
    get("/saved/{city}/{site}/{key}/file", saved.file),
    get("/api/search", api.search),
    get("/api/mentions", api.mentions),
    get("/api/tables", api.tables),
    get("/api/tables/{table}", api.rows),
    get("/api/records/{domain}/{entity}", api.rows),
    get("/api/records/{domain}/{entity}/{id}", api.record),
    get("/api/offers", api.offers),
    get("/api/products", api.product_list),
    get("/api/products/{id:path}", api.product),
    get("/api/stories", api.stories),
    get("/api/stories/{id}", api.story),
    get("/api/articles/{id}", api.article),
]
