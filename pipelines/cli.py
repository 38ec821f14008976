"""The `gleanery` command."""

import atexit
import errno
import gc
from typing import Any

import click

from gleanery.errors import GleaneryError, InputError
from gleanery.text.credentials import masked
from pipelines.garbage_collection import collect_rarely
from pipelines.terminal import ModuleGroup


class _Root(ModuleGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GleaneryError as error:
            click.echo(masked(f"Error: {error}"), err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:
            if error.errno not in (errno.EROFS, errno.EACCES, errno.EPERM):
                raise
            advice = "Check its owner and permissions: Gleanery needs to write under the project's `data` folder."
            click.echo(f"Error: {error.filename or 'A file'} cannot be used: {error.strerror}. {advice}", err=True)
            ctx.exit(1)


@click.group(cls=_Root, package="pipelines.commands", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gleanery")
def main() -> None:
    """Turn many websites of one domain into one DuckDB database."""
    collect_rarely()
    atexit.register(gc.freeze)  # or Python looks for cycles among all its modules as it ends


if __name__ == "__main__":
    main()
