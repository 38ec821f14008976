"""The city and site names that a partition's ids are hashed from. They stay as they were when it is renamed."""

from pathlib import Path

from gleanery.errors import DamagedFile
from gleanery.messages import Message
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored

FILE_NAME = "id_seed.json"


def id_seed(folder: Path, city: str, site: str) -> tuple[str, str]:
    """The seed of the partition whose data is in `folder`."""
    for path in (folder / FILE_NAME, _successor_path(folder, city, site)):
        if path.exists():
            if not (stored := read_derived(path)):
                raise DamagedFile(path, Message("site_file.not_json"), Message("site_file.restore_seed"))
            return stored[0], stored[1]
    return city, site


def keep_seed(folder: Path, city: str, site: str) -> None:
    """Store the seed, and the site's name, of a partition that is about to be renamed."""
    write_stored(folder / FILE_NAME, [*id_seed(folder, city, site), sorted({*former_site_names(folder), site})])


def former_site_names(folder: Path) -> list[str]:
    stored = read_derived(folder / FILE_NAME)
    return list(stored[2]) if stored else []


def retire_name(folder: Path, token: str) -> None:
    """Give a later partition of this name another seed, so that it shares no id with the renamed one."""
    city, site = folder.parts[-2:]
    write_stored(_successor_path(folder, city, site), (city, f"{site} {token}"))


def _successor_path(folder: Path, city: str, site: str) -> Path:
    return folder.parent.parent.parent / "retired_names" / city / f"{site}.json"
