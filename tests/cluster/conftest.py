import os
from importlib.util import find_spec
from unittest import mock

import pytest


@pytest.fixture(scope="package")
def local_cluster():
    for module in ("psycopg2", "dagster_celery", "dagster_postgres"):
        if not find_spec(module):
            pytest.skip(f"{module} is missing: install the `cluster` extra")
    from benchmarks import local_cluster

    for program in ("initdb", "postgres", "redis-server"):
        if not local_cluster.find_program(program):
            pytest.skip(f"{program} is missing: install PostgreSQL and Redis")
    return local_cluster


@pytest.fixture(scope="module")
def servers(local_cluster):
    with local_cluster.servers() as found, mock.patch.dict(os.environ):
        yield found


@pytest.fixture
def data(servers, tmp_path):
    """The data folder of a cluster's project."""
    (tmp_path / "cluster.yaml").write_text(servers.new_settings())
    return tmp_path / "data"
