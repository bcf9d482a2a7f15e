"""The logs of Inspect, as JSON or as `.eval` archives."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip, read_member
from benchmarks.files.documents import Document
from benchmarks.files.records import as_text, parse_json
from benchmarks.files.shapes import checked, without_empty
from benchmarks.kinds.qa.logs import logged_answer, tags_of, written_question
from benchmarks.kinds.qa.schema import Names, question
from benchmarks.questions.grading.choices import INDEX
from benchmarks.store.rows import AnswerRow, ItemRow, Remark, Row, Status

VERDICTS = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
STOPS = {"max_tokens": Status.CUT_OFF, "model_length": Status.CUT_OFF, "content_filter": Status.REFUSED}
OPTIONAL = ("choices", "output", "scores", "metadata", "attachments")  # of a sample


class Scorer(Struct):
    name: str


class Run(Struct):
    task: str
    model: str
    scorers: list[Scorer] | None = None


class Log(Struct):
    eval: Run
    samples: list[object] | None = None  # each is checked in its turn, so that a message can name it


class Part(Struct):
    type: object = None
    text: str | None = None


class Turn(Struct):
    role: str
    content: str | list[Part]


class Reply(Struct):
    content: str | list[Part]


class Choice(Struct):
    message: Reply
    stop_reason: str | None = None


class Output(Struct):
    choices: list[Choice] | None = None


class Score(Struct):
    value: object = None


class Sample(Struct):
    id: object
    epoch: int
    input: str | list[Turn]
    target: object
    choices: list[str] | None = None
    output: Output | None = None
    scores: dict[str, Score | None] | None = None
    metadata: dict[str, object] | None = None
    attachments: dict[str, str] | None = None
    error: object = None


def read_inspect(document: Document) -> Iterator[Row] | None:
    if document.suffix == ".eval":
        return _archive_rows(document)
    if isinstance(document.json, dict) and isinstance(document.json.get("eval"), dict):
        return _json_rows(document)
    return None


def _json_rows(document: Document) -> Iterator[Row]:
    log = checked(document.json, Log)

    def samples() -> Iterator[object]:
        for number, sample in enumerate(log.samples or (), 1):
            document.spot = f"entry {number} of `samples`"
            yield sample

    yield from _rows(document, log.eval, samples())


def _archive_rows(document: Document) -> Iterator[Row]:
    with open_zip(document.path) as archive:

        def member(name: str) -> object:
            document.spot = name
            return parse_json(read_member(archive, name).decode())

        names = dict.fromkeys(archive.namelist())
        header = "header.json" if "header.json" in names else "_journal/start.json"  # a run that was cut short
        if header not in names:
            raise UserError("this is not a log of Inspect, which holds a header.json")
        log = checked(member(header), Log)
        document.spot = ""
        yield from _rows(document, log.eval, (member(name) for name in names if name.startswith("samples/")))


def _rows(document: Document, run: Run, samples: Iterable[object]) -> Iterator[Row]:
    names = Names()
    task = run.task.rpartition("/")[2]
    keys: dict[str, str] = {}  # by the sample's id, which comes once for each epoch
    for value in samples:
        sample = checked(without_empty(value, *OPTIONAL), Sample)
        name = str(sample.id)
        document.spot = f"sample {name}"
        if _has_media(sample):
            yield Remark("left out, samples with pictures, sound or files", name)
            continue
        scorer, verdict = _first_score(sample, run)
        scorer = scorer.removeprefix("inspect_ai/")
        item = _question(sample, scorer)
        if name not in keys:
            yield names.give(item, task=task, **tags_of(sample.metadata or {}))
        item.key = keys.setdefault(name, item.key)
        if verdict is None:
            yield Remark("samples that the harness did not score", name)
        yield _answer(sample, item, scorer, verdict, run.model)
    if not keys:
        raise UserError(
            "this log holds no samples of plain text. If it has none at all, run Inspect without --no-log-samples"
        )


def _has_media(sample: Sample) -> bool:
    if isinstance(sample.input, str):
        return False
    for turn in sample.input:
        if turn.role == "user" and isinstance(turn.content, list) and any(part.type != "text" for part in turn.content):
            return True
    return False


def _first_score(sample: Sample, run: Run) -> tuple[str, float | None]:
    """The scorer's name and its verdict."""
    if sample.scores:
        scorer, score = next(iter(sample.scores.items()))
        return scorer, _verdict(score.value) if score else None
    return run.scorers[0].name if run.scorers else "", None


def _verdict(value: object) -> float | None:
    if isinstance(value, dict):
        value = next(iter(value.values()), None)
    text = as_text(value)
    try:
        number = float(text)
    except ValueError:
        return VERDICTS.get(text.casefold())
    return number if 0 <= number <= 1 else None


def _answer(sample: Sample, item: ItemRow, scorer: str, verdict: float | None, model: str) -> AnswerRow:
    choice = sample.output.choices[0] if sample.output and sample.output.choices else None
    reply = _text(choice.message.content, sample) if choice else ""
    row = logged_answer(item, reply, scorer, verdict, model)
    row.respondent = str(sample.epoch) if sample.epoch > 1 else ""
    if verdict is None and (sample.error or not choice):
        row.status = Status.FAILED
    elif choice and not verdict:
        row.status = STOPS.get(choice.stop_reason or "", "")
    return row


def _question(sample: Sample, scorer: str) -> ItemRow:
    if isinstance(sample.input, str):
        turns = [_text(sample.input, sample)]
    else:
        turns = [_text(turn.content, sample) for turn in sample.input if turn.role != "system"]
    if not turns:
        raise UserError("`input` holds no question")
    text = turns[-1]
    context = "\n\n".join(turns[:-1])
    listed = sample.target if isinstance(sample.target, list) else [sample.target]
    targets = [as_text(target) for target in listed]
    choices = sample.choices or []
    right = _right_options(targets, choices)
    if right:
        return question(text, "several" if len(right) > 1 else "choice", right, choices, context=context)
    return written_question(text, targets, scorer, context)


def _right_options(targets: list[str], choices: list[str]) -> list[str]:
    """Several are written as a list, as "B,D" or as "BD"."""
    letters = re.findall(r"[^\s,]", "".join(targets))
    if all(INDEX.get(letter, len(choices)) < len(choices) for letter in letters):
        return [choices[INDEX[letter]] for letter in letters]
    return [target for target in targets if target in choices]


def _text(content: str | list[Part], sample: Sample) -> str:
    if isinstance(content, str):
        return _attached(content, sample)
    texts = []
    for part in content:
        if part.type != "text":
            continue
        if part.text is None:
            raise UserError("a part of a message's `content` has the type text, but no `text`")
        texts.append(_attached(part.text, sample))
    return "\n".join(texts)


def _attached(text: str, sample: Sample) -> str:
    """Inspect stores a long text once, and refers to it."""
    if sample.attachments and text.startswith("attachment://"):
        return sample.attachments.get(text.removeprefix("attachment://")) or text
    return text
