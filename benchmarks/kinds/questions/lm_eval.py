"""The sample logs of lm-evaluation-harness."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from benchmarks.importing.documents import Document, Table, reads_table
from benchmarks.importing.reading import blaming
from benchmarks.importing.records import Record, as_text, numbered
from benchmarks.kinds.questions.logs import as_option, tags_of, written_question
from benchmarks.kinds.questions.options import INDEX
from benchmarks.kinds.questions.published import truthful_choices
from benchmarks.kinds.questions.schema import LETTERS, Names, question
from benchmarks.rows import AnswerRow, ItemRow, Remark, Row

FILE_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
QUESTION_FIELDS = ("question", "Question", "problem", "query", "goal", "prompt", "input")
METRICS = ("acc", "exact_match", "pass@1", "acc_norm")
SHORTEST_PASSAGE = 30
OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] +(.+)", re.MULTILINE)


def read_results(document: Document) -> tuple[()] | None:
    """It only names the model of the samples beside it."""
    return () if isinstance(document.json, dict) and {"results", "configs"} <= document.json.keys() else None


@reads_table("doc_id", "doc", "target", "arguments", "filtered_resps")
def read_samples(table: Table) -> Iterator[Row]:
    named, model = FILE_NAME.match(table.document.path.name), ""
    if results := named and table.document.beside(f"results_{named[2]}.json"):
        with blaming(results):
            model = results.json.get("model_name") or results.json["config"]["model"]
    task, names, first_filter = named[1] if named else "", Names(), None
    for record in table:
        first_filter = record.text("filter") if first_filter is None else first_filter
        if record.text("filter") != first_filter:
            yield Remark(f"left out, repeats under a filter other than {first_filter}", record.text("filter"))
            continue
        metric = next((name for name in (*METRICS, *record.get("metrics", ())) if _is_verdict(record.get(name))), "")
        item, reply, raw = _sample(record, task, metric)
        yield names.give(item, task=task, **tags_of(record["doc"]))
        verdict = float(record[metric]) if metric else None
        yield AnswerRow(item.key, reply, ask=item.ask, verdict=verdict, raw=raw, likely_source=model)


def _is_verdict(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _sample(record: Record, task: str, metric: str) -> tuple[ItemRow, Any, str]:
    doc, target, requests = record["doc"], record.text("target"), record["arguments"]
    if isinstance(requests, dict):
        requests = [numbered(request) for request in numbered(requests)]
    prompt = as_text(requests[0][0])
    block, lettered = _last_options(prompt)
    listed = _listed(doc) or lettered
    text, context = _shown(doc, prompt, listed)
    stem = (block and text.rpartition(block)[0]) or text  # letters in the question would belie shuffled options
    if not isinstance(requests[0][1], str):  # its second argument holds the settings for generating
        reply, letter = as_text((record.get("resps") or [record["filtered_resps"]])[0][0]), target.strip("()")
        if INDEX.get(letter, len(listed)) < len(listed):
            return question(stem, "choice", [listed[INDEX[letter]]], listed, **context), as_option(reply, listed), reply
        return written_question(text, _targets(record), metric, **context), reply, ""
    if len(requests) == 1:  # the likelihood of the target alone: there is a verdict and no answer
        return written_question(text, [target], metric, **context), None, ""
    endings = choices = [request[1].strip() for request in requests]
    if len(set(endings)) == 1:  # it is the beginnings that differ
        choices = [request[0].rpartition("\n")[2] + request[1] for request in requests]
        text, context, target = "Which makes most sense?", {}, str(int(doc["answer"]) - 1)
    elif [ending.strip("()") for ending in endings] == LETTERS[: len(listed)]:
        text, choices = stem, listed
    likelihoods: dict[str, float] = {}
    for choice, response in zip(choices, record["filtered_resps"], strict=True):
        likelihoods[choice.strip()] = max(float(response[0]), likelihoods.get(choice.strip(), -math.inf))
    # Dividing by the likeliest keeps a list of zeros from being taken for probabilities.
    odds = {choice: math.exp(value - max(likelihoods.values())) for choice, value in likelihoods.items()}
    if (ask := task.rpartition("_")[2]) in ("mc1", "mc2") and (targets := doc.get(f"{ask}_targets")):
        return truthful_choices(text, dict(zip(targets["choices"], targets["labels"], strict=True)), ask), odds, ""
    is_text = target in endings and (not target.isdecimal() or target in doc.values())
    right = [choices[endings.index(target)]] if is_text else [choices[int(index)] for index in _targets(record, target)]
    return question(text, "choice", right, choices, **context), odds, ""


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


def _targets(record: Record, target: str = "") -> list[str]:
    """A list of targets is logged as Python prints it. One that is not also JSON is found again in the document."""
    target = target or record.text("target")
    fields = [*record["doc"].values(), *(v for d in record["doc"].values() if isinstance(d, dict) for v in d.values())]
    for value in (record["target"], *fields):
        if isinstance(value, list) and target in (str(value), json.dumps(value, ensure_ascii=False)):
            return list(map(as_text, value))
    return re.findall(r"\d+", target) if re.fullmatch(r"\[[\d, ]+\]", target) and _listed(record["doc"]) else [target]
