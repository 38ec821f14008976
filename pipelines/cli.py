"""The `gleanery` command."""

from typing import Any

import click

from gleanery.errors import GleaneryError, InputError
from pipelines.terminal import ModuleGroup


class _Root(ModuleGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GleaneryError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Root, package="pipelines.commands", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gleanery")
def main() -> None:
    """Turn many websites of one domain into one DuckDB database."""


if __name__ == "__main__":
    main()
