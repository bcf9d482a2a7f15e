"""The one shape that every analysis returns. Light to import: the web process holds these."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from benchmarks.errors import UserError

LABEL_COLUMNS = ("table", "ask", "group", "source", "versus", "attempts", "metric")
NUMBER_COLUMNS = ("value", "se", "low", "high", "p")
COLUMNS = (*LABEL_COLUMNS, *NUMBER_COLUMNS, "items", "raters", "answers", "note")
ALL = "all"


class Options(Struct, frozen=True):
    by: str = ""  # a tag; empty for the kind's usual one, "none" for no groups
    attempts: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 0  # 0: each source at its own budget
    experts: bool = False  # gives a judge more room in the alternative annotator test
    anchor: str = ""  # the model that is held at 1000 Elo, and that win rates are taken against
    style_control: bool = False

    @staticmethod
    def parse(fields: Mapping[str, Any]) -> "Options":
        try:
            return msgspec.convert({name: value for name, value in fields.items() if value}, Options, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"That is not a report that can be made: {error}.") from None


class Metric(NamedTuple):
    name: str
    label: str
    style: Literal["percent", "points", "count", "decimal", "tenths", "whole"] = "percent"


class Estimate(Struct):
    metric: Metric
    value: float = math.nan
    se: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    note: str = ""
    source: str = ""
    versus: str = ""
    group: str = ALL
    attempts: int | None = None
    items: int | None = None
    raters: int | None = None
    answers: int | None = None
    line: str = ""  # a heading for a printed table, where no other field gives one
    beside: str = ""  # a remark that is printed with the value
    printed: bool = True  # False: only in the formats that list every estimate

    def add_note(self, note: str) -> None:
        self.note = f"{self.note}; {note}" if self.note else note


class Table(Struct):
    name: str
    title: str
    rows: list[Estimate]
    about: str = ""
    ask: str = ""
    down: tuple[str, ...] = ("source",)  # the fields of an estimate that label a row of the printed table
    across: tuple[str, ...] = ("metric",)
    plot: str = ""  # a key of `plots.PLOTS`
    by: str = ""  # the tag of its groups, if that is not the report's


class Report(Struct):
    dataset: str
    credit: str
    by: str
    tags: list[str]
    tables: list[Table]

    def records(self) -> Iterator[dict[str, Any]]:
        for table in self.tables:
            for row in table.rows:
                fields = asdict(row)
                fields.update(table=table.name, ask=table.ask, metric=row.metric.name)
                for column in NUMBER_COLUMNS:
                    number = fields[column]
                    fields[column] = float(number) if math.isfinite(number) else None
                yield {column: fields[column] for column in COLUMNS}
