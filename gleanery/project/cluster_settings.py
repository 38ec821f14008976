"""A project's `cluster.yaml`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, quote, urlencode, urlsplit

import certifi
from pydantic import Field

from gleanery.messages import Message
from gleanery.project.yaml_file import VARIABLE, Settings, YamlFile, read_yaml

_SCHEMES = {"database": ("postgresql", "postgres"), "broker": ("redis", "rediss")}
_EXAMPLES = {"database": "postgresql://user:${PASSWORD}@host/name", "broker": "redis://:${PASSWORD}@host/0"}


class ClusterSettings(Settings):
    database: str = Field(description="The URL of a PostgreSQL database; `${NAME}` reads the environment.")
    broker: str = Field(description="The URL of a Redis database; `${NAME}` reads the environment.")
    sites_per_run: int = Field(default=32, ge=1, le=32, description="Most sites that one slot crawls at once.")


@dataclass(frozen=True)
class Cluster:
    """The settings with their secrets filled in."""

    path: Path
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    sites_per_run: int


def load_cluster(path: Path) -> Cluster:
    file = read_yaml(path)
    settings = file.validate(ClusterSettings)
    database, broker = _url(file, "database", settings.database), _url(file, "broker", settings.broker)
    return Cluster(path, database, _verified(broker), settings.sites_per_run)


def _verified(broker_url: str) -> str:
    """Without `ssl_cert_reqs`, Celery's queue accepts any certificate and its result store refuses the URL.

    Mozilla's roots are named too, since `$SSL_CERT_FILE` would otherwise replace the usual ones.
    """
    parts = urlsplit(broker_url)
    if parts.scheme != "rediss":
        return broker_url
    defaults = {"ssl_cert_reqs": "required", "ssl_ca_certs": certifi.where()}
    added = urlencode({name: value for name, value in defaults.items() if name not in parse_qs(parts.query)})
    return parts._replace(query="&".join(filter(None, (parts.query, added)))).geturl()


def _url(file: YamlFile, key: str, text: str) -> str:
    """A variable is the whole URL, or else a part of it, which may hold any character."""
    text = text.strip()

    def look_up(match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1], "").strip()):
            raise file.error([key], Message("settings.no_variable", used=match[0], name=match[1]))
        return value if match[0] == text else quote(value, safe="")

    url = VARIABLE.sub(look_up, text)
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in _SCHEMES[key] and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise file.error([key], Message("settings.not_a_url", key=key, example=_EXAMPLES[key]))
    return url
