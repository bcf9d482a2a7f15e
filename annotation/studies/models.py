import hmac
import secrets
from functools import cached_property, lru_cache

import msgspec
from django.db import models

from annotation.site.address import address
from annotation.studies.page import page_with
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.protocol import Protocol
from annotation.studies.rules import Rules
from benchmarks.store.design import design_of
from benchmarks.store.models import Answer, AnswerQuerySet, Dataset, Item, Respondent, Source

# Times are seconds since 1970, UTC.


class Study(models.Model):
    class State(models.TextChoices):
        PREPARING = "preparing"  # hidden: its slots are still being written, or it is being deleted
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"  # nobody new starts; those at work carry on
        CLOSED = "closed"  # those at work get their code after the item that they are on

    name = models.TextField(unique=True)
    slug = models.TextField(unique=True)  # unguessable: the link is the invitation
    dataset = models.ForeignKey(Dataset, models.PROTECT)
    source = models.OneToOneField(Source, models.PROTECT)
    state = models.TextField(choices=State, default=State.PREPARING)
    version = models.IntegerField(default=0)

    @classmethod
    def ready(cls) -> "models.QuerySet[Study]":
        return cls.objects.exclude(state=cls.State.PREPARING)

    @cached_property
    def rules(self) -> Rules:
        return rules_for(self.slug, self.version)

    @property
    def protocol(self) -> Protocol:
        """The current version's, with today's names. A version keeps the names under which it was stored."""
        stored = self.rules.protocol
        names = {"name": self.name, "dataset": self.dataset.name}
        design = design_of(self.source)
        if design and "reference" in stored.__struct_fields__:
            names["reference"] = design.reference
        return msgspec.structs.replace(stored, **names)

    @property
    def link(self) -> str:
        protocol = self.rules.protocol
        return f"{address()}/s/{self.slug}/{platform_of(protocol).query(protocol)}"


class ProtocolVersion(models.Model):
    """Never changed. A participant keeps the version under which they arrived."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    number = models.IntegerField()
    protocol = models.JSONField()
    quota = models.IntegerField()  # items per rater, or fewer if the study has no more for one person
    practice = models.JSONField()  # item ids
    checks = models.JSONField()  # lists of item ids; a rater gets at most one from a list
    created = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="protocol_number")]


class Participant(models.Model):
    """The only place for personal data."""

    study = models.ForeignKey(Study, models.CASCADE)
    respondent = models.OneToOneField(Respondent, models.CASCADE)
    token = models.TextField(unique=True)
    version = models.IntegerField()
    stage = models.TextField()
    ending = models.TextField(db_default="")
    progress = models.TextField()  # `rater.Progress` as JSON
    arrived = models.FloatField()
    last_seen = models.FloatField()
    lease_until = models.FloatField(null=True)  # of all the unfilled slots that they hold
    platform_id = models.TextField(db_default="")
    submission_id = models.TextField(db_default="")
    platform_status = models.TextField(db_default="")  # what the platform says, which may differ from `ending`
    demographics = models.JSONField(default=dict)
    comment = models.TextField(db_default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "platform_id"], name="one_per_person", condition=models.Q(platform_id__gt="")
            )
        ]


class Erasure(models.Model):
    """All that is left of an erased participant: enough to know them if they come back, but not to name them."""

    study = models.ForeignKey(Study, models.SET_NULL, null=True)  # never deleted: `kept` counts these rows
    key = models.TextField()  # not the installation's secret key, which no backup holds
    id_hash = models.TextField()
    token_hash = models.TextField()

    @classmethod
    def record(cls, person: Participant) -> None:
        erasure = cls(study_id=person.study_id, key=secrets.token_hex(32))
        erasure.id_hash = erasure.hash_of(person.platform_id)
        erasure.token_hash = erasure.hash_of(person.token)
        erasure.save()

    def hash_of(self, text: str) -> str:
        return hmac.new(self.key.encode(), text.encode(), "sha256").hexdigest()


class Slot(models.Model):
    """One wanted answer: open without a participant, leased with one, and then filled."""

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    item = models.ForeignKey(Item, models.PROTECT)
    family = models.BigIntegerField()
    position = models.BigIntegerField()  # the order of serving
    bundle_end = models.BigIntegerField()  # the last position that is leased together with this one
    participant = models.ForeignKey(Participant, models.DO_NOTHING, null=True, db_index=False)
    filled = models.BooleanField(db_default=False)
    chance = models.FloatField(null=True)  # that its item had of being drawn for the study, where that is known

    class Meta:
        indexes = [
            models.Index(fields=["study", "position"], name="open_slots", condition=models.Q(participant=None)),
            models.Index(fields=["participant"], name="held_slots", condition=models.Q(participant__isnull=False)),
        ]


class Assignment(models.Model):
    """One showing of an item. Its answers name it in `Answer.showing`."""

    participant = models.ForeignKey(Participant, models.CASCADE, db_index=False)
    # With a constraint and no index, undoing an import would read this whole table for each of its items.
    item = models.ForeignKey(Item, models.PROTECT, db_index=False, db_constraint=False)
    family = models.BigIntegerField()
    version = models.IntegerField()
    option_order = models.JSONField()
    shown = models.FloatField()
    ended = models.FloatField(null=True)
    ending = models.TextField(db_default="")  # the last answer's status

    class Meta:
        indexes = [models.Index(fields=["participant", "family"], name="seen_families")]


def answers_of(participant_id: int) -> AnswerQuerySet:
    shown = Assignment.objects.filter(participant_id=participant_id).values("id")
    return Answer.objects.current().filter(showing__in=shown, showing__isnull=False)


@lru_cache(maxsize=256)
def rules_for(slug: str, number: int) -> Rules:
    stored = ProtocolVersion.objects.select_related("study__dataset").get(study__slug=slug, number=number)
    page = page_with(stored.study.dataset.kind.parts, stored.protocol)
    protocol = msgspec.convert(stored.protocol, page.protocol)
    page = page.for_asks(protocol.asks)
    return Rules(
        stored.study_id, stored.study.source_id, number, page, protocol, stored.quota, stored.practice, stored.checks
    )
