from collections.abc import Collection
from typing import Any, Self, TypeVar

from django.db import models
from django.db.models import F, Max, Min, Q

from benchmarks.errors import UserError, some
from benchmarks.store.kind_rules import KindRules, all_kinds, get_kind
from benchmarks.store.rows import MISSING, Role, Status, Who

M = TypeVar("M", bound=models.Model)


class PendingImport(models.Model):
    """Rows whose `batch` names one of these are hidden: they are being added, or being removed.

    Deleting it publishes them all at once. If its process dies, the next writer deletes the rows.
    """


def pending_batches() -> "models.QuerySet[PendingImport, Any]":
    return PendingImport.objects.values("id")


class Published(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().exclude(batch__in=pending_batches())


class ItemQuerySet(models.QuerySet["Item"]):
    def throughout(self, dataset_id: int) -> Self:
        """A dataset's items, for reading all of them. Following the index of names would jump all over the table."""
        # Adding 0 to a column keeps the query planner from using an index on it.
        ids = Item.with_pending.filter(dataset_id=dataset_id).aggregate(
            first=Min(F("id") + 0, default=0), last=Max(F("id") + 0, default=0)
        )
        in_range = self.filter(id__range=(ids["first"], ids["last"]))
        return in_range.alias(owner=F("dataset_id") + 0).filter(owner=dataset_id)

    def scored(self) -> Self:
        return self.filter(role=Role.SCORED)

    def subjects(self) -> Self:
        return self.filter(role=Role.SUBJECT)

    def prompts(self) -> Self:
        """The subjects that no other gave rise to."""
        return self.subjects().filter(parent="", ask="")

    def children_of(self, keys: Collection[str]) -> Self:
        return self.filter(parent__in=keys, parent__gt="")  # the second condition is that of their index

    def about(self, source_ids: Collection[int]) -> Self:
        """Those that put what these sources wrote before a rater."""
        return self.filter(Q(first_source__in=source_ids) | Q(second_source__in=source_ids))


class AnswerQuerySet(models.QuerySet["Answer"]):
    def current(self) -> Self:
        """Without those that a later answer has replaced."""
        return self.filter(superseded=False)

    def counted(self) -> Self:
        """The current ones of respondents who are not excluded."""
        return self.current().exclude(respondent__included=False)

    def given(self) -> Self:
        """Without failed calls, skips, flags and items that were left unattempted."""
        return self.exclude(status__in=MISSING)

    def of(self, dataset_id: int) -> Self:
        return self.filter(source__dataset_id=dataset_id)

    def by_people(self) -> Self:
        return self.exclude(source__who=Who.MODEL)

    def collected(self) -> Self:
        """Those that people gave here, in a study or as a ruling. No file of the user's has them."""
        return self.filter(created__isnull=False)


PublishedItems = Published.from_queryset(ItemQuerySet)
PublishedAnswers = Published.from_queryset(AnswerQuerySet)


class Imported(models.Model):
    batch = models.BigIntegerField(db_default=0)

    class Meta:
        abstract = True


class Dataset(Imported):
    name = models.TextField(unique=True)
    kind_name = models.TextField()
    credit = models.TextField(db_default="")
    licence = models.TextField(db_default="")
    provisional = models.BooleanField(db_default=False)  # it holds only what several kinds could use
    hidden = models.BooleanField(db_default=False)  # the built-in practice and check items
    needs_regrading = models.BooleanField(db_default=False)  # its grades are an earlier release's
    questions = models.JSONField(default=dict)  # by ask, those that the user defined
    revision = models.BigIntegerField(db_default=0)  # counts the changes to a report that add no answer

    objects = Published()
    with_pending = models.Manager()

    @property
    def kind(self) -> KindRules:
        return get_kind(self.kind_name)

    @classmethod
    def named(cls, name: str) -> "Dataset":
        dataset = cls.objects.filter(name=name).first()
        if dataset:
            return dataset
        known = some(cls.objects.filter(hidden=False).values_list("name", flat=True), 10)
        raise UserError(f"There is no dataset named {name!r}. " + (f"There are: {known}." if known else "Import one."))

    def possible_kinds(self) -> list[KindRules]:
        """Its own, and then those that its responses could serve too."""
        kinds = list(self.kind.parts)
        others = [kind for kind in all_kinds() if kind.uses_responses and kind not in kinds]
        if others and self.kind.uses_responses and (self.provisional or self.responses().exists()):
            kinds += others
        return kinds

    def responses(self) -> AnswerQuerySet:
        return Answer.objects.current().filter(item__in=Item.objects.filter(dataset=self).prompts())

    def touch(self) -> None:
        Dataset.with_pending.filter(id=self.id).update(revision=F("revision") + 1)


class Item(Imported):
    """The stored form of `rows.ItemRow`, which explains the fields."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    key = models.TextField()
    ask = models.TextField(db_default="")
    content = models.JSONField()
    solution = models.JSONField()
    tags = models.JSONField()
    role = models.TextField(db_default=Role.SCORED.value)
    parent = models.TextField(db_default="")
    cluster = models.TextField(db_default="")
    family = models.TextField(db_default="")
    bundle = models.TextField(db_default="")
    identity = models.TextField(db_default="")
    digest = models.TextField()
    revision = models.IntegerField(db_default=0)  # counts the corrections of what its raters see
    # Whose output it shows, such as a pair's two models. Indexes would slow down every large import.
    first_source = models.ForeignKey(
        "Source", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    second_source = models.ForeignKey(
        "Source", models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    objects = PublishedItems()
    with_pending = ItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key", "ask"], name="item_name")]
        indexes = [
            models.Index(fields=["dataset", "parent"], name="item_children", condition=Q(parent__gt="")),
            # Not `> ''`: SQLite would scan that range in place of looking up a long list of values.
            models.Index(fields=["dataset", "identity"], name="item_identity", condition=~Q(identity="")),
        ]


class Alias(Imported):
    """A second name for an item that two files, or two rows, both hold."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    name = models.TextField()
    key = models.TextField()

    objects = Published()
    with_pending = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="alias_name")]


