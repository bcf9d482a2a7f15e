"""A dataset's items and answers as data frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from msgspec.json import decode

from benchmarks.analysis.estimates import ALL, Options
from benchmarks.errors import UserError
from benchmarks.store.db import PUBLISHED, marks, stream
from benchmarks.store.items import throughout
from benchmarks.store.models import Dataset, Respondent, Source
from benchmarks.store.rows import Role, Who

ITEM_COLUMNS = {"id": int, "key": str, "ask": str, "role": str, "cluster": str, "parent": str, "tags": str}
ANSWER_COLUMNS = {
    "id": int,
    "item_id": int,
    "source_id": int,
    "COALESCE(respondent_id, 0)": int,
    "trial": int,
    "attempt": int,
    "value": str,
    "status": str,
    "score": float,
    "verdict": float,
    "confidence": float,
    "confidence_before": float,
}
ANSWER_NAMES = ["id", "item", "source", "respondent", *list(ANSWER_COLUMNS)[4:]]


@dataclass
class ReportData:
    dataset: Dataset
    options: Options
    by: str
    tag_names: list[str]
    sources: list[Source]
    items: pd.DataFrame  # by id: key, ask, role, cluster (a number), parent, tags (JSON), group
    # Checks, practice and excluded respondents are left out. `value` is JSON, `respondent` is 0 where nobody is
    # named, and each row also has its item's ask, cluster and group.
    answers: pd.DataFrame
    excluded: pd.DataFrame  # the answers of excluded respondents

    def by_source(self, frame: pd.DataFrame, who: Who | None = None) -> list[tuple[Source, pd.DataFrame]]:
        parts = dict(iter(frame.groupby("source")))
        return [
            (source, parts[source.id]) for source in self.sources if source.id in parts and who in (None, source.who)
        ]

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

    def details(self, column: str, ask: str = "") -> dict[int, Any]:
        """The `content` or `solution` of the items with this ask. Loaded on request, as it can be large."""
        sql = (
            f"SELECT id, {column} FROM benchmarks_item WHERE {throughout(self.dataset.id)} AND ask = %s AND {PUBLISHED}"
        )
        return {item: decode(text) for rows in stream(sql, [ask]) for item, text in rows}


def load(dataset: Dataset, options: Options) -> ReportData:
    sources = list(Source.objects.filter(dataset=dataset))
    ids = [source.id for source in sources] or [0]
    # Answers first: whatever is published meanwhile, each of them then finds its item.
    answers = read_frame("answer", ANSWER_COLUMNS, f"source_id IN ({marks(ids)}) AND NOT superseded", ids)
    answers.columns = pd.Index(ANSWER_NAMES)
    items = read_frame("item", ITEM_COLUMNS, throughout(dataset.id), []).set_index("id").rename_axis(None).sort_index()
    items = items[items.role.isin([Role.SCORED, Role.SUBJECT])]
    items["cluster"] = cluster_numbers(items)

    tag_names = sorted({name for tags in items.tags.unique() for name in decode(tags)})
    by = options.by.strip().casefold().replace(" ", "_")
    if by not in ("", "none", *tag_names):
        raise UserError(f"{dataset.name} has no tag {options.by!r}. It has: {', '.join(tag_names) or 'none'}.")
    data = ReportData(dataset, options, "" if by == "none" else by, tag_names, sources, items, answers, answers)
    if not by:
        data.by = next((tag for tag in dataset.kind.group_by if tag in tag_names and data.tag(tag).nunique() > 1), "")
    groups = data.tag(data.by).fillna("(none)").replace({ALL: f'"{ALL}"'}) if data.by else pd.Series(ALL, items.index)
    items["group"] = pd.Categorical(groups, sorted(groups.unique(), key=natural_order))

    answers = answers.join(items[["ask", "cluster", "group"]], on="item", how="inner").sort_values("id")
    left_out = Respondent.objects.filter(source_id__in=ids, included=False).values_list("id", flat=True)
    is_excluded = answers.respondent.isin(list(left_out))
    data.answers, data.excluded = answers[~is_excluded], answers[is_excluded]
    return data


def cluster_numbers(items: pd.DataFrame) -> np.ndarray:
    """An item's own cluster, or else its parent's, or else one for itself alone."""
    names = items.cluster.astype(object).where(items.cluster != "", items.key.astype(object))
    subjects = items.role == Role.SUBJECT
    inherited = items.parent.map(dict(zip(items.key[subjects], names[subjects], strict=True))).astype(object)
    return pd.factorize(names.where((items.cluster != "") | inherited.isna(), inherited))[0]


def natural_order(text: str) -> tuple[float, str]:
    return (float(text), "") if text.replace(".", "", 1).isdecimal() else (np.inf, text.casefold())


def read_frame(table: str, columns: dict[str, type], where: str, params: Sequence[Any]) -> pd.DataFrame:
    """Text becomes categories as it arrives, so that a million rows never stand in memory as Python objects."""
    parts: dict[str, list[Any]] = {
        name: [np.empty(0, int if dtype is str else dtype)] for name, dtype in columns.items()
    }
    codes = {name: defaultdict(count().__next__, {None: -1}) for name, dtype in columns.items() if dtype is str}
    for rows in stream(f"SELECT {','.join(columns)} FROM benchmarks_{table} WHERE {where} AND {PUBLISHED}", params):
        for (name, dtype), values in zip(columns.items(), zip(*rows, strict=True), strict=True):
            is_constant = values[0] == values[-1] and values.count(values[0]) == len(values)  # as most columns are
            values = values[:1] if is_constant else values
            array = np.fromiter(map(codes[name].__getitem__, values), int) if dtype is str else np.array(values, dtype)
            parts[name].append(np.broadcast_to(array, len(rows)))
    frame: dict[str, Any] = {name: np.concatenate(arrays) for name, arrays in parts.items()}
    for name, known in codes.items():
        frame[name] = pd.Categorical.from_codes(frame[name], pd.Index(list(known)[1:], dtype=object))
    return pd.DataFrame(frame, copy=False)
