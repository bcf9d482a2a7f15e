"""The report on questions that have a key."""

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
from benchmarks.kinds.qa.grade_tables import changed_grades_table, is_stored, stored_verdicts_table
from benchmarks.kinds.qa.methods import rules_in_words
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.grading.texts import normalised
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
    all_scored = replies.score.notna().groupby(replies.source).all()
    has_verdicts = replies.verdict.notna().groupby(replies.source).any()
    graded = all_scored | has_verdicts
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
    yield stored_verdicts_table(outcomes)
    yield changed_grades_table(outcomes)


def _accuracy_table(outcomes: Outcomes, solutions: pd.DataFrame) -> Table:
    data = outcomes.data
    table = accuracy.accuracy_table(outcomes)
    for source in outcomes.sources:
        _remark_on_grading([row for row in table.rows if row.source == source.name], outcomes.answers[source.id])
    table.rows += _chance_rows(data, solutions)
    table.about = (
        "The mean over questions of the share correct, with 95% intervals clustered by question and by rater. "
        "A reply that states no answer, or several, is unreadable and wrong. "
        + rules_in_words(data.answers.rule.unique(), most_explained=2)
    )
    return table


def _remark_on_grading(rows: list[Estimate], answers: pd.DataFrame) -> None:
    """Notes on a source's rows what no rule could grade."""
    stored = is_stored(answers).sum()
    ungraded = int(((answers.rule == "none") & answers.score.isna() & ~answers.status.isin(MISSING)).sum())
    unreadable = int(((answers.status == Status.UNREADABLE) & (answers.score != 1)).sum())
    for row in rows:
        is_overall = row.group == ALL and row.answers
        if is_overall:
            row.beside = f"{unreadable:,} unreadable"
        if stored:
            row.add_note(f"{counted(stored, 'verdict')} came with the file, and could not be regraded")
        elif ungraded and not row.answers and not row.note.startswith("not comparable"):
            row.note = "these answers have no grader; have people mark a sample, with an audit"
        elif ungraded and is_overall:
            row.add_note(f"{counted(ungraded, 'answer')} without a grade left out")


def _chance_rows(data: ReportData, solutions: pd.DataFrame) -> Iterator[Estimate]:
    graded_items = data.answers["item"][data.answers.score.notna()]
    asked = data.items[data.items.index.isin(graded_items)].join(solutions.chance)
    for group, part in data.groups(asked):
        chance = part.chance.astype(float).fillna(0).mean()
        if chance:
            yield Estimate(Metric("chance", "Accuracy"), chance, source="Chance", group=group, items=len(part))


def _position_tables(outcomes: Outcomes) -> Iterator[Table]:
    data = outcomes.data
    if "position" not in data.tag_names or "length" not in data.tag_names:
        return
    metric = Metric("accuracy_at_position", "Accuracy")
    position = pd.to_numeric(data.tag("position"), errors="coerce")
    length = pd.to_numeric(data.tag("length"), errors="coerce")
    for size in sorted(length.dropna().unique()):
        rows = []
        for source in outcomes.sources:
            solved = outcomes.solved(source)
            for place, part in solved.groupby(solved["item"].map(position[length == size])):
                rows.append(summarise(metric, part, source=source.name, group=f"{place:g}"))
        rows.sort(key=lambda row: float(row.group))
        yield Table(
            "position",
            "Accuracy by position",
            rows,
            about="By where the document or key that holds the answer stands.",
            ask=f"among_{size:g}",
            down=("group",),
            across=("source",),
            plot="curve",
            by="position",
        )


def _majority_table(outcomes: Outcomes) -> Table:
    rows = []
    gaps = []
    for source in outcomes.sources:
        answers = outcomes.first_attempts(source)
        answers = answers[answers.rule != "none"]
        if not answers["item"].duplicated().any() or answers.value.isna().all():
            continue
        voted = _majorities(answers)
        for group, part in outcomes.data.groups(voted):
            where: dict[str, Any] = {"source": source.name, "group": group}
            rows.append(summarise(Metric("majority_accuracy", "Accuracy"), part, **where))
            rows.append(Estimate(TIES._replace(label="Ties"), part.is_tied.sum(), **where))
        if source in outcomes.people:
            metric = Metric("majority_gap", "Gap", "points")
            for model in outcomes.models:
                gaps.append(paired_gap(metric, outcomes.solved(model, 1), voted, source=model.name, versus=source.name))
    about = (
        "Each question gets its commonest answer, and a tie gets the mean score of the tied answers. "
        "A gap is a model's accuracy minus that of the people's majority."
    )
    return Table("majority", "By majority vote", rows + adjust_p(gaps), about, down=("source", "versus"))


def _majorities(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each item, with the `score` of its commonest answers, and whether it `is_tied`."""
    # Right answers vote together however they are spelled. Whoever gave none has no vote.
    is_right = (answers.score == 1) & (answers.rule != "share")
    ballots = answers.assign(said=answers.said.mask(is_right, "")).dropna(subset="said")
    votes = ballots.groupby(["item", "said"]).score.agg(["size", "mean"])
    is_leading = votes["size"] == votes["size"].groupby("item").transform("max")
    leading = votes["mean"][is_leading].groupby("item")
    items = answers.drop_duplicates("item")[["item", "cluster", "group"]]
    return items.assign(
        score=items["item"].map(leading.mean()).fillna(0),
        is_tied=items["item"].map(leading.size()) > 1,
    )


def _pass_table(outcomes: Outcomes) -> Table:
    rows = []
    for model in outcomes.models:
        samples = outcomes.solved(model, 1)
        if samples.empty or not samples.score.isin([0, 1]).all():
            continue
        by_item = samples.groupby(["item", "cluster"], as_index=False).agg(
            drawn=("score", "size"), right=("score", "sum")
        )
        largest_k = int(by_item.drawn.min())
        if largest_k == 1 and not is_stored(outcomes.answers[model.id]).any():
            continue
        for k in sorted({1, 5, 10, 100, largest_k}):
            if k > largest_k:
                break
            scores = [
                1 - comb(drawn - int(right), k) / comb(drawn, k)
                for drawn, right in zip(by_item.drawn, by_item.right, strict=True)
            ]
            rows.append(summarise(Metric(f"pass_at_{k}", f"pass@{k}"), by_item.assign(score=scores), source=model.name))
    return Table("pass_at_k", "Passing within k samples", rows, "The chance that at least one of k samples is right.")


def _every_option(data: ReportData, answers: pd.DataFrame) -> pd.DataFrame:
    """For the chart: a row for each option of each question, where a source gave them all a probability."""
    if not answers.value.astype(str).str.startswith("[").all() or not (answers.rule == "choice").all():
        return answers
    ask = answers.ask.iloc[0]
    contents = data.details("content", ask)
    solutions = data.details("solution", ask)
    scores = []
    for item in answers["item"]:
        scores.append([choice in solutions[item]["answers"] for choice in contents[item]["choices"]])
    return answers.assign(confidence=list(map(decode, answers.value)), score=scores).explode(["confidence", "score"])
