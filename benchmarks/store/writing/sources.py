from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.store.design import Design, record_design
from benchmarks.store.models import Respondent, Source
from benchmarks.store.rows import AnswerRow, Who


@dataclass
class Seen:
    who: str
    most_attempts: int = 1
    stated_budget: int = 0
    cuttable: bool = True


class Sources:
    """Works out whose answers an import holds, and at what attempt budget."""

    def __init__(self, model: str, people: str, attempts: int) -> None:
        if model and people:
            raise UserError("Give --model or --people, not both.")
        self.default = (model, Who.MODEL) if model else (people, Who.PEOPLE)
        self.attempts = attempts
        self.seen: dict[str, Seen] = {}
        self.designs: dict[str, Design] = {}
        self.stored: dict[str, Source] = {}
        self.respondents: dict[tuple[int, str], int] = {}

    def note(self, row: AnswerRow) -> None:
        if row.is_a_mark and self.default[1] == Who.MODEL:
            raise UserError(f"{row.place}: an audit takes the marks of people. Leave out --model.")
        if not row.source:
            if self.default[0] and not (row.likely_source and row.who and row.who != self.default[1]):
                row.source, row.who = self.default
            elif row.likely_source:
                row.source, row.who = row.likely_source, row.who or Who.MODEL
            elif row.who == Who.PEOPLE:
                row.source = "people"
            else:
                raise UserError(f"{row.place}: the file does not say whose answers these are. Add --model or --people.")
        if max(len(row.source), len(row.respondent)) > limits.NAME_CHARACTERS:
            raise UserError(f"{row.place}: a model's or rater's name is over {limits.NAME_CHARACTERS} characters.")
        seen = self.seen.get(row.source) or self.seen.setdefault(row.source, Seen(row.who))
        if seen.who != row.who:
            raise UserError(f"{row.place}: {quoted(row.source)} names both a model and people.")
        seen.most_attempts = max(seen.most_attempts, row.attempt)
        seen.stated_budget = max(seen.stated_budget, row.budget)
        # A reply without a number is a first attempt; a bare verdict could stand for any number of them.
        seen.cuttable &= row.cuttable or row.reply is not None

    def create(self, dataset_id: int, batch: int) -> None:
        self.batch = batch
        self.stored = {source.name: source for source in Source.with_pending.filter(dataset_id=dataset_id)}
        for name, seen in self.seen.items():
            if name not in self.stored:
                self.stored[name] = Source.with_pending.create(
                    dataset_id=dataset_id, batch=batch, name=name, who=seen.who, attempts=1, cuttable=True
                )
                if name in self.designs:
                    record_design(self.stored[name], self.designs[name])
            elif self.stored[name].who != seen.who:
                raise UserError(f"{quoted(name)} is already the name of another kind of source in this dataset.")
        ids = [self.stored[name].id for name in self.seen]
        known = Respondent.with_pending.filter(source_id__in=ids).values_list("source_id", "name", "id")
        self.respondents = {(source_id, name): respondent_id for source_id, name, respondent_id in known}

    def add_respondents(self, rows: Iterable[AnswerRow]) -> None:
        new = {
            key: Respondent(
                source_id=key[0], name=key[1], batch=self.batch, included=row.included is not False, reason=""
            )
            for row in rows
            if row.respondent and (key := (self.stored[row.source].id, row.respondent)) not in self.respondents
        }
        if new:
            with transaction.atomic():
                Respondent.with_pending.bulk_create(new.values())
            self.respondents.update({key: respondent.id for key, respondent in new.items()})

    def ids(self, row: AnswerRow) -> tuple[int, int | None]:
        if row.included is False and not row.respondent:
            raise UserError("an excluded answer needs a `rater`")
        source_id = self.stored[row.source].id
        return source_id, self.respondents.get((source_id, row.respondent))

    def publish(self, gained: Iterable[str]) -> None:
        """Budgets change only with new answers, or where the user states one."""
        for name, seen in self.seen.items():
            source = self.stored[name]
            if name not in gained and source.batch == self.batch:
                source.delete()
            elif name in gained or self.attempts:
                # Verdicts that were taken at a stated budget cannot be given another.
                chosen = self.attempts if seen.cuttable or not seen.stated_budget else 0
                source.attempts = chosen or seen.stated_budget or max(seen.most_attempts, source.attempts)
                source.cuttable = source.attempts == 1 or (source.cuttable and seen.cuttable)
                source.save(update_fields=["attempts", "cuttable"])
