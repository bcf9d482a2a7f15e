"""Who wrote which response and which claim, as frames."""

from functools import cached_property
from typing import Any

import pandas as pd
from msgspec.json import decode

from benchmarks.analysis.consensus import Panel
from benchmarks.analysis.data import ReportData
from benchmarks.kinds.claims.subjects import claim_identity, response_item
from benchmarks.store.db import stream_values
from benchmarks.store.models import Item

UNNAMED_MODEL = "all responses"


class Facts:
    def __init__(self, data: ReportData, panels: dict[str, list[Panel]]) -> None:
        self.data = data
        self.panels = panels
        self.names = {source.id: source.name for source in data.sources}
        self.items = data.items[["key", "parent", "cluster", "group"]].astype({"key": object, "parent": object})
        # Those from a response: key, parent, cluster, group, identity.
        self.claims = self.items.join(_identities(data.dataset.id), how="inner")

        # What answers a prompt is a response. What answers a sentence is an extractor's output.
        written = self._answers_with_value("").join(self.items[["key", "parent"]], on="item")
        self._responses = written[written.parent == ""]
        outputs = written[written.parent != ""].sort_values(["source", "id"])
        values = [decode(value) for value in outputs.value]
        # One row for each extractor and sentence.
        self.outputs = outputs[["item", "parent", "cluster", "group"]].assign(
            sentence=outputs.key,
            extractor=outputs.source.map(self.names),
            texts=pd.Series([value["claims"] for value in values], outputs.index, object),
            outcome=[value["outcome"] for value in values],
        )

    @cached_property
    def extracted(self) -> pd.DataFrame:
        """One row for each extractor and claim, with the claim's `key`."""
        rows = self.outputs.explode("texts").dropna(subset="texts")
        identities = pd.Series(list(map(claim_identity, rows.sentence, rows.texts)), rows.index, object)
        known = self.claims.drop_duplicates("identity").set_index("identity")
        rows = rows.assign(key=identities.map(known.key), group=identities.map(known.group))
        return rows.assign(item=pd.factorize(rows.key)[0]).reset_index(drop=True)

    @cached_property
    def responses(self) -> pd.DataFrame:
        """`model`, and the response's key as `parent`."""
        prompts = self.data.details("content") if len(self._responses) else {}
        rows = []
        for item, source, value in self._responses[["item", "source", "value"]].itertuples(index=False):
            response = response_item(prompts[item]["text"], decode(value))
            rows.append((self.names[source], response.key))
        stand_in = "other responses" if rows else UNNAMED_MODEL
        unnamed = set(self.claims.parent) - {key for _, key in rows}
        rows += [(stand_in, key) for key in sorted(unnamed)]
        return pd.DataFrame(rows, columns=["model", "parent"], dtype=object)

    def labels(self, panel: Panel) -> pd.Series:
        """The consensus by key."""
        return pd.Series(panel.consensus.label.to_numpy(), self.items.key[panel.consensus.index].to_numpy())

    def written(self, ask: str) -> dict[str, Any]:
        """By key, the first thing written under this ask."""
        first = self._answers_with_value(ask).drop_duplicates("item")
        return {self.items.key[item]: decode(value) for item, value in zip(first["item"], first.value, strict=True)}

    def _answers_with_value(self, ask: str) -> pd.DataFrame:
        answers = self.data.answers
        return answers[(answers.ask == ask) & answers.value.notna()]


def _identities(dataset_id: int) -> pd.Series:
    by_item: dict[int, str] = {}
    for rows in stream_values(Item.objects.throughout(dataset_id).exclude(identity="").values_list("id", "identity")):
        by_item.update(rows)
    return pd.Series(by_item, dtype=object, name="identity")