class Source(Imported):
    """One column of a report: a model or a group of people."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    name = models.TextField()
    who = models.TextField()  # empty while items are about it, but it has no answers of its own
    attempts = models.IntegerField(db_default=1)
    cuttable = models.BooleanField(db_default=True)  # whether it is known which attempt solved an item
    settings = models.JSONField(default=dict)

    objects = Published()
    with_pending = models.Manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="source_name")]


class Respondent(Imported):
    source = models.ForeignKey(Source, models.CASCADE, db_index=False)
    name = models.TextField()
    included = models.BooleanField(db_default=True)
    reason = models.TextField(db_default="")

    objects = Published()
    with_pending = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "name"], name="respondent_name")]


class Answer(Imported):
    item = models.ForeignKey(Item, models.CASCADE)
    source = models.ForeignKey(Source, models.CASCADE)
    # Without an index, which would be the largest cost of a big import. Look answers up by source or showing.
    respondent = models.ForeignKey(Respondent, models.DO_NOTHING, null=True, db_index=False, db_constraint=False)
    trial = models.IntegerField(db_default=0)  # tells apart the unnamed people, or the samples, on one item
    attempt = models.IntegerField(db_default=1)
    value = models.JSONField(null=True)
    raw = models.TextField(db_default="")
    status = models.TextField(db_default=Status.ANSWERED.value)
    score = models.FloatField(null=True)
    verdict = models.FloatField(null=True)  # the score that came with the file
    confidence = models.FloatField(null=True)
    confidence_before = models.FloatField(null=True)
    seconds = models.FloatField(null=True)
    explanation = models.TextField(db_default="")
    detail = models.JSONField(null=True)
    superseded = models.BooleanField(db_default=False)
    showing = models.BigIntegerField(null=True)  # the occasion on which it was asked for, if it was asked here
    protocol_version = models.IntegerField(null=True)
    created = models.FloatField(null=True)  # seconds since 1970, UTC; only where a person gave it here
    # These are empty on nearly every row.
    overruled = models.TextField(null=True)  # noqa: DJ001 - the rule's verdict, where `score` is a researcher's
    former = models.JSONField(null=True)  # the answer, status and score that an earlier release gave it
    audit = models.TextField(null=True)  # noqa: DJ001 - the key of the item under which people check its grade
    audit_chance = models.FloatField(null=True)  # of being drawn for that

    objects = PublishedAnswers()
    with_pending = AnswerQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["audit"], name="audited_answers", condition=Q(audit__isnull=False))]
        constraints = [
            models.UniqueConstraint(
                fields=["showing", "attempt"],
                name="one_answer_per_attempt",
                condition=Q(showing__isnull=False, superseded=False),
            )
        ]


class Overruling(models.Model):
    """The record of a researcher's grade for one answer, or else of a spelling that they accepted for an item."""

    item = models.ForeignKey(Item, models.CASCADE)
    answer = models.ForeignKey(Answer, models.CASCADE, null=True)
    spelling = models.TextField(db_default="")
    is_right = models.BooleanField()
    by = models.TextField()
    made = models.DateTimeField(auto_now_add=True)
    undone_by = models.TextField(db_default="")
    undone = models.DateTimeField(null=True)


class Entry(Imported):
    """A line of a dataset's history. It names no rater and quotes no answer, so that an erasure can leave it.

    An import's entry has the batch of the rows that it added.
    """

    class Action(models.TextChoices):
        IMPORT = "import"
        RENAME = "rename"
        RETIRE = "retire"
        REMOVE = "remove"

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    number = models.IntegerField()
    action = models.TextField(choices=Action)
    description = models.TextField()
    counts = models.JSONField(default=dict)  # of what it corrected, for the methods paragraph
    by = models.TextField()
    made = models.DateTimeField(auto_now_add=True)
    undone = models.DateTimeField(null=True)

    objects = Published()
    with_pending = models.Manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="entry_number")]


class Change(models.Model):
    """What some fields of one row held before an entry changed them."""

    entry = models.ForeignKey(Entry, models.CASCADE)
    item = models.ForeignKey(Item, models.CASCADE, null=True)
    answer = models.ForeignKey(Answer, models.CASCADE, null=True)
    respondent = models.ForeignKey(Respondent, models.CASCADE, null=True)
    source = models.ForeignKey(Source, models.CASCADE, null=True)
    before = models.JSONField()
