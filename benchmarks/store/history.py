"""What was imported into a dataset and what was corrected, for the researcher and for the methods paragraph."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum

from django.db import transaction
from django.db.models import Max

from benchmarks.errors import counted
from benchmarks.store.db import chunked
from benchmarks.store.models import Change, Dataset, Entry


class Corrected(StrEnum):
    """What an entry counts."""

    KEY = "key"
    WORDING = "wording"
    GROUPING = "grouping"
    ANSWER = "answer"
    INCLUDED = "included"
    KEPT = "kept"
    DROPPED = "dropped"
    RETIRED = "retired"
    REMOVED = "removed"
    RESTORED = "restored"


# Each follows "we", and has the noun for what it counts.
PHRASES = {
    Corrected.KEY: ("corrected the key or grader of {}", "item"),
    Corrected.WORDING: ("corrected the wording of {}", "item"),
    Corrected.GROUPING: ("corrected the tags or cluster of {}", "item"),
    Corrected.ANSWER: ("replaced {} with a corrected version", "imported answer"),
    Corrected.INCLUDED: ("changed the inclusion of {}", "rater"),
    Corrected.KEPT: ("kept {} that people gave before a correction of what they saw", "answer"),
    Corrected.DROPPED: ("dropped {} that people gave before a correction of what they saw", "answer"),
    Corrected.RETIRED: ("retired {} from the analysis", "item"),
    Corrected.REMOVED: ("removed {} that people had given", "answer"),
    Corrected.RESTORED: ("brought back {} from a saved copy", "removed answer"),
}


def record(
    dataset: Dataset, action: Entry.Action, description: str, by: str, counts: Mapping[str, int] = {}, batch: int = 0
) -> Entry:
    """The caller holds the import lock."""
    last = Entry.with_pending.filter(dataset=dataset).aggregate(last=Max("number"))["last"] or 0
    return Entry.objects.create(
        dataset=dataset,
        number=last + 1,
        action=action,
        description=description,
        by=by,
        counts={str(name): count for name, count in counts.items() if count},
        batch=batch,
    )


def keep_changes(entry: Entry, changes: Iterable[Change]) -> None:
    for chunk in chunked(changes):
        for change in chunk:
            change.entry = entry
        with transaction.atomic():
            Change.objects.bulk_create(chunk)


def entries(dataset: Dataset) -> list[Entry]:
    return list(Entry.objects.filter(dataset=dataset).order_by("number"))


def phrases(counts: Mapping[str, int]) -> list[str]:
    return [phrase.format(counted(counts[name], noun)) for name, (phrase, noun) in PHRASES.items() if counts.get(name)]


def in_words(entry: Entry) -> str:
    """Such as "Imported a.csv; added 2 items and 0 answers; corrected the key or grader of 1 item"."""
    if entry.action == Entry.Action.IMPORT:
        return "; ".join([f"Imported {entry.description}", *phrases(entry.counts)])
    return entry.description


def corrections_in_words(dataset: Dataset) -> str:
    """A sentence for the methods paragraph, or nothing if nothing was corrected."""
    total: Counter[str] = Counter()
    for entry in entries(dataset):
        if not entry.undone:
            total.update(entry.counts)
        else:  # the undoing brought none of these answers back
            total.update({name: entry.counts.get(name, 0) for name in (Corrected.DROPPED, Corrected.REMOVED)})
    done = phrases(total)
    if not done:
        return ""
    listed = done[0] if len(done) == 1 else f"{', '.join(done[:-1])} and {done[-1]}"
    regraded = " All stored answers to a corrected item were graded again." if total[Corrected.KEY] else ""
    return f"After the data were first loaded, we {listed} [FILL IN: why].{regraded}"
