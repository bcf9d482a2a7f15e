from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from django.db import transaction

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.store.design import Design, record_design
from benchmarks.store.models import Change, Respondent, Source
from benchmarks.store.rows import AnswerRow, Who


@dataclass
class Seen:
    who: str
    most_attempts: int = 1
    stated_budget: int = 0
    cuttable: bool = True


@dataclass
class Inclusion:
    """What a file says of whether a rater counts."""

    source: str
    rater: str
    included: bool
    place: str


class Sources:
    """Works out whose answers an import holds, and at what attempt budget."""

    def __init__(self, model: str, people: str, attempts: int) -> None:
        if model and people:
            raise UserError("Give --model or --people, not both.")
        self.default_name = model or people
        self.default_who = Who.MODEL if model else Who.PEOPLE
        self.attempts = attempts
        self.seen: dict[str, Seen] = {}
        self.designs: dict[str, Design] = {}
        self.inclusions: dict[tuple[str, str], Inclusion] = {}
        self.stored: dict[str, Source] = {}
        self.respondents: dict[tuple[int, str], int] = {}
        self.subjects: set[str] = set()  # those that new items are about

    def note(self, row: AnswerRow) -> None:
        if row.is_a_mark and self.default_who == Who.MODEL:
            raise UserError(f"{row.place}: an audit takes the marks of people. Leave out --model.")
        if not row.source:
            row.source, row.who = self._owner_of(row)
        if max(len(row.source), len(row.respondent)) > limits.NAME_CHARACTERS:
            raise UserError(f"{row.place}: a model's or rater's name is over {limits.NAME_CHARACTERS} characters.")
        if row.source not in self.seen:
            self.seen[row.source] = Seen(row.who)
        seen = self.seen[row.source]
        if seen.who != row.who:
            raise UserError(f"{row.place}: {quoted(row.source)} names both a model and people.")
        seen.most_attempts = max(seen.most_attempts, row.attempt)
        seen.stated_budget = max(seen.stated_budget, row.budget)
        # A reply without a number is a first attempt; a bare verdict could stand for any number of them.
        seen.cuttable &= row.cuttable or row.reply is not None
        if row.included is not None:
            self._note_inclusion(row, row.included)

    def _owner_of(self, row: AnswerRow) -> tuple[str, str]:
        is_of_another_sort = row.likely_source and row.who and row.who != self.default_who
        if self.default_name and not is_of_another_sort:
            return self.default_name, self.default_who
        if row.likely_source:
            return row.likely_source, row.who or Who.MODEL
        if row.who == Who.PEOPLE:
            return "people", Who.PEOPLE
        raise UserError(f"{row.place}: the file does not say whose answers these are. Add --model or --people.")

    def _note_inclusion(self, row: AnswerRow, included: bool) -> None:
        if not row.respondent:
            if not included:
                raise UserError(f"{row.place}: an excluded answer needs a `rater`.")
            return
        first = self.inclusions.get((row.source, row.respondent))
        if not first:
            self.inclusions[row.source, row.respondent] = Inclusion(row.source, row.respondent, included, row.place)
        elif first.included != included:
            raise UserError(
                f"{row.place}: `included` is {str(included).lower()} for {row.respondent}, but "
                f"{str(first.included).lower()} at {first.place}. It holds for all of a rater's answers, so give one "
                "value. To leave out a single answer, give it the `status` skipped."
            )

    def create(self, dataset_id: int, batch: int) -> None:
        self.dataset_id = dataset_id
        self.batch = batch
        self.stored = {source.name: source for source in Source.with_pending.filter(dataset_id=dataset_id)}
        for name, seen in self.seen.items():
            if name not in self.stored:
                self._create(name, seen.who)
                if name in self.designs:
                    record_design(self.stored[name], self.designs[name])
            elif self.stored[name].who not in ("", seen.who):
                raise UserError(f"{quoted(name)} is already the name of another kind of source in this dataset.")
        ids = [self.stored[name].id for name in self.seen]
        known = Respondent.with_pending.filter(source_id__in=ids).values_list("source_id", "name", "id")
        self.respondents = {(source_id, name): respondent_id for source_id, name, respondent_id in known}

    def _create(self, name: str, who: str) -> None:
        self.stored[name] = Source.with_pending.create(
            dataset_id=self.dataset_id, batch=self.batch, name=name, who=who, attempts=1, cuttable=True
        )

    def id_of_subject(self, name: str) -> int:
        """A source that an item is about need not have answers of its own."""
        if name not in self.stored:
            self._create(name, who="")
        self.subjects.add(name)
        return self.stored[name].id

    def new_subjects(self) -> list[str]:
        """Such as a misspelt model, or one under the name that it had before a renaming."""
        return [name for name, source in self.stored.items() if source.batch == self.batch and not source.who]

    def add_respondents(self, rows: Iterable[AnswerRow]) -> None:
        new = {}
        for row in rows:
            key = (self.stored[row.source].id, row.respondent)
            if row.respondent and key not in self.respondents and key not in new:
                said = self.inclusions.get((row.source, row.respondent))
                included = said.included if said else True
                new[key] = Respondent(source_id=key[0], name=key[1], batch=self.batch, included=included, reason="")
        if new:
            with transaction.atomic():
                Respondent.with_pending.bulk_create(new.values())
            self.respondents.update({key: respondent.id for key, respondent in new.items()})

    def ids(self, row: AnswerRow) -> tuple[int, int | None]:
        source_id = self.stored[row.source].id
        return source_id, self.respondents.get((source_id, row.respondent))

    def changed_inclusions(self) -> Iterator[tuple[Respondent, Inclusion]]:
        for source in {source for source, _ in self.inclusions}:
            for respondent in Respondent.objects.filter(source=self.stored[source]).order_by("id"):
                said = self.inclusions.get((source, respondent.name))
                if said and said.included != respondent.included:
                    yield respondent, said

    def earlier_budgets(self, gained: Collection[str]) -> Iterator[Change]:
        """Of the sources whose budget `publish` will set."""
        for name in self.seen:
            source = self.stored[name]
            if source.batch != self.batch and (name in gained or self.attempts not in (0, source.attempts)):
                yield Change(source=source, before={"attempts": source.attempts, "cuttable": source.cuttable})

    def publish(self, gained: Collection[str]) -> None:
        """Budgets change only with new answers, or where the user states one."""
        for name, seen in self.seen.items():
            source = self.stored[name]
            if name not in gained and name not in self.subjects and source.batch == self.batch:
                source.delete()
            elif name in gained or self.attempts:
                # Verdicts that were taken at a stated budget cannot be given another.
                chosen = self.attempts if seen.cuttable or not seen.stated_budget else 0
                source.attempts = chosen or seen.stated_budget or max(seen.most_attempts, source.attempts)
                source.cuttable = source.attempts == 1 or (source.cuttable and seen.cuttable)
                source.who = seen.who
                source.save(update_fields=["attempts", "cuttable", "who"])
