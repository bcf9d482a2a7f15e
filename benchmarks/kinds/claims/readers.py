"""Claims, extractions and their labels: as plain tables, and as Claimify and Factcheck-Bench publish them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import Struct

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record, numbered, slug
from benchmarks.files.shapes import checked
from benchmarks.importing.answer_table import source_of
from benchmarks.importing.responses import read_responses
from benchmarks.kinds.claims.asks import ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.subjects import claim_item, response_item, sentence_item
from benchmarks.questions.grading.labels import spellings
from benchmarks.store.prompts import prompt_item
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Row, Status, Who

CLAIM_COLUMNS = {"id", "claim", "question", "response", "sentence", "evidence", "extractor", "model", "status"}
BARE_COLUMNS = CLAIM_COLUMNS - {"model"}  # with no response to credit it with, the model is a tag
OUTCOMES = spellings(
    claims="ok",
    nothing_verifiable="no_verifiable_claims no_claims none",
    ambiguous="cannot_be_disambiguated cannot_disambiguate",
    failed="error",
)


class Sentences:
    """Finds the sentence that a row spells out, and yields the items for it the first time."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.credited: set[tuple[str, str]] = set()

    def of(self, record: Record) -> tuple[ItemRow, list[Row]]:
        question = record.text("question")
        text = record.text("sentence")
        response = response_item(question, record.text("response") or text or record.text("claim"))
        sentence = sentence_item(response, text)
        new: list[Row] = [item for item in (response, sentence) if item.key not in self.seen]
        if new and not record.text("response"):
            new.append(Remark("sentences or claims given without their response, each stored as one of its own"))
        if len(self.seen) > 200_000:  # an item that is yielded again is merely passed over
            self.seen.clear()
        self.seen |= {response.key, sentence.key}
        model = record.text("model")
        if model and "claim" in record and (model, response.key) not in self.credited:
            self.credited.add((model, response.key))
            prompt = prompt_item(question)
            new += [prompt, AnswerRow(prompt.key, response.content["text"], model)]
        return sentence, new

    def named_by(self, record: Record) -> tuple[str, list[Row]]:
        if "item" in record:
            return record.name("item"), []
        record.name("sentence")  # refuses an empty one
        sentence, new = self.of(record)
        return sentence.key, new


def _extraction(sentence_key: str, extractor: str, claims: list[str], status: str) -> AnswerRow:
    if not status:
        status = "claims" if claims else "nothing_verifiable"
    outcome = OUTCOMES.get(slug(status))
    if not outcome:
        raise UserError(
            f"`status` is {quoted(status)}; use claims, nothing verifiable, cannot be disambiguated or failed"
        )
    if claims and outcome != "claims":
        raise UserError(f"`status` is {quoted(status)}, but there are claims")
    if outcome == "failed":
        return AnswerRow(sentence_key, None, extractor, status=Status.FAILED)
    return AnswerRow(sentence_key, {"claims": claims, "outcome": outcome}, extractor)


@reads_table("id", "claim")
def read_claims(table: Table) -> Iterator[Row]:
    sentences = Sentences()
    extracted: dict[tuple[str, str], list[str]] = defaultdict(list)
    for record in table:
        sentence = None
        extractor = record.optional("extractor")
        if extractor or record.text("sentence") or record.text("response") or record.text("question"):
            sentence, new = sentences.of(record)
            yield from new
            if extractor and not record.text("claim"):
                yield _extraction(sentence.key, extractor, [], record.optional("status"))
                continue
            if extractor:
                extracted[sentence.key, extractor].append(record.text("claim"))
        tags = record.tags(CLAIM_COLUMNS if sentence else BARE_COLUMNS)
        yield claim_item(record.name("claim"), sentence, record.name("id"), record.texts("evidence"), tags)
    table.document.spot = ""
    for (key, extractor), claims in extracted.items():
        output = _extraction(key, extractor, claims, "")
        output.is_gathered = True
        yield output


@reads_table("item|sentence", "claims")
def read_extractions(table: Table) -> Iterator[Row]:
    sentences = Sentences()
    for record in table:
        key, new = sentences.named_by(record)
        yield from new
        extractor = record.optional("extractor") or record.text("model")
        yield _extraction(key, extractor, record.texts("claims"), record.text("status"))


