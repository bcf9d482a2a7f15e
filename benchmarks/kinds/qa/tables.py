from collections.abc import Iterator
from dataclasses import replace
from math import comb
from typing import Any

import pandas as pd
from msgspec.json import decode

from benchmarks.analysis import accuracy
from benchmarks.analysis.accuracy import Outcomes
from benchmarks.analysis.calibration import calibration_table
from benchmarks.analysis.consensus import TIES
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import ALL, Estimate, Metric, Table
from benchmarks.analysis.summaries import adjust_p, paired_gap, summarise
from benchmarks.errors import counted
from benchmarks.kinds.qa import audits
from benchmarks.kinds.qa.audit_tables import audit_tables
from benchmarks.kinds.qa.bias import bias_table
from benchmarks.kinds.qa.methods import rules_in_words
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.grading.texts import normalised
from benchmarks.store.models import Answer
from benchmarks.store.rows import MISSING, Status


def tables(data: ReportData) -> Iterator[Table]:
    yield from audit_tables(data)
    for ask, answers in data.answers.groupby("ask", observed=True):
        if ask == audits.ASK:
            continue
        solutions = pd.DataFrame.from_dict(data.details("solution", str(ask)), "index")
        solutions = solutions.reindex(columns=["rule", "chance", "bias"])
        answers = _without_lone_zeros(_with_choices(answers, solutions))
        for table in _tables(Outcomes(replace(data, answers=answers)), solutions):
            table.ask = table.ask or str(ask)
            yield table


def _with_choices(answers: pd.DataFrame, solutions: pd.DataFrame) -> pd.DataFrame:
    """Adds `said`: the answer with its spelling evened out, or of a list of probabilities the likeliest option."""

    def said(value: str) -> str:
        answer = decode(value)
        return LETTERS[answer.index(max(answer))] if isinstance(answer, list) else answer

    spoken = answers.value.cat.remove_unused_categories().map(said, na_action="ignore").astype(object)
    rule = answers["item"].map(solutions.rule)
    is_text = rule.isin(["text", "alias", "contains"]) & spoken.notna()
    return answers.assign(said=spoken.mask(is_text, spoken[is_text].map(normalised)), rule=rule)


def _without_lone_zeros(answers: pd.DataFrame) -> pd.DataFrame:
    """Where a source's replies cannot be graded, its give-ups and cut-off replies alone would make it score nothing."""
    no_grader = answers[answers.rule == "none"]
    replies = no_grader[no_grader.status == Status.ANSWERED]
    graded = replies.score.notna().groupby(replies.source).all() | replies.verdict.notna().groupby(replies.source).any()
    unscored = no_grader[~no_grader.source.isin(graded.index[graded])]
    answers = answers.assign(score=answers.score.mask(answers.index.isin(unscored.index)))
    return answers.drop(unscored.index[unscored.status == Status.UNATTEMPTED])


def _tables(outcomes: Outcomes, solutions: pd.DataFrame) -> Iterator[Table]:
    yield _accuracy_table(outcomes, solutions)
    yield from accuracy.gap_tables(outcomes)
    yield from _position_tables(outcomes)
    yield _majority_table(outcomes)
    yield _pass_table(outcomes)
    yield bias_table(outcomes, solutions.bias.dropna())
    yield calibration_table(outcomes, "confidence", _every_option)
    yield calibration_table(outcomes, "confidence_before")
    yield accuracy.dropout_table(outcomes)
    yield _grading_table(outcomes)
    yield _changes_table(outcomes)


def _is_stored(answers: pd.DataFrame) -> pd.Series:
    return answers.verdict.notna() & (answers.status == "answered") & ((answers.rule == "none") | answers.value.isna())


