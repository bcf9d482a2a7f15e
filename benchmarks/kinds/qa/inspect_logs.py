"""The logs of Inspect, as JSON or as `.eval` archives."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip, read_member
from benchmarks.files.documents import Document
from benchmarks.files.records import as_text, parse_json
from benchmarks.kinds.qa.logs import logged_answer, tags_of, written_question
from benchmarks.kinds.qa.schema import Names, question
from benchmarks.questions.grading.choices import INDEX
from benchmarks.store.rows import ItemRow, Remark, Row, Status

VERDICTS = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
STOPS = {"max_tokens": Status.CUT_OFF, "model_length": Status.CUT_OFF, "content_filter": Status.REFUSED}


def read_inspect(document: Document) -> Iterator[Row] | None:
    if document.suffix == ".eval":
        return _archived(document)
    if isinstance(log := document.json, dict) and isinstance(log.get("eval"), dict):
        return _rows(document, log["eval"], log.get("samples") or ())
    return None


def _archived(document: Document) -> Iterator[Row]:
    with open_zip(document.path) as archive:

        def member(name: str) -> Any:
            return parse_json(read_member(archive, name).decode())

        names = dict.fromkeys(archive.namelist())
        header = member("header.json" if "header.json" in names else "_journal/start.json")  # a run that was cut short
        yield from _rows(document, header["eval"], (member(name) for name in names if name.startswith("samples/")))


def _rows(document: Document, run: dict[str, Any], samples: Iterable[dict[str, Any]]) -> Iterator[Row]:
    names, task = Names(), run["task"].rpartition("/")[2]
    keys: dict[str, str] = {}
    usual_scorer = next((scorer["name"] for scorer in run.get("scorers") or ()), "")
    for sample in samples:
        document.spot, name = f"sample {sample['id']}", str(sample["id"])
        if _has_media(sample["input"]):
            yield Remark("left out, samples with pictures, sound or files", name)
            continue
        scorer, score = next(iter((sample.get("scores") or {}).items()), (usual_scorer, None))
        scorer = scorer.removeprefix("inspect_ai/")
        item = _question(sample, scorer)
        if name not in keys:
            yield names.give(item, task=task, **tags_of(sample.get("metadata") or {}))
        item.key = keys.setdefault(name, item.key)
        verdict = _verdict(score["value"]) if score else None
        if verdict is None:
            yield Remark("samples that the harness did not score", name)
        first = next(iter((sample.get("output") or {}).get("choices") or ()), None)
        reply = _text(first["message"]["content"], sample) if first else ""
        row = logged_answer(item, reply, scorer, verdict, run["model"])
        row.respondent = str(sample["epoch"]) if sample["epoch"] > 1 else ""
        if verdict is None and (sample.get("error") or not first):
            row.status = Status.FAILED
        elif first and not verdict:
            row.status = STOPS.get(first.get("stop_reason"), "")
        yield row
    if not keys:
        raise UserError(
            "this log holds no samples of plain text. If it has none at all, run Inspect without --no-log-samples"
        )


def _has_media(given: str | list[dict[str, Any]]) -> bool:
    contents = () if isinstance(given, str) else (turn["content"] for turn in given if turn["role"] == "user")
    return any(part.get("type") != "text" for parts in contents if isinstance(parts, list) for part in parts)


def _targets(sample: dict[str, Any]) -> list[str]:
    return list(map(as_text, sample["target"] if isinstance(sample["target"], list) else [sample["target"]]))


def _right_options(sample: dict[str, Any]) -> list[str]:
    """Several are written as a list, as "B,D" or as "BD"."""
    choices = sample.get("choices") or ()
    letters = re.findall(r"[^\s,]", "".join(_targets(sample)))
    if all(INDEX.get(letter, len(choices)) < len(choices) for letter in letters):
        return [choices[INDEX[letter]] for letter in letters]
    return [target for target in _targets(sample) if target in choices]


def _question(sample: dict[str, Any], scorer: str) -> ItemRow:
    given = sample["input"]
    turns = [given] if isinstance(given, str) else [turn["content"] for turn in given if turn["role"] != "system"]
    *earlier, text = (_text(turn, sample) for turn in turns)
    context = "\n\n".join(earlier)
    if right := _right_options(sample):
        return question(text, "several" if len(right) > 1 else "choice", right, sample["choices"], context=context)
    return written_question(text, _targets(sample), scorer, context=context)


def _text(content: Any, sample: dict[str, Any]) -> str:
    if isinstance(content, list):
        return "\n".join(_text(part["text"], sample) for part in content if part.get("type") == "text")
    attached = (sample.get("attachments") or {}).get(content.removeprefix("attachment://"))
    return attached if attached and content.startswith("attachment://") else content


def _verdict(value: Any) -> float | None:
    if isinstance(value, dict):
        value = next(iter(value.values()), None)
    with suppress(TypeError, ValueError, OverflowError):
        return float(value) if 0 <= float(value) <= 1 else None
    return VERDICTS.get(as_text(value).casefold())
