from pathlib import Path

import click

from pipelines.terminal import json_option, print_json, print_text, project_option

SHOWN_ITEMS = 5


@click.group(invoke_without_command=True)
@project_option
@click.option("--watch", help="Only this watch's alerts, each with all of its finds.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=20, show_default=True, help="How many alerts.")
@json_option
@click.pass_context
def command(context: click.Context, root: Path, watch: str | None, limit: int, as_json: bool) -> None:
    """List past alerts, newest first, or test the channels."""
    if context.invoked_subcommand:
        context.default_map = {"test": {"root": root}}
        return
    from dataclasses import asdict
    from zoneinfo import ZoneInfo

    from gleanery.alerts.outbox import past_alerts
    from gleanery.project.folder import load_project
    from gleanery.project.watch_files import live_watches

    project = load_project(root)
    live, found = live_watches(project), past_alerts(project, limit, watch=watch)
    if live.mistake:
        click.echo(f"The last good watches are in force. {live.mistake}", err=True)
    if not found:
        click.echo("There are no alerts yet.", err=True)
    for past in found:
        alert = past.alert
        if as_json:
            deliveries = [asdict(delivery) for delivery in past.deliveries]
            print_json({**asdict(alert), "raised_at": alert.raised_at.isoformat(), "deliveries": deliveries})
            continue
        shown = alert.items if watch else alert.items[:SHOWN_ITEMS]
        lines = [f"{item.text} {item.url}".strip() for item in shown]
        if rest := len(alert.items) - len(shown) + alert.left_out:
            lines.append(f"… and {rest:,} more.")
        lines += [f"→ {each.channel}: {each.status}. {each.error}".strip() for each in past.deliveries]
        heading = f"{alert.raised_at.astimezone(ZoneInfo(live.watches.timezone)):%Y-%m-%d %H:%M}  {alert.title}"
        print_text("\n    ".join([heading, *lines]))


@command.command()
@project_option
@click.argument("channels", metavar="[CHANNEL]...", nargs=-1)
def test(root: Path, channels: tuple[str, ...]) -> None:
    """Send a test message to these channels, or to all. Exit 1 if one does not take it."""
    from gleanery.alerts.delivery.sending import send_test
    from gleanery.errors import InputError
    from gleanery.project.folder import load_project
    from gleanery.project.watch_files import load_watches, watches_path
    from gleanery.project.yaml_file import suggest

    project = load_project(root)
    watches = load_watches(project)
    if not watches.channels:
        raise InputError(watches_path(project.root), "has no channel. Add one under `channels:`.")
    for name in channels:
        if name not in watches.channels:
            raise InputError("CHANNEL", f"there is no channel `{name}`. {suggest(name, list(watches.channels))}")
    has_failed = False
    for name in channels or watches.channels:
        error = send_test(watches, name)
        print_text(f"{name}: {error or 'sent.'}")
        has_failed |= bool(error)
    raise click.exceptions.Exit(int(has_failed))
