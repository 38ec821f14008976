"""The operator's routes, all under /operator/."""

from starlette.routing import Route

from gleanery.portal.operator import adding, alerts, catalog, merging, review, site_changes, sites, teaching, watches
from gleanery.portal.routing import get, post

ROUTES: list[Route] = [
    get("/operator", lambda view: view.redirect("/operator/sites")),
    get("/operator/sites", sites.overview),
    get("/operator/sites/add", adding.form),
    post("/operator/sites/add", adding.submit),
    get("/operator/sites/{city}/{site}", sites.site),
    post("/operator/sites/{city}/{site}", sites.act),
    get("/operator/sites/{city}/{site}/edit", sites.edit),
    post("/operator/sites/{city}/{site}/edit", sites.edit),
    get("/operator/sites/{city}/{site}/change", site_changes.form),
    post("/operator/sites/{city}/{site}/change", site_changes.submit),
    get("/operator/teach/{city}/{site}/{key}", teaching.form),
    post("/operator/teach/{city}/{site}/{key}", teaching.submit),
    post("/operator/forget/{city}/{site}", teaching.forget_lesson),
    get("/operator/review", review.queue),
    post("/operator/review", review.settle),
    get("/operator/review/decided", review.decided),
    post("/operator/review/undo", review.take_back),
    get("/operator/merge/{id}", merging.form),
    post("/operator/merge/{id}", merging.submit),
    get("/operator/catalog", catalog.overview),
    post("/operator/catalog", catalog.upload),
    get("/operator/catalog/download", catalog.download),
    post("/operator/catalog/restore", catalog.restore),
    post("/operator/catalog/categories", catalog.new_category),
    get("/operator/catalog/categories/{name}", catalog.edit_category),
    post("/operator/catalog/categories/{name}", catalog.edit_category),
    get("/operator/watches", watches.overview),
    get("/operator/watches/new", watches.form),
    post("/operator/watches/new", watches.submit),
    get("/operator/watches/edit/{name}", watches.edit),
    post("/operator/watches/edit/{name}", watches.edit),
    post("/operator/watches/remove", watches.remove),
    get("/operator/watches/alerts", alerts.past),
    post("/operator/watches/test", alerts.try_channel),
]
