"""The template that a file of labelled pages teaches."""

from pathlib import Path

from gleanery.errors import InputError
from gleanery.project.examples import load_examples, open_example
from gleanery.templates.fields import FieldTemplate
from gleanery.templates.learning import Example, learn_fields


def learn_from_file(path: Path, root: Path | None = None) -> tuple[FieldTemplate, list[str]]:
    """The template, and the names of all the fields that the file asks for."""
    labelled = load_examples(path)
    if not labelled:
        raise InputError(path, "has no examples. Write one line for each labelled page.")
    if root is None and not (path.parent / labelled[0].file).exists() and Path(labelled[0].file).exists():
        root = Path()
    template = learn_fields([Example(open_example(path, example, root), example.values) for example in labelled])
    return template, list(dict.fromkeys(name for example in labelled for name in example.values))
