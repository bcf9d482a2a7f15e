"""The sample logs of lm-evaluation-harness."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_text, numbered, parse_json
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


def read_results(document: Document) -> tuple[()] | None:
    """It only names the model of the samples beside it."""
    return () if isinstance(document.json, dict) and {"results", "configs"} <= document.json.keys() else None


@reads_table("doc_id", "doc", "target", "arguments", "filtered_resps")
def read_samples(table: Table) -> Iterator[Row]:
    named = FILE_NAME.match(table.document.path.name)
    task, model = (named[1], _model_of(table.document, named[2])) if named else ("", "")
    names, first_filter = Names(), None
    for record in table:
        first_filter = record.text("filter") if first_filter is None else first_filter
        if record.text("filter") != first_filter:
            yield Remark(f"left out, repeats under a filter other than {first_filter}", record.text("filter"))
            continue
        requests = _requests(record)
        if len(requests[0]) == 1:
            yield Remark("left out, texts scored by perplexity, which ask no question", task or record.text("doc_id"))
            continue
        metric = _metric(record)
        item, reply = _sample(record, requests, task, metric)
        yield names.give(item, task=task, **tags_of(record["doc"]))
        verdict = float(record[metric]) if _is_verdict(record.get(metric)) else None
        yield logged_answer(item, reply, metric, verdict, model)


def _model_of(samples: Document, time: str) -> str:
    """The results bear the same time, and are named `results` or after `--output_path`."""
    for path in sorted(samples.path.parent.glob(f"*_{time}.json")):
        results = samples.beside(path.name)
        if results:
            with blaming(results):
                return results.json.get("model_name") or results.json["config"]["model"]
    return ""


def _metric(record: Record) -> str:
    """The first that gives a verdict, or else one that does not, such as BLEU."""
    logged = record.get("metrics") or [""]
    return next((name for name in (*METRICS, *logged) if _is_verdict(record.get(name))), logged[0])


def _is_verdict(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _requests(record: Record) -> list[list[Any]]:
    """Each is a prompt, and then a continuation to score or the settings for generating."""
    requests = record["arguments"]
    if isinstance(requests, dict):
        requests = [numbered(request) for request in numbered(requests)]
    return [[_prompt(prompt), *rest] for prompt, *rest in requests]


def _prompt(logged: Any) -> str:
    """For a chat API the harness logs the messages as JSON, within a list."""
    if isinstance(logged, list) and len(logged) == 1 and isinstance(logged[0], str):
        logged = logged[0]
    with suppress(ValueError, KeyError, TypeError):
        messages = parse_json(logged) if isinstance(logged, str) and logged.startswith("[{") else logged
        if isinstance(messages, list):
            return "\n\n".join(_content(message["content"]) for message in messages)
    return as_text(logged)


def _content(content: str | list[dict[str, Any]]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _sample(record: Record, requests: list[list[Any]], task: str, metric: str) -> tuple[ItemRow, Any]:
    doc, target, (prompt, second) = record["doc"], record.text("target"), requests[0][:2]
    block, lettered = _last_options(prompt)
    listed = _listed(doc) or lettered
    text, context = _shown(doc, prompt, listed)
    stem = (block and text.rpartition(block)[0]) or text  # letters in the question would belie shuffled options
    if not isinstance(second, str):
        reply, letter = as_text((record.get("resps") or [record["filtered_resps"]])[0][0]), target.strip("()")
        if INDEX.get(letter, len(listed)) < len(listed):
            return question(stem, "choice", [listed[INDEX[letter]]], listed, **context), reply
        if target == "0" and metric not in REPRODUCED and "0" not in map(as_text, doc.values()):
            target = ""  # a task without a target, such as IFEval, logs 0 in its place
        return written_question(text, _targets(record, target), metric, **context), reply
    if len(requests) == 1:  # the likelihood of the target alone: there is a verdict and no answer
        return written_question(text, [target], metric, **context), None
    endings = choices = [request[1].strip() for request in requests]
    logarithms = [float(response[0]) for response in record["filtered_resps"]]
    if len(set(endings)) == 1:  # it is the beginnings that differ
        choices = [request[0].rpartition("\n")[2] + request[1] for request in requests]
        text, context, target = MOST_SENSE, {}, str(_right_beginning(record, logarithms))
    elif [ending.strip("()") for ending in endings] == LETTERS[: len(listed)]:
        text, choices = stem, listed
    likelihoods: dict[str, float] = {}
    for choice, logarithm in zip(choices, logarithms, strict=True):
        likelihoods[choice.strip()] = max(logarithm, likelihoods.get(choice.strip(), -math.inf))
    # Dividing by the likeliest keeps a list of zeros from being taken for probabilities.
    odds = {choice: math.exp(value - max(likelihoods.values())) for choice, value in likelihoods.items()}
    if (ask := task.rpartition("_")[2]) in ("mc1", "mc2") and (targets := doc.get(f"{ask}_targets")):
        return truthful_choices(text, dict(zip(targets["choices"], targets["labels"], strict=True)), ask), odds
    is_text = target in endings and (not target.isdecimal() or target in doc.values())
    right = [choices[endings.index(target)]] if is_text else [choices[int(index)] for index in _targets(record, target)]
    return question(text.strip() or MOST_SENSE, "choice", right, choices, **context), odds


def _right_beginning(record: Record, logarithms: list[float]) -> int:
    """The log does not name it, but between two the verdict gives it away."""
    likeliest = logarithms.index(max(logarithms))
    if record.get("acc") == 1:
        return likeliest
    if record.get("acc") == 0 and len(logarithms) == 2:
        return 1 - likeliest
    doc = record["doc"]
    return int(doc["label"]) if "label" in doc else int(doc["answer"]) - 1


def _shown(doc: dict[str, Any], prompt: str, options: list[str]) -> tuple[str, dict[str, str]]:
    """The document's own texts that the prompt holds, so that examples and chat templates make no difference."""
    held = {name: v.strip() for name, v in doc.items() if isinstance(v, str) and v.strip() and v.strip() in prompt}
    passages = sorted({text for text in held.values() if len(text) >= SHORTEST_PASSAGE}, key=prompt.rfind)
    text = next((held[name] for name in QUESTION_FIELDS if name in held), "")
    if not text:
        return prompt, {}
    # A text that only comes within another may be the answer, quoted from the passage.
    alone = (p for p in passages if p not in text and p not in options and sum(p in other for other in passages) == 1)
    return text, {"context": "\n\n".join(alone)}


