"""Reading the YAML files that people edit, with mistakes reported by file, line and likely fix."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from gleanery.errors import InputError
from gleanery.messages import Message, technical
from gleanery.project.user_files import read_text

MAX_VALUES = 200_000  # after aliases are expanded
MAX_NESTING = 30

VARIABLE = re.compile(r"\$\{(\w+)\}")
"""Stands for an environment variable, in the settings that may hold a secret."""

_SLIPS = {
    r" *[\t\u3000\xa0]\s*\S": Message("settings.wide_indent"),
    r"\s*\w+：": Message("settings.wide_colon"),
    r"\s*\w+:(?!//)[^ \t]": Message("settings.no_space"),
    r"\s*```": Message("settings.fence"),
    r".*\[\s*https?://[^\s\]]*[\[{]": Message("settings.bracket_address"),
}
# The YAML parser's problems by a part of their wording, and pydantic's errors by the start of their type.
_YAML_PROBLEMS = {
    "mapping values are not": "colon",
    "expected ',' or": "bracket",
    "unexpected end of stream": "quote",
    "expected <block end>": "indent",
    "could not find expected ':'": "no_colon",
    "cannot start any token": "symbol",
    "undefined alias": "symbol",
    "unknown escape": "escape",
}
_EXPECTATIONS = {
    "int_": "integer",
    "float_": "number",
    "decimal_": "number",
    "finite_": "finite",
    "bool_": "boolean",
    "string_type": "text",
    "date": "time",
    "time": "time",
    "greater_than_equal": "at_least",
    "greater_than": "above",
    "less_than_equal": "at_most",
    "less_than": "below",
    "too_short": "more_items",
    "too_long": "fewer_items",
    "string_too_short": "longer",
    "string_too_long": "shorter",
}

Model = TypeVar("Model", bound=BaseModel)
Place = Sequence[str | int]


def as_list(value: Any) -> Any:
    """One value where a list is expected is a list of one."""
    return [value] if isinstance(value, str) else value


Texts = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Settings(BaseModel):
    """The base of everything that a file declares: unknown keys are mistakes."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class SettingError(ValueError):
    """Raised by a validator to point at a place below the model that it checks."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = tuple(place)


@dataclass(frozen=True)
class YamlFile:
    """A file's content, with every scalar as text: `0101` keeps its zero and `no` stays a word."""

    path: Path
    content: Any
    lines: dict[tuple[str | int, ...], int]

    def error(self, place: Place, cause: str) -> InputError:
        known = next((tuple(place[:end]) for end in range(len(place), 0, -1) if tuple(place[:end]) in self.lines), ())
        return InputError(self.path, cause, self.lines.get(known, 1))

    def validate(self, model: type[Model], content: Any = None) -> Model:
        """The file, or `content` made from it, as a model."""
        try:
            return model.model_validate(self.content if content is None else content)
        except ValidationError as failure:
            errors = failure.errors()
            # A misspelt key also makes the right one missing; the misspelling is the better message.
            error = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
            place = (*error["loc"], *getattr(error.get("ctx", {}).get("error"), "place", ()))
            raise self.error(place, _explain(error, place, model)) from None


def yaml_paths(folder: Path) -> dict[str, Path]:
    """A folder's YAML files by name, leaving out editors' hidden ones."""
    paths: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.~]*")):
        if path.suffix.lower() in (".yaml", ".yml") and paths.setdefault(path.stem, path) != path:
            raise InputError(path, Message("settings.defined_twice", other=paths[path.stem].name, name=path.stem))
    return paths


def read_yaml(path: Path) -> YamlFile:
    return parse_yaml(path, read_text(path))


