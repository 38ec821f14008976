"""The readers' addresses."""

from gleanery.portal.pages import saved
from gleanery.portal.routing import get

ROUTES = [
    get("/", lambda view: view.render("first_steps.html")),
    get("/saved/{city}/{site}/{key}", saved.saved),
    get("/saved/{city}/{site}/{key}/frame", saved.frame),
]
