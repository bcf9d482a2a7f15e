"""Who wrote which response and which claim, as frames."""

from functools import cached_property
from typing import Any

import pandas as pd
from msgspec.json import decode

from benchmarks.analysis.consensus import Panel
from benchmarks.analysis.data import ReportData
from benchmarks.kinds.claims.subjects import claim_identity, response_item
from benchmarks.store.db import PUBLISHED, query
from benchmarks.store.items import throughout

UNNAMED_MODEL = "all responses"


class Facts:
    def __init__(self, data: ReportData, panels: dict[str, list[Panel]]) -> None:
        self.data, self.panels = data, panels
        self.names = {source.id: source.name for source in data.sources}
        where = f"{throughout(data.dataset.id)} AND identity <> '' AND {PUBLISHED}"
        identities = pd.Series(dict(query(f"SELECT id, identity FROM benchmarks_item WHERE {where}")), dtype=object)
        items = data.items[["key", "parent", "cluster", "group"]].astype({"key": object, "parent": object})
        self.items = items
        # Those from a response: key, parent, cluster, group, identity.
        self.claims = items.join(identities.rename("identity"), how="inner")
        own = data.answers[(data.answers.ask == "") & data.answers.value.notna()].join(
            items[["key", "parent"]], on="item"
        )
        self._responses, outputs = own[own.parent == ""], own[own.parent != ""].sort_values(["source", "id"])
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
        rows = [
            (self.names[source], response_item(prompts[item]["text"], decode(value)).key)
            for item, source, value in zip(
                self._responses["item"], self._responses.source, self._responses.value, strict=True
            )
        ]
        unnamed = set(self.claims.parent) - {key for _, key in rows}
        rows += [("other responses" if rows else UNNAMED_MODEL, key) for key in sorted(unnamed)]
        return pd.DataFrame(rows, columns=["model", "parent"], dtype=object)

    def labels(self, panel: Panel) -> pd.Series:
        """The consensus by key."""
        return pd.Series(panel.consensus.label.to_numpy(), self.items.key[panel.consensus.index].to_numpy())

    def written(self, ask: str) -> dict[str, Any]:
        """By key, the first thing written under this ask."""
        own = self.data.answers[(self.data.answers.ask == ask) & self.data.answers.value.notna()].drop_duplicates(
            "item"
        )
        return {self.items.key[item]: decode(value) for item, value in zip(own["item"], own.value, strict=True)}
