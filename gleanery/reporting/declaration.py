"""What a report's file declares: sheets of SQL, with labels in both languages and charts."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gleanery.messages import Message
from gleanery.project.folder import Project
from gleanery.project.yaml_file import (
    SettingError,
    Settings,
    Texts,
    YamlFile,
    as_list,
    read_shipped_yaml,
    read_yaml,
    yaml_paths,
)

FOLDER = "reports"
BUILT_IN = Path(__file__).parent / FOLDER
LANGUAGES = ("en", "zh")
SHEET_NAME_LETTERS = 31  # Excel's limit

_SHEET_NAME = re.compile(rf"(?!')[^\[\]:*?/\\]{{1,{SHEET_NAME_LETTERS}}}(?<!')")

Label = Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1, max_length=len(LANGUAGES))]
"""`[English, 中文]`, or one text for both."""


def in_language(label: Label, language: str) -> str:
    return label[min(LANGUAGES.index(language), len(label) - 1)]


class Column(Settings):
    label: Label
    format: Literal["plain", "whole", "decimal", "percent", "change", "percent_change"] = "plain"
    words: dict[str, Label] = Field(default_factory=dict)
    """What to show in place of a value."""


class Chart(Settings):
    title: Label
    type: Literal["column", "bar", "line"] = "column"
    categories: Annotated[Texts, Field(min_length=1)]
    """A column, or neighbouring columns, whose values name the bars."""
    values: Annotated[Texts, Field(min_length=1)]
    rows: int = Field(default=15, ge=1)
    """How many of the sheet's first rows it shows."""


class Sheet(Settings):
    title: Label
    note: Label = ("",)
    sql: str
    charts: tuple[Chart, ...] = ()

    @model_validator(mode="after")
    def _title_can_name_a_sheet(self) -> Self:
        if not all(map(_SHEET_NAME.fullmatch, self.title)):
            cause = Message("reports.bad_title", sheet_name_letters=SHEET_NAME_LETTERS)
            raise SettingError(["title"], cause)
        return self


class Report(Settings):
    sheets: tuple[Sheet, ...] = Field(min_length=1)
    columns: dict[str, Column] = Field(default_factory=dict)
    """By name, for all of its sheets."""


def report_paths(project: Project) -> dict[str, Path]:
    """Each domain's report file. The project's own replaces a built-in one."""
    return yaml_paths(BUILT_IN) | yaml_paths(project.root / FOLDER)


def read_report(path: Path) -> tuple[YamlFile, Report]:
    file = read_shipped_yaml(path) if path.parent == BUILT_IN else read_yaml(path)
    return file, file.validate(Report)
