"""A dataset's items and answers as data frames."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np
import pandas as pd
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from msgspec.json import decode

from benchmarks.analysis.estimates import ALL, Options
from benchmarks.errors import UserError
from benchmarks.store.db import stream_values
from benchmarks.store.models import Answer, Dataset, Item, Respondent, Source
from benchmarks.store.rows import Role, Who

ITEM_COLUMNS = {"id": int, "key": str, "ask": str, "role": str, "cluster": str, "parent": str, "tags": str}
ABOUT_COLUMNS = {"first_source": int, "second_source": int}  # 0 where there is none
ANSWER_COLUMNS = {
    "id": int,
    "item": int,
    "source": int,
    "respondent": int,
    "trial": int,
    "attempt": int,
    "value": str,
    "status": str,
    "score": float,
    "verdict": float,
    "confidence": float,
    "confidence_before": float,
}


@dataclass
class ReportData:
    dataset: Dataset
    options: Options
    by: str
    tag_names: list[str]
    sources: list[Source]
    items: pd.DataFrame  # by id: key, ask, role, cluster (a number), parent, tags (JSON), its sources, group
    # Checks, practice and excluded respondents are left out. `value` is JSON, `respondent` is 0 where nobody is
    # named, and each row also has its item's ask, cluster and group.
    answers: pd.DataFrame
    excluded: pd.DataFrame  # the answers of excluded respondents

    def by_source(self, frame: pd.DataFrame, who: Who | None = None) -> list[tuple[Source, pd.DataFrame]]:
        parts = dict(iter(frame.groupby("source")))
        wanted = [source for source in self.sources if who is None or source.who == who]
        return [(source, parts[source.id]) for source in wanted if source.id in parts]

    def source_names(self, ids: pd.Series) -> pd.Series:
        return ids.map({source.id: source.name for source in self.sources})

    def groups(self, frame: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.by:
            for group, part in frame.groupby("group", observed=True):
                yield str(group), part
        yield ALL, frame

    def tag(self, name: str) -> pd.Series:
        """Each item's value of a tag, or else its parent's. Missing where neither has it."""
        values = self.items.tags.map({tags: decode(tags).get(name) for tags in self.items.tags.cat.categories})
        values = values.astype(object)
        subjects = self.items.role == Role.SUBJECT
        inherited = self.items.parent.map(dict(zip(self.items.key[subjects], values[subjects], strict=True)))
        return values.where(values.notna(), inherited.astype(object))

    def details(self, column: Literal["content", "solution"], ask: str = "") -> dict[int, Any]:
        """That column of the items with this ask. Loaded on request, as it can be large."""
        by_item = {}
        for rows in stream_values(Item.objects.throughout(self.dataset.id).filter(ask=ask).values_list("id", column)):
            for item_id, text in rows:
                by_item[item_id] = decode(text)
        return by_item


def load(dataset: Dataset, options: Options) -> ReportData:
    sources = list(Source.objects.filter(dataset=dataset))
    # Answers first: whatever is published meanwhile, each of them then finds its item.
    answers = _read_answers(sources)
    items = _read_items(dataset)

    tag_names: set[str] = set()
    for tags in items.tags.unique():
        tag_names.update(decode(tags))
    data = ReportData(dataset, options, "", sorted(tag_names), sources, items, answers, answers)
    data.by = _tag_to_group_by(data)
    groups = pd.Series(ALL, items.index)
    if data.by:
        groups = data.tag(data.by).fillna("(none)").replace({ALL: f'"{ALL}"'})
    items["group"] = pd.Categorical(groups, sorted(groups.unique(), key=natural_order))

    answers = answers.join(items[["ask", "cluster", "group"]], on="item", how="inner").sort_values("id")
    left_out = Respondent.objects.filter(source__in=sources, included=False).values_list("id", flat=True)
    is_excluded = answers.respondent.isin(list(left_out))
    data.answers = answers[~is_excluded]
    data.excluded = answers[is_excluded]
    return data


def _read_answers(sources: list[Source]) -> pd.DataFrame:
    fields = [Coalesce("respondent_id", 0) if name == "respondent" else name for name in ANSWER_COLUMNS]
    return read_frame(Answer.objects.current().filter(source__in=sources).values_list(*fields), ANSWER_COLUMNS)


def _read_items(dataset: Dataset) -> pd.DataFrame:
    about = [Coalesce(f"{name}_id", 0) for name in ABOUT_COLUMNS]
    items = read_frame(
        Item.objects.throughout(dataset.id).values_list(*ITEM_COLUMNS, *about), ITEM_COLUMNS | ABOUT_COLUMNS
    )
    items = items.set_index("id").rename_axis(None).sort_index()
    items = items[items.role.isin([Role.SCORED, Role.SUBJECT])]
    items["cluster"] = cluster_numbers(items)
    return items


def _tag_to_group_by(data: ReportData) -> str:
    """The one that was asked for, or else the first of the kind's usual ones that varies. Empty for no groups."""
    asked = data.options.by.strip().casefold().replace(" ", "_")
    if asked == "none":
        return ""
    if not asked:
        for tag in data.dataset.kind.group_by:
            if tag in data.tag_names and data.tag(tag).nunique() > 1:
                return tag
        return ""
    if asked not in data.tag_names:
        known = ", ".join(data.tag_names) or "none"
        raise UserError(f"{data.dataset.name} has no tag {data.options.by!r}. It has: {known}.")
    return asked


