import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_text, parse_cell, slug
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
    if (direction := slug(record.optional("direction"))) not in ("", "better", "worse"):
        raise UserError(f"`direction` is {quoted(direction)}; say whether the winner is `better` or `worse`")
    if left == right:
        yield Remark("left out, votes of a model against itself", left)
        return
    swapped, asked_worse = left > right, direction == "worse"
    if swapped != asked_worse:
        label = OPPOSITE.get(label, label)
    yield (pair := pair_item(prompt_key, left, right, slug(record.optional("criterion")) or OVERALL))
    detail = vote_detail(swapped, asked_worse)
    row = AnswerRow(pair.key, label, "", who, pair.ask, rater, detail=detail, likely_source=likely_source)
    if not VOTER_COLUMNS.isdisjoint(record):
        row.included = record.flag("included")
        row.source, row.who = named if (named := source_of(record))[0] else ("", who)
    yield row


@reads_table("prompt", "model_a", "model_b", "winner")
def read_votes(table: Table) -> Iterator[Row]:
    keys: dict[str, str] = {}
    varying = _varying(table, [column for column in table.columns if column not in VOTE_COLUMNS | VOTER_COLUMNS])
    yield from (Remark("columns left out, as they differ among the votes on one prompt", name) for name in varying)
    for record in table:
        if (text := record.name("prompt")) not in keys:
            yield (prompt := prompt_item(text, record.tags({*VOTE_COLUMNS, *VOTER_COLUMNS, *varying})))
            keys[text] = prompt.key
        rater = record.text("rater") or record.text("judge")
        yield from _vote(record, keys[text], record.name("model_a"), record.name("model_b"), rater)


def _varying(table: Table, columns: list[str]) -> set[str]:
    """Only what is the same for all of a prompt's votes can be its tag."""
    first: dict[tuple[int, str], str] = {}
    return {
        column
        for record in (table if any(columns) else ())
        for column in filter(None, columns)
        if first.setdefault((hash(record.text("prompt")), column), record.text(column)) != record.text(column)
    }


@reads_table("question_id|conversation_a", "model_a", "model_b", "winner")
def read_arena(table: Table) -> Iterator[Row]:
    """Each battle has responses of its own, so it is a prompt of its own, clustered with those that open alike."""
    for record in table:
        sides = [_conversation(record, f"conversation_{side}") for side in "ab"]
        models = record.name("model_a"), record.name("model_b")
        opening = next((turn["content"] for turn in sides[0] if turn["role"] == "user"), record.text("question_id"))
        prompt = prompt_item(opening, {tag: record.text(tag) for tag in ("language", "turn") if record.text(tag)})
        battle = (record.text("question_id") or sides, record.text("turn"))
        prompt.cluster, prompt.key = prompt.key, f"{prompt.key}.{digest(battle)[:10]}"
        yield prompt
        for model, turns in zip(models, sides, strict=True):
            rest = turns[[turn["role"] for turn in turns].index("user") + 1 :] if turns else []
            if rest and models[0] != models[1]:
                yield AnswerRow(prompt.key, rest[0]["content"] if len(rest) == 1 else rest, model)
        yield from _vote(record, prompt.key, *models, record.text("judge") or record.text("rater"))


def _conversation(record: Record, column: str) -> list[dict[str, str]]:
    def text(content: Any) -> str:
        return "\n".join(part.get("text") or "" for part in content) if isinstance(content, list) else as_text(content)

    turns = record.get(column) or []
    return [
        {"role": turn["role"], "content": unicodedata.normalize("NFC", text(turn["content"]))}
        for turn in (parse_cell(turns) if isinstance(turns, str) else turns)
    ]


def _llmfao_prompt(record: Record) -> ItemRow:
    return ItemRow(
        f"p-{record.name('id')}", {"text": record.text("text")}, tags={"type": record.text("type")}, role=Role.SUBJECT
    )


@reads_table("id", "text", "slug", "stop")
def read_llmfao_prompts(table: Table) -> Iterator[Row]:
    return map(_llmfao_prompt, table)


def _llmfao_prompts_beside(document: Document) -> Iterator[Row]:
    beside = document.beside("prompts.jsonl")
    yield from (beside and read_llmfao_prompts(beside)) or ()


@reads_table("prompt", "name", "result", "api_id")
def read_llmfao_results(table: Table) -> Iterator[Row]:
    yield from _llmfao_prompts_beside(table.document)
    yield from (AnswerRow(f"p-{r.name('prompt')}", r.text("result"), r.name("name")) for r in table)


@reads_table("prompt", "left", "right", "winner")
def read_llmfao_votes(table: Table) -> Iterator[Row]:
    prompts = [row for row in _llmfao_prompts_beside(table.document) if isinstance(row, ItemRow)]
    yield from prompts
    if "model_x" in table.columns:
        yield LLMFAO
    judge = re.match(r"gpt(\d)", table.document.path.name)
    source = {"who": Who.MODEL, "likely_source": f"GPT-{judge[1]} as judge"} if judge else {}
    if "worker" in table.columns:
        source = {"likely_source": "Crowd"}
    for record in table:
        key = f"p-{record.name('prompt')}"
        if not prompts:
            yield ItemRow(key, {"text": record.text("prompt")}, role=Role.SUBJECT)
        yield from _vote(record, key, record.name("left"), record.name("right"), record.text("worker"), **source)


READERS = (read_votes, read_arena, read_llmfao_votes, read_llmfao_results, read_llmfao_prompts, read_responses)