@reads_table("item|sentence", "element", "verifiable")
def read_elements(table: Table) -> Iterator[Row]:
    sentences = Sentences()
    by_answer: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for record in table:
        key, new = sentences.named_by(record)
        yield from new
        record.name("verifiable")  # refuses an empty one
        source, who = source_of(record)
        by_answer[key, source, who].append({"text": record.name("element"), "verifiable": record.flag("verifiable")})
    table.document.spot = ""
    for (key, source, who), elements in by_answer.items():
        yield AnswerRow(key, elements, source, who, ELEMENTS, likely_source="imported elements")


@reads_table("item", "full_claim")
def read_full_claims(table: Table) -> Iterator[Row]:
    for record in table:
        full = {"text": record.name("full_claim"), "evidence": record.texts("evidence")}
        source, who = source_of(record)
        yield AnswerRow(record.name("item"), full, source, who, ask=FULL_CLAIM, likely_source="imported claims")


class ClaimifySentence(NamedTuple):
    response: str
    number: int
    question: str
    text: str
    label: str


@reads_table("answer_id", "question", "sentence_id", "sentence", "contains_factual_claim")
def read_claimify(table: Table) -> Iterator[Row]:
    """The dataset has no responses, only their sentences, so each response is rebuilt with a sentence a line."""
    yield Credit("The Claimify dataset, by Metropolitansky and Larson (2025).", "CDLA-Permissive-2.0")
    rows = sorted(
        ClaimifySentence(
            response=record.name("answer_id"),
            number=record.integer("sentence_id", 0),
            question=record.text("question"),
            text=record.name("sentence"),
            label=record.text("contains_factual_claim"),
        )
        for record in table
    )
    table.document.spot = ""
    for name, group in groupby(rows, lambda row: row.response):
        response_rows = list(group)
        response = response_item(response_rows[0].question, "\n\n".join(row.text for row in response_rows), name)
        yield response
        start = 0
        for row in response_rows:
            sentence = sentence_item(response, row.text, start, f"{name}-{row.number}")
            yield sentence
            yield AnswerRow(sentence.key, row.label, "Claimify annotators", Who.PEOPLE, "verifiable")
            start += len(row.text) + len("\n\n")


class FactcheckSentence(Struct):
    """Each list has an entry for each claim."""

    text: str
    claims: list[str]
    auto_evidence: list[list[object] | str]
    claims_factuality_label: list[object]


@reads_table("prompt", "response", "sentences")
def read_factcheck_bench(table: Table) -> Iterator[Row]:
    yield Credit("Factcheck-Bench, by Wang et al. (2023).", "Apache-2.0")
    for record in table:
        response = response_item(record.text("prompt"), record.text("response"))
        yield response
        position = 0
        sentences = {} if record.get("sentences") == [] else record.nested("sentences", dict[str, object])
        for number, value in enumerate(numbered(sentences), 1):
            entry = checked(value, FactcheckSentence, f"sentence {number}")
            if not len(entry.claims) == len(entry.auto_evidence) == len(entry.claims_factuality_label):
                raise UserError(
                    f"sentence {number} needs one entry of `auto_evidence` and of `claims_factuality_label` "
                    "for each of its `claims`"
                )
            text = entry.text.strip()
            start = response.content["text"].find(text, position)
            position = max(position, start + 1)
            sentence = sentence_item(response, text, start, f"{response.key}-{number}")
            yield sentence
            yield from _factcheck_claims(sentence, entry)


def _factcheck_claims(sentence: ItemRow, entry: FactcheckSentence) -> Iterator[Row]:
    labelled = zip(entry.claims, entry.auto_evidence, entry.claims_factuality_label, strict=True)
    for number, (claim, evidence, label) in enumerate(labelled, 1):
        key = f"{sentence.key}-{number}"
        passages = [str(passage) for passage in evidence] if isinstance(evidence, list) else [evidence]
        yield claim_item(claim.strip(), sentence, key, evidence=passages if evidence else ())
        yield AnswerRow(key, label, "Factcheck-Bench annotators", Who.PEOPLE, "supported")


READERS = (
    read_claimify,
    read_factcheck_bench,
    read_claims,
    read_extractions,
    read_elements,
    read_full_claims,
    read_responses,
)