def read_shipped_yaml(path: Path) -> YamlFile:
    """A file of our own. libyaml explains mistakes less well, but spares each command a fifth of a second."""
    import yaml

    lines: dict[tuple[str | int, ...], int] = {}
    root = yaml.compose(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return YamlFile(path, _plain(path, root, (), lines), lines)


def parse_yaml(path: Path, text: str) -> YamlFile:
    """Parse text that is, or is about to be, the file at `path`."""
    try:
        root = YAML(typ="safe", pure=True).compose(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = Message("settings.bad_yaml", problem=_yaml_problem(error))
        raise _typing_slip(path, text) or InputError(path, cause, mark.line + 1 if mark else None) from None
    except (YAMLError, RecursionError) as error:
        raise InputError(
            path, Message("settings.unreadable_yaml", detail=technical(str(error).splitlines()[0]))
        ) from None
    lines: dict[tuple[str | int, ...], int] = {}
    content = _plain(path, root, (), lines) if root is not None else None
    if isinstance(content, str) and (slip := _typing_slip(path, text)):
        raise slip
    return YamlFile(path, {} if content is None else content, lines)


def yaml_text(content: object, has_inline_lists: bool = False) -> str:
    """Settings as YAML, with keys in their order and no line folded."""
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = None if has_inline_lists else False, 10_000
    yaml.dump(content, text)
    return text.getvalue()


def suggest(word: str, choices: Sequence[str]) -> str:
    """A sentence that names the likely right word, or else all of them."""
    close = get_close_matches(word.lower(), choices, n=1)
    return (
        Message("settings.did_you_mean", word=close[0])
        if close
        else Message("settings.one_of", choices=sorted(choices))
    )


def _typing_slip(path: Path, text: str) -> InputError | None:
    """The usual reasons why a file is not YAML, which a parser notices late or names obscurely."""
    for number, line in enumerate(text.split("\n"), 1):
        for pattern, cause in _SLIPS.items():
            if re.match(pattern, line):
                return InputError(path, cause, number)
    return None


def _plain(path: Path, node: Any, place: tuple[str | int, ...], lines: dict[tuple[str | int, ...], int]) -> Any:
    lines.setdefault(place, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(place) > MAX_NESTING:
        raise InputError(
            path, Message("settings.too_large", max_values=MAX_VALUES, max_nesting=MAX_NESTING), lines[place]
        )
    if node.id == "sequence":
        return [_plain(path, item, (*place, index), lines) for index, item in enumerate(node.value)]
    if node.id != "mapping":
        return None if str(node.tag).endswith(":null") else node.value
    content = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if (*place, name) in lines:
            raise InputError(path, Message("settings.set_twice", name=name, line=lines[*place, name]), line)
        lines[*place, name] = line
        content[name] = _plain(path, value, (*place, name), lines)
    shared = content.pop("<<") if isinstance(content.get("<<"), dict) else {}
    return shared | content


def _explain(error: ErrorDetails, place: Place, model: type[BaseModel]) -> str:
    name = ".".join(part for part in place if isinstance(part, str) and part != "[key]")
    match error["type"]:
        case "extra_forbidden":
            keys = _keys_at(model, place[:-1])
            homes = (
                key for key in keys if (inner := _keys_at(model, (*place[:-1], key))) != keys and place[-1] in inner
            )
            hint = next((Message("settings.belongs_under", key=key) for key in homes), suggest(str(place[-1]), keys))
            return Message("settings.unknown", name=name, hint=hint)
        case "missing":
            return Message("settings.missing", name=name)
        case "value_error":
            cause = str(error["ctx"]["error"])
        case "literal_error":
            choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            cause = Message(
                "settings.not_a_choice", given=str(error["input"])[:60], hint=suggest(str(error["input"]), choices)
            )
        case "model_type" | "dict_type":
            cause = Message("settings.not_a_mapping")
        case "tuple_type" | "list_type":
            cause = Message("settings.not_a_list")
        case _:
            given = Message("settings.nothing") if error["input"] is None else f"{error['input']!r:.60}"
            cause = Message("settings.wrong_value", expected=_expectation(error), given=given)
    return Message("settings.in_setting", name=name, cause=cause) if name else cause


def _expectation(error: ErrorDetails) -> str:
    """What pydantic wanted, worded by the type of its error."""
    if not (kind := next((kind for start, kind in _EXPECTATIONS.items() if error["type"].startswith(start)), None)):
        return Message("settings.expects_other", detail=technical(error["msg"].removeprefix("Input ")))
    context = error.get("ctx", {})
    limit = next(
        (context[name] for name in ("gt", "ge", "lt", "le", "min_length", "max_length") if name in context), ""
    )
    return Message(f"settings.expects_{kind}", limit=str(limit).removesuffix(".0"))


def _yaml_problem(error: MarkedYAMLError) -> str:
    problem = str(error.problem)
    kind = next((kind for words, kind in _YAML_PROBLEMS.items() if words in problem), None)
    return Message(f"settings.yaml_{kind}") if kind else technical(problem)


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    for part in place:
        if field := next((f for key, f in model.model_fields.items() if part == (f.alias or key)), None):
            model = next(_models_in(field.annotation), model)
    return [field.alias or key for key, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