def _accuracy_table(outcomes: Outcomes, solutions: pd.DataFrame) -> Table:
    data, table = outcomes.data, accuracy.accuracy_table(outcomes)
    stored = {source.name: _is_stored(outcomes.answers[source.id]).sum() for source in outcomes.sources}
    ungraded = {source.name: _ungraded(outcomes.answers[source.id]) for source in outcomes.sources}
    unreadable = {source.name: _unreadable(outcomes.answers[source.id]) for source in outcomes.sources}
    for row in table.rows:
        if row.group == ALL and row.answers:
            row.beside = f"{unreadable[row.source]:,} unreadable"
        if stored[row.source]:
            marked = f"{counted(stored[row.source], 'verdict')} came with the file, and could not be regraded"
            row.note = "; ".join(filter(None, [row.note, marked]))
        elif ungraded[row.source] and not row.answers and not row.note.startswith("not comparable"):
            row.note = "these answers have no grader; have people mark a sample, with an audit"
        elif row.group == ALL and row.answers and ungraded[row.source]:
            row.note = "; ".join(
                filter(None, [row.note, f"{counted(ungraded[row.source], 'answer')} without a grade left out"])
            )
    asked = data.items[data.items.index.isin(data.answers["item"][data.answers.score.notna()])].join(solutions.chance)
    for group, part in data.groups(asked):
        if chance := part.chance.astype(float).fillna(0).mean():
            labels: dict[str, Any] = {"source": "Chance", "group": group, "items": len(part)}
            table.rows.append(Estimate(Metric("chance", "Accuracy"), chance, **labels))
    table.about = (
        "The mean over questions of the share correct, with 95% intervals clustered by question and by rater. "
        "A reply that states no answer, or several, is unreadable and wrong. "
        + rules_in_words(data.answers.rule.unique(), most_explained=2)
    )
    return table


def _ungraded(answers: pd.DataFrame) -> int:
    return int(((answers.rule == "none") & answers.score.isna() & ~answers.status.isin(MISSING)).sum())


def _unreadable(answers: pd.DataFrame) -> int:
    return int(((answers.status == Status.UNREADABLE) & (answers.score != 1)).sum())


def _position_tables(outcomes: Outcomes) -> Iterator[Table]:
    data, metric = outcomes.data, Metric("accuracy_at_position", "Accuracy")
    if not {"position", "length"} <= set(data.tag_names):
        return
    position, length = (pd.to_numeric(data.tag(name), errors="coerce") for name in ("position", "length"))
    for size in sorted(length.dropna().unique()):
        rows = [
            summarise(metric, part, source=source.name, group=f"{place:g}")
            for source in outcomes.sources
            for place, part in outcomes.solved(source).groupby(
                outcomes.solved(source)["item"].map(position[length == size])
            )
        ]
        rows.sort(key=lambda row: float(row.group))
        about = "By where the document or key that holds the answer stands."
        table = Table(
            "position", "Accuracy by position", rows, about, f"among_{size:g}", ("group",), ("source",), "curve"
        )
        table.by = "position"
        yield table


def _majority_table(outcomes: Outcomes) -> Table:
    rows, gaps = [], []
    for source in outcomes.sources:
        own = outcomes.answers[source.id]
        own = own[own.score.notna() & (own.attempt == 1) & (own.rule != "none")]
        if not own["item"].duplicated().any() or own.value.isna().all():
            continue
        # Right answers vote together however they are spelled. Whoever gave none has no vote.
        ballots = own.assign(said=own.said.mask((own.score == 1) & (own.rule != "share"), "")).dropna(subset="said")
        votes = ballots.groupby(["item", "said"]).score.agg(["size", "mean"])
        leading = votes["mean"][votes["size"] == votes["size"].groupby("item").transform("max")].groupby("item")
        voted = own.drop_duplicates("item")[["item", "cluster", "group"]]
        voted = voted.assign(score=voted["item"].map(leading.mean()).fillna(0))
        for group, part in outcomes.data.groups(voted):
            where: dict[str, Any] = {"source": source.name, "group": group}
            rows.append(summarise(Metric("majority_accuracy", "Accuracy"), part, **where))
            rows.append(Estimate(TIES._replace(label="Ties"), (part["item"].map(leading.size()) > 1).sum(), **where))
        for model in outcomes.models if source in outcomes.people else ():
            metric = Metric("majority_gap", "Gap", "points")
            gaps.append(paired_gap(metric, outcomes.solved(model, 1), voted, source=model.name, versus=source.name))
    about = (
        "Each question gets its commonest answer, and a tie gets the mean score of the tied answers. "
        "A gap is a model's accuracy minus that of the people's majority."
    )
    return Table("majority", "By majority vote", rows + adjust_p(gaps), about, down=("source", "versus"))


