"""The operator's addresses, all under /operator/."""

from starlette.routing import Route

ROUTES: list[Route] = []
