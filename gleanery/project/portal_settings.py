"""A project's `portal.yaml`."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from gleanery.messages import Message
from gleanery.project.yaml_file import SettingError, Settings, Texts, read_yaml

_DEFAULT_PORTS = {"http": 80, "https": 443}


class PortalSettings(Settings):
    cors_origins: Texts = Field(default=(), description="The sites whose pages may read the API; `*` for all.")

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _blank_is_none(cls, given: object) -> object:
        return given or ()

    @field_validator("cors_origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        for place, text in enumerate(origins):
            if not _origin(text):
                raise SettingError([place], Message("portal_settings.origin", text=text[:100]))
        return tuple(map(_origin, origins))


def portal_settings_paths(root: Path) -> list[Path]:
    return [path for path in (root / "portal.yaml", root / "portal.yml") if path.exists()]


def load_portal_settings(root: Path) -> PortalSettings:
    paths = portal_settings_paths(root)
    return read_yaml(paths[0]).validate(PortalSettings) if paths else PortalSettings()


def _origin(text: str) -> str:
    """Blank if the text is more or less than a scheme, a host and a port."""
    if (text := text.strip()) == "*":
        return text
    try:
        parts = urlsplit(text)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    has_more = parts.path.strip("/") or parts.query or parts.fragment or set(parts.netloc) & set("@*, ")
    if parts.scheme not in _DEFAULT_PORTS or not host or has_more:
        return ""
    origin = f"{parts.scheme}://[{host}]" if ":" in host else f"{parts.scheme}://{host}"
    return origin if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{origin}:{port}"
