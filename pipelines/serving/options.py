"""The options that `up`, `demo` and `portal` share."""

from collections.abc import Callable
from typing import TypeVar

import click

_PORT = click.IntRange(1, 65_535)
_Command = TypeVar("_Command", bound=Callable[..., object])

port_option = click.option("--port", type=_PORT, default=3000, show_default=True, help="Port of Dagster's UI.")
portal_port_option = click.option(
    "--portal-port", type=_PORT, default=8000, show_default=True, help="Port of the portal."
)


def host_option(name: str) -> Callable[[_Command], _Command]:
    advice = "Address of the portal. Beyond loopback, $GLEANERY_PASSWORD must hold a password for the operator's pages."
    return click.option(name, default="127.0.0.1", show_default=True, help=advice)
