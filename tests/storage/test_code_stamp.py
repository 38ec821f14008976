import ast
import sys
from importlib import import_module
from pathlib import Path

import pytest

import gleanery
from gleanery.storage.code_stamp import code_stamp, stamped_files

FILES = {
    "__init__.py": "",
    "reader.py": "from shop.rules import (\n    prices,\n)\n\ndef late():\n    import os, shop.lazy as lazy\n",
    "lazy.py": "",
    "unrelated.py": "",
    "rules/__init__.py": "",
    "rules/prices.py": "from shop.reader import late\nfrom shop.deep import X\n",
    "rules/words/sale.yaml": "- 促销\n",
    "deep.py": "X = 1\n",
    "portal/__init__.py": "",
    "portal/page.html": "",
}


@pytest.mark.parametrize("edited", list(FILES)[1:])
def test_a_stamp_follows_imports_and_word_files_but_not_the_install_folder(edited, tmp_path):
    def stamp(folder, files):
        for name, text in files.items():
            (path := tmp_path / folder / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(tmp_path / folder)
            import_module("shop")
            try:
                return code_stamp.__wrapped__("shop.reader")
            finally:
                del sys.modules["shop"]

    is_same = stamp("old", FILES) == stamp("new", FILES | {edited: FILES[edited] + "# edited\n"})
    assert is_same == edited.startswith(("unrelated", "portal"))


def test_no_import_of_the_library_escapes_a_stamp():
    root = Path(gleanery.__file__).parent
    for source in root.rglob("*.py"):
        if source.is_relative_to(root / "demo"):
            continue
        covered = stamped_files(".".join(source.relative_to(root.parent).with_suffix("").parts))
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{source}: code stamps do not follow relative imports"
                for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names)):
                    path = root.parent / f"{name.replace('.', '/')}.py"
                    assert path in covered or not name.startswith("gleanery.") or not path.exists(), (source, name)


def test_a_module_that_has_moved_is_an_error():
    with pytest.raises(ModuleNotFoundError):
        code_stamp("gleanery.no_such_module")
