from typing import TYPE_CHECKING, TypeVar

from django.db import models

from benchmarks.errors import UserError, some
from benchmarks.rows import Role, Status

if TYPE_CHECKING:
    from benchmarks.kind import Kind

M = TypeVar("M", bound=models.Model)


class PendingImport(models.Model):
    """Rows whose `batch` names one of these are invisible. Deleting it publishes them all at once."""


class Published(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().exclude(batch__in=PendingImport.objects.values("id"))


class Imported(models.Model):
    batch = models.BigIntegerField(db_default=0)

    objects = Published()
    with_pending = models.Manager()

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
    revision = models.BigIntegerField(db_default=0)  # counts the changes to a report that add no answer

    @property
    def kind(self) -> "Kind":
        from benchmarks.kinds import get_kind

        return get_kind(self.kind_name)

    @classmethod
    def named(cls, name: str) -> "Dataset":
        if dataset := cls.objects.filter(name=name).first():
            return dataset
        known = some(cls.objects.filter(hidden=False).values_list("name", flat=True), 10)
        raise UserError(f"There is no dataset named {name!r}. " + (f"There are: {known}." if known else "Import one."))

    def touch(self) -> None:
        Dataset.with_pending.filter(id=self.id).update(revision=models.F("revision") + 1)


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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key", "ask"], name="item_name")]
        indexes = [
            models.Index(fields=["dataset", "parent"], name="item_children", condition=models.Q(parent__gt="")),
            # Not `> ''`: SQLite would scan that range in place of looking up a long list of values.
            models.Index(fields=["dataset", "identity"], name="item_identity", condition=~models.Q(identity="")),
        ]


class Alias(Imported):
    """A second name for an item that two files, or two rows, both hold."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    name = models.TextField()
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="alias_name")]


class Source(Imported):
    """One column of a report."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    name = models.TextField()
    who = models.TextField()
    attempts = models.IntegerField(db_default=1)
    cuttable = models.BooleanField(db_default=True)  # whether it is known which attempt solved an item
    settings = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="source_name")]


class Respondent(Imported):
    source = models.ForeignKey(Source, models.CASCADE, db_index=False)
    name = models.TextField()
    included = models.BooleanField(db_default=True)
    reason = models.TextField(db_default="")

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
    created = models.FloatField(null=True)  # seconds since 1970, UTC
    # These are empty on nearly every row.
    overruled = models.TextField(null=True)  # noqa: DJ001 - the rule's verdict, where `score` is a researcher's
    former = models.JSONField(null=True)  # the answer, status and score that an earlier release gave it
    audit = models.TextField(null=True)  # noqa: DJ001 - the key of the item under which people check its grade
    audit_chance = models.FloatField(null=True)  # of being drawn for that

    class Meta:
        indexes = [models.Index(fields=["audit"], name="audited_answers", condition=models.Q(audit__isnull=False))]
        constraints = [
            models.UniqueConstraint(
                fields=["showing", "attempt"],
                name="one_answer_per_attempt",
                condition=models.Q(showing__isnull=False, superseded=False),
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
