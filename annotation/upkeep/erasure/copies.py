"""Finding where else in the installation a participant appears."""

from django.db.models import QuerySet

from annotation.studies.models import Assignment, Participant
from benchmarks.kinds.deriving import recipes
from benchmarks.store.models import Answer, Item, Respondent

# A platform's own ids are at least this long. A shorter one, such as 17 or anna, may mean someone else in another file.
SHORTEST_UNIQUE_ID = 20


def respondents_for(person: Participant) -> list[Respondent]:
    """Their own, and those that were made by importing an export, a published ZIP or a table with their id."""
    imported = Respondent.objects.filter(participant=None).select_related("source__dataset")
    found = [person.respondent, *imported.filter(name=person.respondent.name)]
    if len(person.platform_id) >= SHORTEST_UNIQUE_ID:
        found += imported.filter(name__iexact=person.platform_id)
    for original in found:  # which grows, since a copy may have been published and imported in its turn
        # A ZIP from another installation numbers its people in the same way, so the name alone proves nothing.
        for candidate in imported.filter(name=f"rater-{original.id}"):
            if candidate not in found and _what_was_said(candidate) & _what_was_said(original):
                found.append(candidate)
    return found


def items_about(respondent: Respondent) -> list[int]:
    """The ids of the items that put this respondent's answers before others: audits, and what recipes made."""
    dataset = respondent.source.dataset
    drawn = _answers_of(respondent).filter(audit__isnull=False).values("audit")
    found = list(Item.objects.filter(dataset=dataset, ask=dataset.kind.audit_ask, key__in=drawn))
    shown = Assignment.objects.filter(participant__respondent=respondent).values("item_id")
    answered = _answers_of(respondent).values("item_id")
    lost = set(Item.objects.filter(id__in=shown).exclude(id__in=answered).values_list("key", flat=True))
    for kind, recipe in recipes(dataset).values():
        found += recipe.quoting(respondent, Item.objects.filter(dataset__kind_name=kind.name), lost)
    return [item.id for item in found]


def others_with_the_id(person: Participant) -> QuerySet[Participant]:
    """In other studies. Each has a consent and pay of its own, so each is erased by itself."""
    others = Participant.objects.filter(platform_id=person.platform_id, platform_id__gt="").exclude(id=person.id)
    return others.select_related("study").order_by("id")


def _answers_of(respondent: Respondent) -> QuerySet[Answer]:
    return Answer.objects.filter(source_id=respondent.source_id, respondent=respondent)


def _what_was_said(respondent: Respondent) -> set[str]:
    """In the columns that an export and an import leave as they are."""
    rows = _answers_of(respondent).values_list("item__key", "value", "explanation", "seconds")
    return {repr(row) for row in rows}
