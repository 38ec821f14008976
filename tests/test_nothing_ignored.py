"""Whatever a person types is used, or else pointed out."""

import errno
from contextlib import nullcontext
from pathlib import Path

import pytest

from gleanery.errors import InputError

ROOT = Path(__file__).parents[1]
SITES = {
    f"sites/{name}.yaml": f"domain: real_estate\ncities: {{{city}: ['http://{name}.invalid/']}}\n"
    for name, city in (("a", "north"), ("b", "south"), ("c", "west"))
}


@pytest.mark.parametrize("options", ["--site a --site b", "--city north --city south"])
def test_a_repeated_site_or_city_means_all_of_them(make_project, cli, options):
    shown = cli("status", "--project", make_project(SITES).root, *options.split()).output
    assert "north/a" in shown and "south/b" in shown and "west/c" not in shown


def test_a_name_that_selects_nothing_is_refused(make_project):
    with pytest.raises(InputError, match="no site `d`"):
        make_project(SITES).select(site=["d", "a"])
    with pytest.raises(InputError, match="`b` covers none"):
        make_project(SITES).select("north", ["a", "b"])


def test_a_repeated_option_that_takes_one_value_is_pointed_out(make_project, cli):
    root = make_project(SITES).root
    assert "--project takes one value" in cli("status", "--project", "other", "--project", root).stderr


@pytest.mark.parametrize("command", ["run", "status"])
def test_a_site_file_saved_as_text_is_pointed_out(make_project, cli, command):
    root = make_project({"sites/x.yaml.txt": "domain: news", "sites/y.yaml.bak": ""}).root
    said = cli(command, "--project", root).stderr
    assert "Rename it to x.yaml" in said and "y.yaml" not in said


def test_a_read_only_project_gives_a_message(make_project, cli, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system", "data/leases")

    monkeypatch.setattr("gleanery.quality.health.site_health", refuse)
    result = cli("status", "--project", make_project(SITES).root)
    assert result.exit_code == 1 and "data/leases cannot be used: Read-only" in result.stderr


def test_the_demo_serves_though_a_site_failed(cli, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr("pipelines.run_once.run_once", lambda *arguments: 1)
    monkeypatch.setattr("pipelines.serving.supervisor.check_can_serve", lambda *arguments: None)
    monkeypatch.setattr("pipelines.serving.supervisor.supervise", lambda project, addresses: served.append(project))
    monkeypatch.setattr("gleanery.demo.project.demo_project", lambda root: nullcontext())
    cli("demo", "--project", tmp_path)
    assert served and cli("demo", "--project", tmp_path, "--no-serve").exit_code == 1