def cluster_numbers(items: pd.DataFrame) -> np.ndarray:
    """An item's own cluster, or else its parent's, or else one for itself alone."""
    names = items.cluster.astype(object).where(items.cluster != "", items.key.astype(object))
    subjects = items.role == Role.SUBJECT
    inherited = items.parent.map(dict(zip(items.key[subjects], names[subjects], strict=True))).astype(object)
    return pd.factorize(names.where((items.cluster != "") | inherited.isna(), inherited))[0]


def natural_order(text: str) -> tuple[float, str]:
    """Numbers by their size, and then words."""
    if text.replace(".", "", 1).isdecimal():
        return float(text), ""
    return np.inf, text.casefold()


def read_frame(values: QuerySet[Any, Any], columns: Mapping[str, type]) -> pd.DataFrame:
    """A `values_list` as a frame. `columns` gives a name to each of its fields in turn, and int, float or str."""
    readers = {name: _ColumnReader(dtype) for name, dtype in columns.items()}
    for rows in stream_values(values):
        for reader, cells in zip(readers.values(), zip(*rows, strict=True), strict=True):
            reader.add(cells)
    return pd.DataFrame({name: reader.column() for name, reader in readers.items()}, copy=False)


class _ColumnReader:
    """Text becomes categories as it arrives, so that a million rows never stand in memory as Python objects."""

    def __init__(self, dtype: type) -> None:
        self.is_text = dtype is str
        self.dtype = int if self.is_text else dtype
        self.pieces: list[np.ndarray] = [np.empty(0, self.dtype)]
        # A new text gets the next number. To pandas, -1 is a missing value.
        self.codes: dict[str | None, int] = defaultdict(count().__next__, {None: -1})

    def add(self, cells: tuple[Any, ...]) -> None:
        length = len(cells)
        if cells[0] == cells[-1] and cells.count(cells[0]) == length:  # most columns are constant
            cells = cells[:1]
        if self.is_text:
            codes = map(self.codes.__getitem__, cells)
            piece = np.fromiter(codes, int)
        else:
            piece = np.array(cells, self.dtype)
        self.pieces.append(np.broadcast_to(piece, length))

    def column(self) -> np.ndarray | pd.Categorical:
        whole = np.concatenate(self.pieces)
        if not self.is_text:
            return whole
        texts = list(self.codes)[1:]
        return pd.Categorical.from_codes(whole, pd.Index(texts, dtype=object))
