from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.files.records import BLANKS, as_text, looks_like_list, slug
from benchmarks.kinds.claims import extraction, judgments, readers, subjects
from benchmarks.kinds.claims.asks import ASKS, ELEMENTS, FULL_CLAIM, SUPPORT_SPELLINGS
from benchmarks.kinds.claims.links import ClaimsLinks
from benchmarks.kinds.claims.prompts import ClaimsPosing
from benchmarks.kinds.kind import Kind
from benchmarks.llm.posing import Briefing
from benchmarks.llm.running import Plan
from benchmarks.llm.settings import Extracting, Settings
from benchmarks.questions.grading.labels import grade_label
from benchmarks.store.models import Dataset
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Role, Row

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData

WRITTEN: dict[str, Any] = {
    "": subjects.Extraction | list[str],
    ELEMENTS: list[subjects.Element],
    FULL_CLAIM: subjects.FullClaim,
}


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
    posing = ClaimsPosing()
    uses_responses = True
    headline_tables = ("labels", "agreement", "extractors", "models", "judges")
    report_options = ("experts",)
    has_consensus = True

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        if item.ask in ASKS:
            return grade_label(item, reply, ASKS[item.ask].spellings)
        if "type" not in item.content:  # a prompt
            return Graded(as_text(reply))
        try:
            value = msgspec.json.decode(as_text(reply), type=WRITTEN[item.ask])
        except msgspec.DecodeError as error:
            raise UserError(f"the answer is not the JSON that this item takes ({error})") from None
        if not item.ask:
            value = subjects.Extraction(value, "claims") if isinstance(value, list) else value
            value.claims = list(dict.fromkeys(filter(None, (" ".join(claim.split()) for claim in value.claims))))
            if value.outcome == "claims" and not value.claims:
                value.outcome = "nothing_verifiable"
        return Graded(msgspec.to_builtins(value))

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        return ASKS[item.ask].labels if item.ask in ASKS else {}

    def instructions(self, asks: Sequence[str]) -> str:
        guidelines = {ASKS[ask].question: ASKS[ask].guidelines for ask in asks}
        return "\n".join(f"## {question}\n\n{text}" for question, text in guidelines.items())

    def ask_of(self, answer: AnswerRow, subject: ItemRow) -> str:
        text = as_text(answer.reply).strip()
        match subject.content.get("type"):
            case None:
                return ""
            case "sentence":
                is_output = answer.reply is None or answer.status or text.startswith("{") or looks_like_list(text)
                return "" if is_output else "verifiable"
            case "claim" if (
                text.casefold() in BLANKS or slug(text) in SUPPORT_SPELLINGS.keys() - ASKS["entailed"].spellings
            ):
                return "supported"
        raise UserError(f"it is not clear which question this answers. Add a column `ask`: {', '.join(ASKS)}")

    def make_items(self, dataset_id: int, asks: Collection[str], names: Iterable[tuple[str, str]]) -> Iterable[ItemRow]:
        return judgments.make(dataset_id, asks)

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterator[Row]:
        if "type" not in item.content:
            yield (response := subjects.response_item(item.content["text"], value, tags=item.tags))
            yield from subjects.split(response)
        elif not item.ask:
            yield from (subjects.claim_item(claim, item) for claim in value["claims"])

    def check(self, item: ItemRow) -> None:
        msgspec.convert(item.content, subjects.Content)
        if item.ask not in (WRITTEN if item.role == Role.SUBJECT else ASKS) or "text" not in item.content:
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
