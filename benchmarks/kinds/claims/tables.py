from collections.abc import Iterator

from benchmarks.analysis.consensus import TIES, agreement_table, label_table, panels
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import summarise
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.kinds.claims.extractors import extractor_tables
from benchmarks.kinds.claims.facts import Facts
from benchmarks.stats.intervals import mean


def tables(data: ReportData) -> Iterator[Table]:
    facts = Facts(data, {ask: panels(data, ask, list(ASKS[ask].labels)) for ask in ASKS})
    yield from extractor_tables(facts)
    yield from model_tables(facts)
    for ask, found in facts.panels.items():
        yield label_table(data, ask, found)
        yield agreement_table(ask, found)
        yield from judge_tables(data, ask, found)


def model_tables(facts: Facts) -> Iterator[Table]:
    for ask in ("supported", "relevant"):
        rows = []
        for panel in facts.panels[ask] if len(facts.responses) else ():
            claims = facts.claims.assign(label=facts.claims.key.map(facts.labels(panel))).dropna(subset="label")
            for model, own in facts.responses.merge(claims, on="parent").groupby("model", sort=False):
                for group, part in facts.data.groups(own):
                    settled, where = (
                        part[part.label >= 0],
                        {"source": model, "versus": panel.source.name, "group": group},
                    )
                    scores = settled.assign(item=settled.cluster, score=settled.label == 0)
                    rows.append(summarise(Metric(f"response_{ask}", f"Share {ask}"), scores, **where))
                    rows.append(Estimate(TIES, len(part) - len(settled), **where))
        about = "The mean over responses of the share of their labelled claims. A response without one has no share."
        yield Table("models", "Responding models", rows, about, ask, ("source", "versus"))

    rows = []
    # Claims that no named extractor wrote are counted as they were imported.
    counted = {name: own.groupby("parent").size() for name, own in facts.extracted.groupby("extractor", sort=False)}
    counted = {
        name: counted.get(name, facts.outputs.parent[:0]).reindex(own.parent.unique(), fill_value=0)
        for name, own in facts.outputs.groupby("extractor", sort=False)
    } or {"": facts.claims.groupby("parent").size().reindex(facts.responses.parent.unique(), fill_value=0)}
    for extractor, sizes in counted.items() if len(facts.claims) else ():
        responses = facts.responses.assign(score=facts.responses.parent.map(sizes)).dropna(subset="score")
        for model, own in responses.groupby("model", sort=False):
            own = own.assign(item=range(len(own)), cluster=range(len(own)))
            row = summarise(
                Metric("claims_per_response", "Claims a response", "tenths"), own, mean, source=model, versus=extractor
            )
            row.p, row.low = float("nan"), max(row.low, 0)
            rows.append(row)
    yield Table("comprehensiveness", "Claims per response", rows, down=("source", "versus"))
