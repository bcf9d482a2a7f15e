from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.files.records import BLANKS, as_text, looks_like_list, slug
from benchmarks.kinds.claims import extraction, judgments, readers, subjects
from benchmarks.kinds.claims.asks import ASKS, ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.links import ClaimsLinks
from benchmarks.kinds.claims.prompts import ClaimsPosing
from benchmarks.kinds.claims.subjects import content_of
from benchmarks.kinds.kind import Kind
from benchmarks.llm.posing import Briefing
from benchmarks.llm.running import Plan
from benchmarks.llm.settings import Extracting, Settings
from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.models import Dataset
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Role, Row

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData

WRITTEN: dict[str, Any] = {
    "": subjects.Extraction | list[str],
    ELEMENTS: list[subjects.Element],
    FULL_CLAIM: subjects.FullClaim,
}
ONLY_OF_SUPPORT = ASKS["supported"].spellings.keys() - ASKS["entailed"].spellings


def _tidied(output: subjects.Extraction | list[str]) -> subjects.Extraction:
    """Without blank or repeated claims."""
    if isinstance(output, list):
        output = subjects.Extraction(output, "claims")
    claims = [" ".join(claim.split()) for claim in output.claims]
    output.claims = list(dict.fromkeys(filter(None, claims)))
    if output.outcome == "claims" and not output.claims:
        output.outcome = "nothing_verifiable"
    return output


class Claims(Kind):
    name = "claims"
    title = "claims"
    methods = (
        "An item's label is the one that most raters gave; ties were adjudicated or are counted and left out. "
        "Agreement is Krippendorff's alpha on the original ratings. 95% intervals are clustered by response: Wilson's "
        "for shares, and by the jackknife for alpha, kappa, F1 and paired differences."
    )
    readers = readers.READERS
    model_tasks = ("run", "extract")
    links = ClaimsLinks()
    questions = ASKS
    posing = ClaimsPosing()
    uses_responses = True
    headline_tables = ("labels", "agreement", "extractors", "models", "judges")
    report_options = ("experts",)
    has_consensus = True

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        if item.ask in ASKS:
            return super().grade(item, reply)
        if content_of(item).type == "prompt":
            return Graded(as_text(reply))
        try:
            value = msgspec.json.decode(as_text(reply), type=WRITTEN[item.ask])
        except msgspec.DecodeError as error:
            raise UserError(f"the answer is not the JSON that this item takes ({error})") from None
        if not item.ask:
            value = _tidied(value)
        return Graded(msgspec.to_builtins(value))

    def instructions(self, asks: Sequence[str]) -> str:
        guidelines = {ASKS[ask].text: ASKS[ask].guidelines for ask in asks}  # several asks share a question
        return "\n".join(f"## {question}\n\n{text}" for question, text in guidelines.items())

    def ask_of(self, answer: AnswerRow, subject: ItemRow) -> str:
        text = as_text(answer.reply).strip()
        match content_of(subject).type:
            case "prompt":
                return ""
            case "sentence":
                is_output = answer.reply is None or answer.status or text.startswith("{") or looks_like_list(text)
                return "" if is_output else "verifiable"
            case "claim" if text.casefold() in BLANKS or slug(text) in ONLY_OF_SUPPORT:
                return "supported"
        raise UserError(f"it is not clear which question this answers. Add a column `ask`: {', '.join(ASKS)}")

    def make_items(self, dataset_id: int, request: ItemRequest) -> Iterable[ItemRow]:
        return judgments.make(dataset_id, request.asks)

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterator[Row]:
        if item.ask:
            return
        content = content_of(item)
        if content.type == "prompt":
            response = subjects.response_item(content.text, value, tags=item.tags)
            yield response
            yield from subjects.split(response)
        else:
            yield from (subjects.claim_item(claim, item) for claim in value["claims"])

    def check(self, item: ItemRow) -> None:
        content_of(item)
        known_asks = WRITTEN if item.role == Role.SUBJECT else ASKS
        if item.ask not in known_asks or "text" not in item.content:
            raise UserError(f"{item.key} has no text, or an unknown ask")
        if item.solution and str(item.solution.get("label")) not in self.labels(item):
            raise UserError(f"the label of {item.key} is not one of its ask's")

    def plan(self, dataset: Dataset, settings: Settings, briefing: Briefing) -> Plan:
        if isinstance(settings, Extracting):
            return extraction.plan(dataset, settings)
        return super().plan(dataset, settings, briefing)

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.claims.tables import tables

        return tables(data)


KIND = Claims()
