"""Pairwise votes: as a plain table, and as Chatbot Arena and LLMFAO publish them."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from benchmarks.errors import UserError, quoted
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_text, slug
from benchmarks.files.shapes import checked
from benchmarks.importing.answer_table import source_of
from benchmarks.importing.responses import read_responses
from benchmarks.kinds.preference.criteria import OVERALL
from benchmarks.kinds.preference.pairs import OPPOSITE, SPELLINGS, pair_item, vote_detail
from benchmarks.store.prompts import prompt_item
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Role, Row, Who, digest

VOTE_COLUMNS = {"id", "prompt", "model_a", "model_b", "winner", "rater", "criterion", "direction"}
VOTER_COLUMNS = {"model", "people", "judge", "included"}
LLMFAO = Credit("LLMFAO, by Ustalov (2023), with responses from llmonitor.com.", "CC-BY-4.0")


def _vote(
    record: Record, prompt_key: str, left: str, right: str, rater: str, who: str = Who.PEOPLE, likely_source: str = ""
) -> Iterator[Row]:
    label = SPELLINGS.get(slug(record.text("winner")))
    if not label:
        winner = quoted(record.text("winner"))
        raise UserError(f"`winner` is {winner}; use model_a, model_b, left, right, tie or tie (bothbad)")
    direction = slug(record.optional("direction"))
    if direction not in ("", "better", "worse"):
        raise UserError(f"`direction` is {quoted(direction)}; say whether the winner is `better` or `worse`")
    if left == right:
        yield Remark("left out, votes of a model against itself", left)
        return
    swapped = left > right
    asked_worse = direction == "worse"
    if swapped != asked_worse:
        label = OPPOSITE.get(label, label)
    pair = pair_item(prompt_key, left, right, slug(record.optional("criterion")) or OVERALL)
    yield pair
    detail = vote_detail(swapped, asked_worse)
    row = AnswerRow(pair.key, label, "", who, pair.ask, rater, detail=detail, likely_source=likely_source)
    if not VOTER_COLUMNS.isdisjoint(record):
        row.included = record.flag("included")
        source, source_who = source_of(record)
        if source:
            row.source = source
            row.who = source_who
    yield row


@reads_table("prompt", "model_a", "model_b", "winner")
def read_votes(table: Table) -> Iterator[Row]:
    keys: dict[str, str] = {}
    varying = _varying(table, [column for column in table.columns if column not in VOTE_COLUMNS | VOTER_COLUMNS])
    for column in varying:
        yield Remark("columns left out, as they differ among the votes on one prompt", column)
    not_tags = VOTE_COLUMNS | VOTER_COLUMNS | varying
    for record in table:
        text = record.name("prompt")
        if text not in keys:
            prompt = prompt_item(text, record.tags(not_tags))
            yield prompt
            keys[text] = prompt.key
        rater = record.text("rater") or record.text("judge")
        yield from _vote(record, keys[text], record.name("model_a"), record.name("model_b"), rater)


def _varying(table: Table, columns: list[str]) -> set[str]:
    """Only what is the same for all of a prompt's votes can be its tag."""
    named = [column for column in columns if column]
    if not named:
        return set()
    varying = set()
    first: dict[tuple[int, str], str] = {}
    for record in table:
        prompt = hash(record.text("prompt"))
        for column in named:
            text = record.text(column)
            if first.setdefault((prompt, column), text) != text:
                varying.add(column)
    return varying


class Turn(Struct):
    role: str
    content: object  # text, or a list of parts


class Part(Struct):
    text: str | None = None


@reads_table("question_id|conversation_a", "model_a", "model_b", "winner")
def read_arena(table: Table) -> Iterator[Row]:
    for record in table:
        conversations = [_conversation(record, "conversation_a"), _conversation(record, "conversation_b")]
        left = record.name("model_a")
        right = record.name("model_b")
        prompt = _battle_prompt(record, conversations)
        yield prompt
        for model, turns in zip((left, right), conversations, strict=True):
            rest = turns[1 + _opening(turns) :] if turns else []
            if rest and left != right:
                yield AnswerRow(prompt.key, rest[0]["content"] if len(rest) == 1 else rest, model)
        yield from _vote(record, prompt.key, left, right, record.text("judge") or record.text("rater"))


def _battle_prompt(record: Record, conversations: list[list[dict[str, str]]]) -> ItemRow:
    """Each battle has responses of its own, so it is a prompt of its own, clustered with those that open alike."""
    turns = conversations[0]
    text = turns[_opening(turns)]["content"] if turns else record.text("question_id")
    prompt = prompt_item(text, {tag: record.text(tag) for tag in ("language", "turn") if record.text(tag)})
    battle = (record.text("question_id") or conversations, record.text("turn"))
    prompt.cluster = prompt.key
    prompt.key += f".{digest(battle)[:10]}"
    return prompt


def _opening(turns: list[dict[str, str]]) -> int:
    """Where the user first speaks."""
    for index, turn in enumerate(turns):
        if turn["role"] == "user":
            return index
    raise UserError("a conversation has no turn whose `role` is user")


def _conversation(record: Record, column: str) -> list[dict[str, str]]:
    if not record.get(column):
        return []
    turns = []
    for number, turn in enumerate(record.nested(column, list[Turn]), 1):
        if isinstance(turn.content, list):
            parts = checked(turn.content, list[Part], f"`content` of entry {number} of `{column}`")
            text = "\n".join(part.text or "" for part in parts)
        else:
            text = as_text(turn.content)
        turns.append({"role": turn.role, "content": unicodedata.normalize("NFC", text)})
    return turns


def _llmfao_prompt(record: Record) -> ItemRow:
    return ItemRow(
        f"p-{record.name('id')}", {"text": record.text("text")}, tags={"type": record.text("type")}, role=Role.SUBJECT
    )


@reads_table("id", "text", "slug", "stop")
def read_llmfao_prompts(table: Table) -> Iterator[Row]:
    return map(_llmfao_prompt, table)


def _llmfao_prompts_beside(document: Document) -> list[Row]:
    beside = document.beside("prompts.jsonl")
    if not beside:
        return []
    with blaming(beside):
        return list(read_llmfao_prompts(beside) or ())


@reads_table("prompt", "name", "result", "api_id")
def read_llmfao_results(table: Table) -> Iterator[Row]:
    yield from _llmfao_prompts_beside(table.document)
    for record in table:
        yield AnswerRow(f"p-{record.name('prompt')}", record.text("result"), record.name("name"))


@reads_table("prompt", "left", "right", "winner")
def read_llmfao_votes(table: Table) -> Iterator[Row]:
    prompts = _llmfao_prompts_beside(table.document)
    yield from prompts
    if "model_x" in table.columns:
        yield LLMFAO
    who, likely_source = _llmfao_voters(table)
    for record in table:
        key = f"p-{record.name('prompt')}"
        if not prompts:
            yield ItemRow(key, {"text": record.text("prompt")}, role=Role.SUBJECT)
        rater = record.text("worker")
        yield from _vote(record, key, record.name("left"), record.name("right"), rater, who, likely_source)


def _llmfao_voters(table: Table) -> tuple[Who, str]:
    if "worker" in table.columns:
        return Who.PEOPLE, "Crowd"
    judge = re.match(r"gpt(\d)", table.document.path.name)
    if judge:
        return Who.MODEL, f"GPT-{judge[1]} as judge"
    return Who.PEOPLE, ""


READERS = (read_votes, read_arena, read_llmfao_votes, read_llmfao_results, read_llmfao_prompts, read_responses)
