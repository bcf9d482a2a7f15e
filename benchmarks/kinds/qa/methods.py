"""How a dataset's questions were graded, in words for its report and its methods paragraph."""

from collections.abc import Iterable

from django.db.models import Count, Q

from benchmarks.errors import counted
from benchmarks.kinds.qa import audits
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import Status

RULES = {
    "choice": "the stated option is the right one",
    "several": "all the right options are stated, and no other",
    "share": "the share of probability on true options",
    "number": "the stated number has the key's value",
    "formula": "the stated formula has the key's value, by math-verify",
    "text": "the stated answer holds a right one as whole words",
    "alias": "the stated answer equals a right one, as in TriviaQA",
    "contains": "the first line contains a right answer, as in Lost in the Middle",
    "none": "no rule, so only verdicts from a harness or from people count",
}


def rules_in_words(rules: Iterable[str], most_explained: int = len(RULES)) -> str:
    used = set(rules)
    named = [f"{rule} ({meaning})" for rule, meaning in RULES.items() if rule in used]
    if len(named) > most_explained:
        return f"Grading rules: {', '.join(rule for rule in RULES if rule in used)}."
    return f"Grading {'rule' if len(named) == 1 else 'rules'}: {'; '.join(named)}."


def grading_in_words(dataset_id: int) -> str:
    scored = Item.objects.filter(dataset_id=dataset_id).scored().exclude(ask=audits.ASK)
    sentences = [rules_in_words(scored.values_list("solution__rule", flat=True).distinct())]
    answers = Answer.objects.counted().filter(item__in=scored)
    by_source = (
        answers.values("source__name")
        .order_by("source_id")
        .annotate(
            replies=Count("id"),
            unreadable=Count("id", filter=Q(status=Status.UNREADABLE, score=0)),
            changed=Count("overruled"),
        )
    )
    unreadable = [
        f"{row['unreadable']:,} of {row['replies']:,} by {row['source__name']}"
        for row in by_source
        if row["unreadable"]
    ]
    if unreadable:
        sentences.append(f"Replies that stated no answer or several counted as wrong: {', '.join(unreadable)}.")
    else:
        sentences.append("No reply was unreadable.")
    overruled = sum(row["changed"] for row in by_source)
    if overruled:
        sentences.append(f"We overruled the grade of {counted(overruled, 'answer')}.")
    marked = audits.marks(dataset_id).values("item").distinct().count()
    if marked:
        sentences.append(
            f"To audit the grading, people marked a random sample of {counted(marked, 'answer')}, stratified by source "
            "and by the rule's verdict and blind to both. Audited accuracy weights their marks by the strata's sizes."
        )
    return " ".join(sentences)
