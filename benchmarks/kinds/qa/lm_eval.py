"""The sample logs of lm-evaluation-harness."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from benchmarks.errors import UserError, quoted
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_text, numbered, parse_json
from benchmarks.files.shapes import checked
from benchmarks.kinds.qa.logs import REPRODUCED, logged_answer, tags_of, written_question
from benchmarks.kinds.qa.published import truthful_choices
from benchmarks.kinds.qa.schema import Names, question
from benchmarks.questions.grading.choices import INDEX, LETTERS
from benchmarks.store.rows import ItemRow, Remark, Row

FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
QUESTION_FIELDS = ("question", "Question", "problem", "query", "goal", "prompt", "input")
METRICS = ("acc", "exact_match", "pass@1", "acc_norm", "prompt_level_strict_acc")
MOST_SENSE = "Which makes most sense?"
SHORTEST_PASSAGE = 30
OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] +(.+)", re.MULTILINE)

Filled = Annotated[list[object], Meta(min_length=1)]
Resps = Annotated[list[Filled | str], Meta(min_length=1)]  # for each request, its replies


class Config(Struct):
    model: str


class Part(Struct):
    text: str = ""


class Message(Struct):
    content: str | list[Part]


class Request(NamedTuple):
    prompt: str
    rest: list[object]  # a continuation to score, or the settings for generating; for perplexity, nothing


class Sample(NamedTuple):
    record: Record
    doc: Record  # the task's own fields, which may be anything
    requests: list[Request]
    metric: str


class Shown(NamedTuple):
    """The question, as far as the prompt and the document tell it."""

    text: str
    stem: str  # the text without its lettered options
    context: str
    options: list[str]


def read_results(document: Document) -> tuple[()] | None:
    """It only names the model of the samples beside it."""
    return () if isinstance(document.json, dict) and {"results", "configs"} <= document.json.keys() else None


@reads_table("doc_id", "doc", "target", "arguments", "filtered_resps")
def read_samples(table: Table) -> Iterator[Row]:
    task = model = ""
    file_name = FILE_NAME.match(table.document.path.name)
    if file_name:
        task = file_name[1]
        model = _model_of(table.document, file_name[2])
    names = Names()
    first_filter = None
    for record in table:
        if first_filter is None:
            first_filter = record.text("filter")
        if record.text("filter") != first_filter:
            yield Remark(f"left out, repeats under a filter other than {first_filter}", record.text("filter"))
            continue
        requests = _requests(record)
        if not requests[0].rest:
            yield Remark("left out, texts scored by perplexity, which ask no question", task or record.text("doc_id"))
            continue
        if "target" not in record:
            raise UserError("`target` is missing")
        metric = _metric(record)
        sample = Sample(record, Record(record.nested("doc", dict[str, object])), requests, metric)
        item, reply = _question_and_reply(sample, task)
        yield names.give(item, task=task, **tags_of(sample.doc))
        verdict = float(record[metric]) if _is_verdict(record.get(metric)) else None
        yield logged_answer(item, reply, metric, verdict, model)


def _model_of(samples: Document, time: str) -> str:
    """The results bear the same time, and are named `results` or after `--output_path`."""
    for path in sorted(samples.path.parent.glob(f"*_{time}.json")):
        results = samples.beside(path.name)
        if not results:
            continue
        with blaming(results):
            fields = Record(checked(results.json, dict[str, object]))
            if fields.get("model_name"):
                return checked(fields["model_name"], str, "`model_name`")
            return fields.nested("config", Config).model
    return ""


def _metric(record: Record) -> str:
    """The first that gives a verdict, or else one that does not, such as BLEU."""
    logged = record.texts("metrics") or [""]
    for name in (*METRICS, *logged):
        if _is_verdict(record.get(name)):
            return name
    return logged[0]


def _is_verdict(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _requests(record: Record) -> list[Request]:
    """Older versions log lists, and newer ones objects with numbered keys."""
    if isinstance(record.get("arguments"), dict):
        by_name = record.nested("arguments", dict[str, dict[str, object]])
        logged = [numbered(arguments) for arguments in numbered(by_name)]
    else:
        logged = record.nested("arguments", list[list[object]])
    if not logged or not all(logged):
        raise UserError("`arguments` lacks a prompt")
    return [Request(_prompt(arguments[0]), arguments[1:]) for arguments in logged]


def _prompt(logged: object) -> str:
    """For a chat API the harness logs the messages as JSON, within a list."""
    if isinstance(logged, list) and len(logged) == 1 and isinstance(logged[0], str):
        logged = logged[0]
    messages = logged
    if isinstance(logged, str) and logged.startswith("[{"):
        with suppress(json.JSONDecodeError, UserError):  # a prompt of plain text may begin so too
            messages = parse_json(logged)
    if isinstance(messages, list):
        with suppress(msgspec.ValidationError):
            return "\n\n".join(map(_content, msgspec.convert(messages, list[Message])))
    return as_text(logged)


def _content(message: Message) -> str:
    if isinstance(message.content, str):
        return message.content
    return "\n".join(part.text for part in message.content)


def _question_and_reply(sample: Sample, task: str) -> tuple[ItemRow, Any]:
    first = sample.requests[0]
    shown = _shown(sample.doc, first.prompt)
    if not isinstance(first.rest[0], str):
        return _generating_question(sample, shown), _generated_reply(sample.record)
    if len(sample.requests) == 1:  # the likelihood of the target alone: there is a verdict and no answer
        return written_question(shown.text, [sample.record.text("target")], sample.metric, shown.context), None
    return _choice_by_likelihood(sample, shown, task)


def _generating_question(sample: Sample, shown: Shown) -> ItemRow:
    target = sample.record.text("target")
    index = INDEX.get(target.strip("()"), len(shown.options))
    if index < len(shown.options):
        return question(shown.stem, "choice", [shown.options[index]], shown.options, context=shown.context)
    if target == "0" and sample.metric not in REPRODUCED and "0" not in map(as_text, sample.doc.values()):
        target = ""  # a task without a target, such as IFEval, logs 0 in its place
    return written_question(shown.text, _targets(sample, target), sample.metric, shown.context)


def _generated_reply(record: Record) -> str:
    """The first, as it was before any filter."""
    if not record.get("resps"):
        return as_text(record.nested("filtered_resps", Filled)[0])
    replies = record.nested("resps", Resps)[0]
    return replies if isinstance(replies, str) else as_text(replies[0])


def _choice_by_likelihood(sample: Sample, shown: Shown, task: str) -> tuple[ItemRow, dict[str, float]]:
    continuations = _continuations(sample.requests)
    logarithms = _logarithms(sample)
    endings = [continuation.strip() for continuation in continuations]
    choices = endings
    text = shown.text
    context = shown.context
    target = sample.record.text("target")
    if len(set(endings)) == 1:  # it is the beginnings that differ
        beginnings = [request.prompt.rpartition("\n")[2] for request in sample.requests]
        choices = [beginning + rest for beginning, rest in zip(beginnings, continuations, strict=True)]
        text = MOST_SENSE
        context = ""
        target = str(_right_beginning(sample, logarithms))
    elif len(endings) == len(shown.options) and [ending.strip("()") for ending in endings] == LETTERS[: len(endings)]:
        text = shown.stem
        choices = shown.options
    odds = _odds(choices, logarithms)

    ask = task.rpartition("_")[2]
    if ask in ("mc1", "mc2") and sample.doc.get(f"{ask}_targets"):
        return truthful_choices(text, sample.doc, ask), odds
    is_text = target in endings and (not target.isdecimal() or target in sample.doc.values())
    if is_text:
        right = [choices[endings.index(target)]]
    else:
        right = [_option_at(index, choices) for index in _targets(sample, target)]
    return question(text.strip() or MOST_SENSE, "choice", right, choices, context=context), odds


def _continuations(requests: list[Request]) -> list[str]:
    continuations = []
    for number, request in enumerate(requests, 1):
        if not request.rest or not isinstance(request.rest[0], str):
            raise UserError(f"entry {number} of `arguments` has no text to score after its prompt")
        continuations.append(request.rest[0])
    return continuations


def _logarithms(sample: Sample) -> list[float]:
    logarithms = []
    for response in sample.record.nested("filtered_resps", list[Filled]):
        try:
            logarithms.append(float(str(response[0])))
        except ValueError:
            raise UserError(f"`filtered_resps` holds {quoted(response[0])} in place of a log-likelihood") from None
    if len(logarithms) != len(sample.requests):
        raise UserError("`filtered_resps` needs one entry for each entry of `arguments`")
    return logarithms


def _odds(choices: list[str], logarithms: list[float]) -> dict[str, float]:
    best: dict[str, float] = {}  # an option may come twice
    for choice, logarithm in zip(choices, logarithms, strict=True):
        best[choice.strip()] = max(logarithm, best.get(choice.strip(), -math.inf))
    # Dividing by the likeliest keeps a list of zeros from being taken for probabilities.
    likeliest = max(best.values())
    return {choice: math.exp(logarithm - likeliest) for choice, logarithm in best.items()}


def _option_at(index: str, choices: list[str]) -> str:
    try:
        return choices[int(index)]
    except (ValueError, IndexError):
        raise UserError(f"the target {quoted(index)} is neither the text nor the index of an option") from None


def _right_beginning(sample: Sample, logarithms: list[float]) -> int:
    """The log does not name it, but between two the verdict gives it away."""
    likeliest = logarithms.index(max(logarithms))
    if sample.record.get("acc") == 1:
        return likeliest
    if sample.record.get("acc") == 0 and len(logarithms) == 2:
        return 1 - likeliest
    if sample.doc.optional("label"):
        return sample.doc.integer("label", 0, -1)
    if sample.doc.optional("answer"):
        return sample.doc.integer("answer", 0) - 1
    raise UserError("`doc` has no `label` or `answer` that tells the right option")


def _shown(doc: Record, prompt: str) -> Shown:
    block, lettered = _last_options(prompt)
    options = _listed(doc) or lettered
    text, context = _text_and_context(doc, prompt, options)
    before_options = text.rpartition(block)[0] if block else ""  # letters in the question would belie shuffled options
    return Shown(text, before_options or text, context, options)


def _text_and_context(doc: Record, prompt: str, options: list[str]) -> tuple[str, str]:
    """The document's own texts that the prompt holds, so that examples and chat templates make no difference."""
    texts = {name: value.strip() for name, value in doc.items() if isinstance(value, str)}
    held = {name: text for name, text in texts.items() if text and text in prompt}
    asked = next((held[name] for name in QUESTION_FIELDS if name in held), "")
    if not asked:
        return prompt, ""
    passages = sorted({text for text in held.values() if len(text) >= SHORTEST_PASSAGE}, key=prompt.rfind)
    context = []
    for passage in passages:
        # A text that only comes within another may be the answer, quoted from the passage.
        is_within_another = any(passage in other for other in passages if other != passage)
        if not is_within_another and passage not in asked and passage not in options:
            context.append(passage)
    return asked, "\n\n".join(context)


