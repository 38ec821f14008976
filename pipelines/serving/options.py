"""The options that `up` and `demo` share."""

import click

_PORT = click.IntRange(1, 65_535)

port_option = click.option("--port", type=_PORT, default=3000, show_default=True, help="Port of Dagster's UI.")
portal_port_option = click.option(
    "--portal-port", type=_PORT, default=8000, show_default=True, help="Port of the portal."
)
