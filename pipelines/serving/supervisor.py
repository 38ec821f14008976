"""Starting Dagster and the portal for one project, and keeping them up."""

import signal
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click
from filelock import FileLock, Timeout

from assets.partitions import sync_partitions
from gleanery.errors import GleaneryError
from gleanery.portal.access import access_for, local_host, portal_url
from gleanery.project.folder import Project
from gleanery.project.live import live_project, stamp
from gleanery.state.heartbeat import beat, stop_beating
from gleanery.storage.files import write_stored, write_text
from gleanery.warehouse.marts import own_model_paths
from gleanery.warehouse.tables import entity_tables
from pipelines.serving.processes import Service, stop_all
from resources.dead_runs import clear_dead_runs, clear_launched_runs
from resources.instance import dagster_home, open_instance, unfinished_runs

LOOPBACK = "127.0.0.1"
START_TIMEOUT_S = 180
RESTART_PAUSE_S = 2
LOCATION = "gleanery"  # as in workspace.yaml, so that both show one history


@dataclass(frozen=True)
class Addresses:
    port: int
    portal_port: int
    portal_host: str = LOOPBACK


def supervise(project: Project, addresses: Addresses) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    is_stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # `nohup` means it
            signal.signal(number, lambda *_: is_stopping.set())
    services: list[Service] = []
    with _claim(project.root, addresses), open_instance(project.root) as instance:
        clear_dead_runs(instance, project.root)
        clear_launched_runs(instance)
        sync_partitions(instance, project)
        tables = _table_layout(project)
        try:
            if _start(project, addresses, services, is_stopping):
                click.echo(f"Portal: {portal_url(addresses.portal_host, addresses.portal_port)}")
                click.echo(f"Dagster: http://{LOOPBACK}:{addresses.port}")
                click.echo("Sites are polled and recrawled until you press Ctrl-C.")
            while not is_stopping.wait(RESTART_PAUSE_S):
                for service in services:
                    service.trim_log()
                    if not service.is_running:
                        click.echo(f"The {service.name} ended, and starts again. See {service.log}.", err=True)
                        service.restart()
                        if service is services[0]:
                            clear_launched_runs(instance)
                # The code server reads the domains once, and its runs end with it.
                if (wanted := _table_layout(project)) != tables and not unfinished_runs(instance):
                    tables = wanted
                    services[0].restart()
                    clear_launched_runs(instance)
        finally:
            stop_all(services)
            stop_beating(project.data)
            clear_launched_runs(instance)


def _table_layout(project: Project) -> object:
    """Changes with the tables that the project's files ask for, each of which is an asset."""
    domains = live_project(project.root).project.domains.values()
    return [list(entity_tables(domain)) for domain in domains], stamp(own_model_paths(project.root))


def check_can_serve(root: Path, addresses: Addresses) -> None:
    """Raise if another `up` has this project, a port is taken, or the portal lacks its password."""
    _claim(root, addresses).close()


def _claim(root: Path, addresses: Addresses) -> ExitStack:
    access_for(addresses.portal_host)
    with ExitStack() as held:
        dagster_home(root).mkdir(parents=True, exist_ok=True)
        try:
            held.enter_context(FileLock(dagster_home(root) / "up.lock", timeout=1))
        except Timeout:
            raise GleaneryError(f"`gleanery up` is already running for {root}. Stop that one first.") from None
        if addresses.port == addresses.portal_port:
            raise GleaneryError("--port and --portal-port must differ.")
        _check_free(LOOPBACK, addresses.port, "--port")
        _check_free(addresses.portal_host, addresses.portal_port, "--portal-port")
        return held.pop_all()


def _start(project: Project, addresses: Addresses, services: list[Service], is_stopping: threading.Event) -> bool:
    """Start one code server for the UI and the daemon to share. Return False if told to stop meanwhile."""
    home = dagster_home(project.root)
    with socket.create_server((LOOPBACK, 0)) as unused:
        code_port = unused.getsockname()[1]
    workspace = home / "workspace.yaml"
    write_text(
        workspace, f"load_from: [grpc_server: {{host: {LOOPBACK}, port: {code_port}, location_name: {LOCATION}}}]\n"
    )
    write_stored(project.data / "serving.json", {"dagster_url": f"http://{LOOPBACK}:{addresses.port}"})
    beat(project.data)  # the portal answers before the daemon's first tick

    def start(name: str, *arguments: object) -> None:
        services.append(Service(name, arguments, project.data, {"GLEANERY_PROJECT": str(project.root)}))

    code = ("-m", "pipelines.definitions", "--location-name", LOCATION, "--use-python-environment-entry-point")
    start("code-server", "dagster", "api", "grpc", "-h", LOOPBACK, "-p", code_port, *code, "--log-level", "warning")
    start("portal", "gleanery", "portal", "--host", addresses.portal_host, "--port", addresses.portal_port)
    if not _await_port(LOOPBACK, code_port, services, is_stopping):
        return False
    start("daemon", "dagster-daemon", "run", "-w", workspace, "--log-level", "warning")
    start("webserver", "pipelines.serving.dagster_ui:main", workspace, LOOPBACK, addresses.port)
    ports = ((LOOPBACK, addresses.port), (local_host(addresses.portal_host), addresses.portal_port))
    return all(_await_port(host, port, services, is_stopping) for host, port in ports)


def _check_free(host: str, port: int, option: str) -> None:
    for attempts_left in (2, 1, 0):  # the children of a killed `up` need a moment to let go
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except OSError as error:
            if not attempts_left:
                cause = str(error.strerror).partition(" (")[0].lower()
                raise GleaneryError(
                    f"Port {port} on {host} cannot be used: {cause}. Choose another with {option}."
                ) from None
            time.sleep(0.3)
        else:
            return


def _await_port(host: str, port: int, services: Sequence[Service], is_stopping: threading.Event) -> bool:
    deadline = time.monotonic() + START_TIMEOUT_S
    while not is_stopping.wait(0.1):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            stuck = next((service for service in services if not service.is_running), None)
            if stuck or time.monotonic() > deadline:
                stuck = stuck or services[-1]
                raise GleaneryError(f"The {stuck.name} did not start. See {stuck.log}.") from None
        else:
            return True
    return False
