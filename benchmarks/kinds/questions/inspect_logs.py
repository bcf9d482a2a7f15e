"""The logs of Inspect, as JSON or as `.eval` archives."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.errors import UserError
from benchmarks.importing.archives import open_zip, read_member
from benchmarks.importing.documents import Document
from benchmarks.importing.records import as_text, parse_json
from benchmarks.kinds.questions.logs import as_option, tags_of, written_question
from benchmarks.kinds.questions.options import INDEX
from benchmarks.kinds.questions.schema import Names, question
from benchmarks.rows import AnswerRow, ItemRow, Remark, Row, Status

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
    for sample in samples:
        document.spot, name = f"sample {sample['id']}", str(sample["id"])
        if _has_media(sample["input"]):
            yield Remark("left out, samples with pictures, sound or files", name)
            continue
        scorer, score = next(iter((sample.get("scores") or {}).items()), ("", None))
        if name not in keys:
            item = _question(sample, scorer or next((own["name"] for own in run.get("scorers") or ()), ""))
            yield names.give(item, task=task, **tags_of(sample.get("metadata") or {}))
            keys[name] = item.key
        verdict = _verdict(score["value"]) if score else None
        if verdict is None:
            yield Remark("samples that the harness did not score", name)
        first = next(iter((sample.get("output") or {}).get("choices") or ()), None)
        raw = _text(first["message"]["content"], sample) if first else ""
        status = STOPS.get(first.get("stop_reason"), "") if first and not verdict else ""
        yield AnswerRow(
            keys[name],
            as_option(raw, sample["choices"]) if _right_option(sample) is not None else raw,
            respondent=str(sample["epoch"]) * (sample["epoch"] > 1),
            status=Status.FAILED if verdict is None and (sample.get("error") or not first) else status,
            verdict=verdict,
            raw=raw * bool(sample.get("choices")),
            likely_source=run["model"],
        )
    if not keys:
        raise UserError(
            "this log holds no samples of plain text. If it has none at all, run Inspect without --no-log-samples"
        )


def _has_media(given: str | list[dict[str, Any]]) -> bool:
    contents = () if isinstance(given, str) else (turn["content"] for turn in given if turn["role"] == "user")
    return any(part.get("type") != "text" for parts in contents if isinstance(parts, list) for part in parts)


def _targets(sample: dict[str, Any]) -> list[str]:
    return list(map(as_text, sample["target"] if isinstance(sample["target"], list) else [sample["target"]]))


def _right_option(sample: dict[str, Any]) -> str | None:
    choices = sample.get("choices") or ()
    index = INDEX.get("+".join(_targets(sample)).strip(), len(choices))
    return choices[index] if index < len(choices) else None


def _question(sample: dict[str, Any], scorer: str) -> ItemRow:
    given = sample["input"]
    turns = [given] if isinstance(given, str) else [turn["content"] for turn in given if turn["role"] != "system"]
    *earlier, text = (_text(turn, sample) for turn in turns)
    context = "\n\n".join(earlier)
    if (right := _right_option(sample)) is not None:
        return question(text, "choice", [right], sample["choices"], context=context)
    return written_question(text, _targets(sample), scorer, context=context)


def _text(content: Any, sample: dict[str, Any]) -> str:
    if isinstance(content, list):
        return "\n".join(_text(part["text"], sample) for part in content if part.get("type") == "text")
    attached = (sample.get("attachments") or {}).get(content.removeprefix("attachment://"))
    return attached if attached and content.startswith("attachment://") else content


def _verdict(value: Any) -> float | None:
    if isinstance(value, dict):
        value = next(iter(value.values()), None)
    if isinstance(value, int | float):
        return float(value) if 0 <= value <= 1 else None
    return VERDICTS.get(as_text(value).casefold())
