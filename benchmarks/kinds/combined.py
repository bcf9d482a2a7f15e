"""One set of responses with both claims and votes. Each item belongs to one of the two kinds, which does the work."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.importing.responses import read_responses
from benchmarks.kinds.claims.kind import KIND as CLAIMS
from benchmarks.kinds.claims.links import ClaimsLinks
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.preference.kind import KIND as VOTES
from benchmarks.kinds.preference.links import PreferenceLinks
from benchmarks.questions.types import Question
from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.links import Resting
from benchmarks.store.models import Item
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Row

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData


def _kind_of(item: ItemRow) -> Kind:
    """A prompt serves both. Its responses are stored as for votes, where they may be whole conversations."""
    return CLAIMS if "type" in item.content else VOTES


class CombinedLinks(ClaimsLinks, PreferenceLinks):
    def sources_in(self, item: ItemRow) -> Sequence[str]:
        return _kind_of(item).links.sources_in(item)

    def renamed(self, item: ItemRow, old: str, new: str) -> ItemRow:
        return _kind_of(item).links.renamed(item, old, new)

    def resting_on(self, dataset_id: int, answer_ids: Set[int], revived: Set[int]) -> Resting:
        claims = CLAIMS.links.resting_on(dataset_id, answer_ids, revived)
        votes = VOTES.links.resting_on(dataset_id, answer_ids, revived)
        return Resting(made=claims.made, showing=votes.showing)


class ClaimsAndVotes(Kind):
    name = "claims+preference"
    title = "claims and pairwise votes"
    methods = f"{CLAIMS.methods} {VOTES.methods}"
    # The plain responses table comes last, as it does for each of them.
    readers = (*(read for read in (*CLAIMS.readers, *VOTES.readers) if read is not read_responses), read_responses)
    links = CombinedLinks()
    questions = {**CLAIMS.questions, **VOTES.questions}
    uses_responses = True
    has_consensus = True
    headline_tables = (*CLAIMS.headline_tables, *VOTES.headline_tables)
    report_options = VOTES.report_options

    @property
    def parts(self) -> Sequence[Kind]:
        return CLAIMS, VOTES

    def part_for(self, item: ItemRow) -> Kind:
        return _kind_of(item)

    def question(self, item: ItemRow) -> Question:
        return _kind_of(item).question(item)

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        return _kind_of(item).grade(item, reply)

    def reply_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        return _kind_of(item).reply_in(item, text, detail)

    def may_repeat(self, item: ItemRow) -> bool:
        return _kind_of(item).may_repeat(item)

    def ask_of(self, answer: AnswerRow, subject: ItemRow) -> str:
        return _kind_of(subject).ask_of(answer, subject)

    def check(self, item: ItemRow) -> None:
        _kind_of(item).check(item)

    def instructions(self, asks: Sequence[str]) -> str:
        kind = CLAIMS if CLAIMS.questions.keys() >= set(asks) else VOTES
        return kind.instructions(asks)

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterator[Row]:
        if _kind_of(item) is VOTES:
            yield from VOTES.follow_ups(item, source, value)
        if _kind_of(item) is CLAIMS or isinstance(value, str):  # a conversation is not split into sentences
            yield from CLAIMS.follow_ups(item, source, value)

    def make_items(self, dataset_id: int, request: ItemRequest) -> Iterator[ItemRow]:
        _refuse_shared_asks(dataset_id, request)
        if request.draw is None:
            yield from CLAIMS.make_items(dataset_id, request)
        yield from VOTES.make_items(dataset_id, request)

    def tables(self, data: "ReportData") -> Iterable[Table]:
        is_pair = data.items.second_source > 0
        is_a_vote = data.answers["item"].map(is_pair).astype(bool)
        yield from VOTES.tables(data)
        yield from CLAIMS.tables(replace(data, items=data.items[~is_pair], answers=data.answers[~is_a_vote]))


def _refuse_shared_asks(dataset_id: int, request: ItemRequest) -> None:
    """Studies and runs find their items by ask."""
    for ask in CLAIMS.questions.keys() & set(request.asks):
        if request.draw or Item.objects.filter(dataset_id=dataset_id, ask=ask, second_source__isnull=False).exists():
            raise UserError(f"`{ask}` is an ask of claims, so it cannot be a criterion of votes in the same dataset.")


KIND = ClaimsAndVotes()
