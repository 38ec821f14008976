import pytest

from gleanery.project.domain_files import BUILT_IN
from gleanery.project.yaml_file import read_shipped_yaml, read_yaml


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_built_in_domain_reads_as_a_copy_of_it_would(path):
    assert read_shipped_yaml(path) == read_yaml(path)
