from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record, numbered, parse_cell, slug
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
        question, text = record.text("question"), record.text("sentence")
        response = response_item(question, record.text("response") or text or record.text("claim"))
        sentence = sentence_item(response, text)
        new: list[Row] = [item for item in (response, sentence) if item.key not in self.seen]
        if new and not record.text("response"):
            new.append(Remark("sentences or claims given without their response, each stored as one of its own"))
        if len(self.seen) > 200_000:  # an item that is yielded again is merely passed over
            self.seen.clear()
        self.seen |= {response.key, sentence.key}
        if (model := record.text("model")) and "claim" in record and (model, response.key) not in self.credited:
            self.credited.add((model, response.key))
            prompt = prompt_item(question)
            new += [prompt, AnswerRow(prompt.key, response.content["text"], model)]
        return sentence, new

    def named_by(self, record: Record) -> tuple[str, list[Row]]:
        if "item" in record:
            return record.name("item"), []
        record.name("sentence")
        sentence, new = self.of(record)
        return sentence.key, new


def _extraction(sentence_key: str, extractor: str, claims: list[str], status: str) -> AnswerRow:
    outcome = OUTCOMES.get(slug(status)) if status else "claims" if claims else "nothing_verifiable"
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
        sentence, extractor = None, record.optional("extractor")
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
    yield from (_extraction(key, extractor, claims, "") for (key, extractor), claims in extracted.items())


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
    found: dict[tuple[str, str, str], list[dict[str, Any]]] = defaultdict(list)
    for record in table:
        key, new = sentences.named_by(record)
        yield from new
        record.name("verifiable")
        found[key, *source_of(record)].append({"text": record.name("element"), "verifiable": record.flag("verifiable")})
    table.document.spot = ""
    for (key, source, who), elements in found.items():
        yield AnswerRow(key, elements, source, who, ELEMENTS, likely_source="imported elements")


@reads_table("item", "full_claim")
def read_full_claims(table: Table) -> Iterator[Row]:
    for record in table:
        full = {"text": record.name("full_claim"), "evidence": record.texts("evidence")}
        yield AnswerRow(record.name("item"), full, *source_of(record), ask=FULL_CLAIM, likely_source="imported claims")


@reads_table("answer_id", "question", "sentence_id", "sentence", "contains_factual_claim")
def read_claimify(table: Table) -> Iterator[Row]:
    """The dataset has no responses, only their sentences, so each response is rebuilt with a sentence a line."""
    yield Credit("The Claimify dataset, by Metropolitansky and Larson (2025).", "CDLA-Permissive-2.0")
    rows = sorted(
        (
            r.name("answer_id"),
            r.integer("sentence_id", 0),
            r.text("question"),
            r.name("sentence"),
            r.text("contains_factual_claim"),
        )
        for r in table
    )
    table.document.spot = ""
    for name, group in groupby(rows, lambda row: row[0]):
        own = list(group)
        yield (response := response_item(own[0][2], "\n\n".join(row[3] for row in own), name))
        start = 0
        for _, number, _, text, label in own:
            yield (sentence := sentence_item(response, text, start, f"{name}-{number}"))
            yield AnswerRow(sentence.key, label, "Claimify annotators", Who.PEOPLE, "verifiable")
            start += len(text) + 2


@reads_table("prompt", "response", "sentences")
def read_factcheck_bench(table: Table) -> Iterator[Row]:
    yield Credit("Factcheck-Bench, by Wang et al. (2023).", "Apache-2.0")
    for record in table:
        yield (response := response_item(record.text("prompt"), record.text("response")))
        position, sentences = 0, record["sentences"]
        sentences = parse_cell(sentences) if isinstance(sentences, str) else sentences
        for number, entry in enumerate(numbered(sentences), 1):
            text = entry["text"].strip()
            start = response.content["text"].find(text, position)
            position = max(position, start + 1)
            yield (sentence := sentence_item(response, text, start, f"{response.key}-{number}"))
            labelled = zip(entry["claims"], entry["auto_evidence"], entry["claims_factuality_label"], strict=True)
            for index, (claim, evidence, label) in enumerate(labelled, 1):
                yield claim_item(
                    claim.strip(), sentence, key := f"{sentence.key}-{index}", evidence=list(map(str, evidence))
                )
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