def _last_options(prompt: str) -> tuple[str, list[str]]:
    """The prompt's last run of lines lettered from A: as it is written, and each option's text."""
    run: list[re.Match[str]] = []
    last_run: list[re.Match[str]] = []
    for line in OPTION_LINE.finditer(prompt):
        if run and line.start() == run[-1].end() + 1 and INDEX.get(line[1]) == len(run):
            run.append(line)
            last_run = run
        elif line[1] == "A":
            run = [line]
        else:
            run = []
    if not last_run:
        return "", []
    return prompt[last_run[0].start() : last_run[-1].end()], [line[2].strip() for line in last_run]


def _listed(doc: Record) -> list[str]:
    listed = doc.get("choices") or doc.get("options")
    if isinstance(listed, dict):
        listed = listed.get("text")
    if not isinstance(listed, list):
        return []
    return [as_text(choice).strip() for choice in listed]


def _targets(sample: Sample, target: str) -> list[str]:
    """A list of targets is logged as Python prints it. One that is not also JSON is found again in the document."""
    candidates = [sample.record["target"], *sample.doc.values()]
    for field in sample.doc.values():
        if isinstance(field, dict):
            candidates += field.values()
    for value in candidates:
        if isinstance(value, list) and target in (str(value), json.dumps(value, ensure_ascii=False)):
            return list(map(as_text, value))
    if re.fullmatch(r"\[[\d, ]+\]", target) and _listed(sample.doc):
        return re.findall(r"\d+", target)
    return [target]
