"""Which answers an audit can be about, and drawing them."""

import hashlib
import secrets

import numpy as np
import pandas as pd
from django.db import transaction
from django.db.models import Case, TextField, Value, When
from django.db.models.functions import Coalesce

from benchmarks.analysis.data import ReportData, load, read_frame
from benchmarks.analysis.estimates import Options
from benchmarks.errors import UserError
from benchmarks.kinds.qa import audits
from benchmarks.stats.auditing import allocate
from benchmarks.store.db import exclusively
from benchmarks.store.models import Answer, Dataset, Source
from benchmarks.store.rows import MISSING, Status

SETTLED = "settled"  # the stratum of what nobody need check: a give-up, a clicked option, a list of probabilities
# How much people's marks are expected to vary in each. Rules seldom pass a wrong answer, and often miss a right one.
SPREADS = {"right": 0.15, "wrong": 0.5, "ungraded": 0.5}
COLUMNS = {"id": int, "has_raw": int, "overruled": str, "audit": str, "chance": float}


def population(data: ReportData) -> pd.DataFrame:
    """The first attempts that count, each with its `stratum`, and its `audit` and `chance` if it was drawn."""
    answers = data.answers
    answers = answers[(answers.ask != audits.ASK) & (answers.attempt == 1) & ~answers.status.isin(MISSING)]
    stored = Answer.objects.filter(source__in=data.sources).values_list(
        "id",
        Case(When(raw="", then=0), default=1),
        Coalesce("overruled", Value(""), output_field=TextField()),
        Coalesce("audit", Value(""), output_field=TextField()),
        "audit_chance",
    )
    answers = answers.merge(read_frame(stored, COLUMNS), on="id")
    with_options = []
    for ask in answers.ask.unique():
        with_options += [item for item, solution in data.details("solution", ask).items() if "chance" in solution]
    value = answers.value.astype(object).fillna("")
    is_written = (answers.has_raw == 1) | ((value != "") & ~answers["item"].isin(with_options))
    is_open = is_written & ~value.str.startswith("[") & answers.status.isin([Status.ANSWERED, Status.UNREADABLE])
    # By the rule's verdict, not by an overruling: one made on seeing the marks would hide the errors that they found.
    verdict = np.select([answers.score.isna(), answers.score > 0.5], ["ungraded", "right"], "wrong")
    verdict = np.where(answers.overruled == "", verdict, answers.overruled.astype(object))
    return answers.assign(stratum=np.where(is_open, verdict, SETTLED))


def draw(dataset: Dataset, size: int) -> None:
    """Up to `size` answers of each source. The same size gives the same ones, and a larger size adds to them."""
    with exclusively("import"):
        data = load(dataset, Options(by="none"))
        answers = population(data)
        answers = answers[answers.stratum != SETTLED]
        if answers.empty:
            raise UserError(f"{dataset.name} has no written replies to audit. A chosen option needs no checking.")
        drawn = [
            answer for source, replies in data.by_source(answers) for answer in sample(replies, size, _seed(source))
        ]
        with transaction.atomic():
            Answer.objects.bulk_update(drawn, ["audit", "audit_chance"], 500)
            dataset.touch()


def _seed(source: Source) -> str:
    if "audit_seed" not in source.settings:
        source.settings["audit_seed"] = secrets.token_hex(8)
        source.save(update_fields=["settings"])
    return source.settings["audit_seed"]


def sample(replies: pd.DataFrame, size: int, seed: str) -> list[Answer]:
    """Each answer has a lasting random name, and each stratum gives its first names."""
    names = [hashlib.blake2b(f"{seed} {answer_id}".encode(), digest_size=12).hexdigest() for answer_id in replies.id]
    strata = dict(iter(replies.assign(name=names).groupby("stratum")))
    counts = allocate(size, [len(part) for part in strata.values()], [SPREADS[stratum] for stratum in strata])
    return [
        Answer(
            id=row.id,
            audit=row.audit or f"audit-{row.name[12:]}",  # the other half, which tells nothing of the order
            audit_chance=np.fmax(row.chance, count / len(part)),
        )
        for part, count in zip(strata.values(), counts, strict=True)
        for row in part.sort_values("name").head(count).itertuples()
    ]
