"""An address of the API, declared once. The declaration checks requests, writes responses and feeds `openapi.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from starlette.responses import Response

from gleanery.portal.access import PASSWORD_VARIABLE
from gleanery.portal.api.parameters import LANGUAGE, Parameter
from gleanery.portal.api.shapes import Object, written
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.warehouse.export import json_line


@dataclass(frozen=True)
class Endpoint:
    path: str
    handler: Callable[[View], object]
    """Returns the response's fields. Its name and docstring are the operation's id and description."""
    response: Object
    parameters: Sequence[Parameter] = ()
    filters: str = ""
    """The table whose columns are parameters too, which `select` checks. `{name}` is that part of the path."""
    needs_password: bool = False

    @property
    def all_parameters(self) -> list[Parameter]:
        return [*self.parameters, LANGUAGE]

    def answer(self, view: View) -> Response:
        if self.needs_password:
            if not view.portal.access.password:
                raise RequestError(403, "errors.no_password", variable=PASSWORD_VARIABLE)
            view.portal.access.check_operator(view.request)
        if not self.filters:
            view.query.refuse_unknown([parameter.name for parameter in self.all_parameters])
        for parameter in self.all_parameters:
            parameter.check(view.query)
        content = written(self.response, self.handler(view), lambda name: view.warehouse.tables.get(name))
        return Response(json_line(list(content), list(content.values())), media_type="application/json")
