"""Make the archive that `test_released_project.py` opens: a project as a release of Gleanery stored it.

    python -m tests.upgrade.store_project RELEASED_GLEANERY tests/upgrade/0.1.0.tar.xz

`0.1.0.tar.xz` was made so with the `gleanery` command of commit b7971b1. Never make it again with later code; add an
archive for a later release instead. The command crawls `sites.py` on three days, with decisions after the first.
Dagster's history of runs is left out, since it holds the paths of the machine.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.upgrade.sites import PORT, STORED_DAYS, serving_day

SITES = {"bureau": "real_estate", "agency": "real_estate", "shop": "products", "paper": "news"}
CATALOG = "id,title\nP1,云鹊 K20 电热水壶\nP2,云鹊 F9 落地电风扇\nP3,松屿 R3 电饭煲\nP4,松屿 榨汁杯\n"


def store_project(command, root):
    def gleanery(*arguments):
        return subprocess.run([command, *arguments], cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout

    (root / "sites").mkdir()
    (root / "catalog.csv").write_text(CATALOG, encoding="utf-8")
    for site, domain in SITES.items():
        urls = f"['http://127.0.0.1:{PORT}/{site}/']"
        start = f"cities: {{yunlan: {urls}}}" if domain == "real_estate" else f"start: {urls}"
        (root / "sites" / f"{site}.yaml").write_text(f"domain: {domain}\n{start}\ncrawl: {{delay_s: 0}}\n")
    for day in range(1, STORED_DAYS + 1):
        with serving_day(day):
            gleanery("run")
        if day == 1:
            decide(gleanery, root)


def decide(gleanery, root):
    """Accept a merge and a new attribute, reject another attribute, and link an offer by a file of one's own."""
    for proposal in map(json.loads, gleanery("review", "--json").splitlines()):
        gleanery("review", "reject" if proposal["subject"].get("label") == "验收批次" else "accept", proposal["id"])
    offer = json.loads(gleanery("sql", "--json", "select id from products.offer where name like '%F8%'"))["id"]
    decision = f"format: 1\nkind: match\nsubject: {{offer: '{offer}', product: P2}}\nverdict: accept\n"
    (root / "decisions" / "fan.yaml").write_text(decision)
    gleanery("run", "--offline")


def without_machine(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name == "./data/dagster" else member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store_project(sys.argv[1], Path(folder))
        with tarfile.open(sys.argv[2], "w:xz") as archive:
            archive.add(folder, ".", filter=without_machine)