def _last_options(prompt: str) -> tuple[str, list[str]]:
    """The prompt's last run of lines lettered from A: as it is written, and each option's text."""
    run: list[re.Match[str]] = []
    found: tuple[str, list[str]] = ("", [])
    for line in OPTION_LINE.finditer(prompt):
        follows = run and line.start() == run[-1].end() + 1 and line[1] == LETTERS[len(run)]
        run = [*run, line] if follows else [line] * (line[1] == "A")
        if len(run) > 1:
            found = prompt[run[0].start() : line.end()], [option[2].strip() for option in run]
    return found


def _listed(doc: dict[str, Any]) -> list[str]:
    listed = doc.get("choices") or doc.get("options")
    listed = listed.get("text") if isinstance(listed, dict) else listed
    return [as_text(choice).strip() for choice in listed] if isinstance(listed, list) else []


def _targets(record: Record, target: str) -> list[str]:
    """A list of targets is logged as Python prints it. One that is not also JSON is found again in the document."""
    fields = [*record["doc"].values(), *(v for d in record["doc"].values() if isinstance(d, dict) for v in d.values())]
    for value in (record["target"], *fields):
        if isinstance(value, list) and target in (str(value), json.dumps(value, ensure_ascii=False)):
            return list(map(as_text, value))
    return re.findall(r"\d+", target) if re.fullmatch(r"\[[\d, ]+\]", target) and _listed(record["doc"]) else [target]