def _pass_table(outcomes: Outcomes) -> Table:
    rows = []
    for model in outcomes.models:
        own, samples = outcomes.answers[model.id], outcomes.solved(model, 1)
        if samples.empty or not samples.score.isin([0, 1]).all():
            continue
        by_item = samples.groupby(["item", "cluster"], as_index=False).agg(n=("score", "size"), c=("score", "sum"))
        most = int(by_item.n.min())
        for k in sorted(k for k in {1, 5, 10, 100, most} if k <= most) if most > 1 or _is_stored(own).any() else ():
            scores = [1 - comb(n - int(c), k) / comb(n, k) for n, c in zip(by_item.n, by_item.c, strict=True)]
            rows.append(summarise(Metric(f"pass_at_{k}", f"pass@{k}"), by_item.assign(score=scores), source=model.name))
    return Table("pass_at_k", "Passing within k samples", rows, "The chance that at least one of k samples is right.")


def _every_option(data: ReportData, answers: pd.DataFrame) -> pd.DataFrame | None:
    """For the chart: a row for each option of each question, where a source gave them all a probability."""
    if not answers.value.astype(str).str.startswith("[").all() or not (answers.rule == "choice").all():
        return None
    contents, solutions = (data.details(column, answers.ask.iloc[0]) for column in ("content", "solution"))
    return answers.assign(
        confidence=list(map(decode, answers.value)),
        score=[[c in solutions[item]["answers"] for c in contents[item]["choices"]] for item in answers["item"]],
    ).explode(["confidence", "score"])


def _grading_table(outcomes: Outcomes) -> Table:
    rows = []
    for source in outcomes.sources:
        own = outcomes.answers[source.id]
        if len(own := own[own.verdict.notna() & ~own.status.isin(MISSING)]):
            figures = {
                Metric("stored_accuracy", "Stored verdicts' mean"): own.verdict.mean(),
                Metric("n_regraded", "Regraded", "count"): (~_is_stored(own)).sum(),
                Metric("n_differing", "Differ", "count"): ((own.score - own.verdict).abs() > 1e-9).sum(),
                Metric("n_stored", "Kept as stored", "count"): _is_stored(own).sum(),
            }
            rows += [
                Estimate(m, value, source=source.name, group=ALL, answers=len(own)) for m, value in figures.items()
            ]
    about = "The verdicts that came with the files. Every other table uses the grade given here, where there is one."
    return Table("grading", "Stored verdicts", rows, about)


def _changes_table(outcomes: Outcomes) -> Table:
    metrics = {
        "overruled": Metric("n_overruled", "Overruled by a researcher", "count"),
        "former": Metric("n_changed_by_upgrade", "Changed by an upgrade", "count"),
    }
    rows = []
    for column, metric in metrics.items():
        changed = Answer.objects.filter(source__in=outcomes.sources, **{f"{column}__isnull": False})
        if ids := list(changed.values_list("id", flat=True)):
            rows += [
                Estimate(metric, outcomes.answers[source.id].id.isin(ids).sum(), source=source.name)
                for source in outcomes.sources
            ]
    return Table("changed_grades", "Changed grades", rows, "An export has the earlier grade of each.")
