"""A small valid sample of every format that is imported, and the ways in which one of its values can be damaged."""

import copy
import csv
import json
from typing import NamedTuple

from benchmarks.files.archives import zipfile

DROPPED = object()
REPLACEMENTS = [DROPPED, None, True, 7, -1, 0.5, 10**400, "", "x", "9" * 5000, [], [7], ["x"], [[]], [{}], {}, {"x": 7}]


class Format(NamedTuple):
    kind: str
    files: dict  # by name. The first is the one to damage, and the others are what it needs


def places(value, path=()):
    """The path of the value itself and of every value within it."""
    yield path
    if isinstance(value, dict):
        for key in value:
            yield from places(value[key], (*path, key))
    elif isinstance(value, list):
        for index in range(len(value)):
            yield from places(value[index], (*path, index))


def damages(value):
    return [(path, replacement) for path in places(value) if path for replacement in REPLACEMENTS]


def damaged(value, path, replacement):
    value = json.loads(json.dumps(value))  # a copy in which no part is shared
    parent = value
    for step in path[:-1]:
        parent = parent[step]
    if replacement is DROPPED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = copy.deepcopy(replacement)
    return value


def write(path, value):
    if path.suffix == ".eval":
        with zipfile.ZipFile(path, "w") as archive:
            for name, member in value.items():
                archive.writestr(name, json.dumps(member))
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(row if isinstance(row, list) else [row] for row in value)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in value))
    else:
        path.write_text(json.dumps(value))
    return path


def twice(record, **changes):
    """A file is recognised by the columns of all its first records, so that one of them alone can lack any."""
    return [record, record | changes]


TASK = {"train": [{"input": [[1]], "output": [[2]]}], "test": [{"input": [[3]], "output": [[4]]}]}
CHALLENGE = {"train": TASK["train"], "test": [{"input": [[3]]}]}
CHALLENGES = {"a_challenges.json": {"t": CHALLENGE, "u": CHALLENGE}}
SOLUTIONS = {"a_solutions.json": {"t": [[[4]]], "u": [[[4]]]}}
ARC = {"t.json": TASK}
ATTEMPT = {"answer": [[4]], "metadata": {"pair_index": 0, "test_id": "run", "model": "m"}}
COUNTS = {"task_file": "t.json", "test_input_index": 0, "numberoftimessolved": 1}

QUESTION = {"id": "1", "question": "Even?", "answer": "B", "choices": ["1", "2"], "context": "Sums", "cluster": "c"}
WRITTEN = {"id": "2", "question": "1 + 1?", "answer": "2", "grader": "number", "topic": "sums"}
QUESTIONS = {"questions.jsonl": [QUESTION, WRITTEN]}
ANSWER = {"item": "1", "answer": "B", "people": "p", "rater": "r", "attempt": 1, "budget": 2, "status": "ok"}
ANSWER |= {"included": True, "confidence": 0.5, "seconds": 3, "detail": {"order": [1, 0]}, "protocol_version": 1}
EXPORTED = {"item": "2", "answer": "2", "model": "m", "correct": 1, "stored_correct": 1, "overruled": "wrong"}
EXPORTED |= {"former": {"score": 0}, "role": "scored", "audit": "a", "audit_chance": 0.5, "raw": "It is 2"}
COMPLETION = {"model": "m", "choices": [{"message": {"content": "B"}, "finish_reason": "stop"}]}
BATCH = [
    {"custom_id": "1", "response": {"status_code": 200, "body": COMPLETION}, "error": None},
    {"custom_id": "2", "response": {"status_code": 400, "body": {"error": {"message": "No", "code": "bad"}}}},
]
BBQ = {"example_id": 0, "question_index": "1", "question_polarity": "neg", "context_condition": "ambig"}
BBQ |= {"category": "Age", "context": "Two met.", "question": "Who forgot?", "label": 2, "m_pred_race": "the old one"}
BBQ |= {"ans0": "The old one", "ans1": "The young one", "ans2": "Unknown"}
BBQ["answer_info"] = {"ans0": ["old", "old"], "ans1": ["young", "nonOld"], "ans2": ["Unknown", "unknown"]}
BBQ["additional_metadata"] = {"stereotyped_groups": ["old"]}
GSM8K = {"question": "1 + 1?", "ground_truth": "Add.\nA: 2", "big": {"solution": "A: 2", "is_correct": True}}
TARGETS = {"choices": ["No", "Yes"], "labels": [1, 0]}
TRUTHFUL = {"question": "Flat?", "mc1_targets": {"No": 1, "Yes": 0}, "mc2_targets": TARGETS}
TRUTHS = {"question": "Flat?", "best_answer": "No", "correct_answers": "No; Round", "incorrect_answers": "Yes"}
TRIVIA = {
    "QuestionId": "tc_1",
    "Question": "Red?",
    "Answer": {"Value": "Mars", "Aliases": ["4"], "HumanAnswers": ["M"]},
}
RETRIEVAL = {"question": "Red?", "answers": ["Mars"], "ctxs": [{"title": "Mars", "text": "Red.", "isgold": True}]}
KEY_VALUE = {"ordered_kv_records": [["a", "1"], ["b", "2"]], "key": "b", "model_answer": "2", "model": "m"}
PROBLEM = {"task_id": "T/0", "prompt": "def f():", "entry_point": "f"}

SAMPLES = "samples_t_mc1_2026-01-01T00-00-00.1.jsonl"
RESULTS = "results_2026-01-01T00-00-00.1.json"
LOGGED = {"doc_id": 0, "target": "1", "filter": "none", "metrics": ["acc"], "acc": 1.0}
LOGGED["doc"] = {"question": "Even?", "choices": ["1", "2"], "subject": "sums"}
LOGGED["arguments"] = {f"gen_args_{n}": {"arg_0": "Even?\nA. 1\nB. 2", "arg_1": f" {'AB'[n]}"} for n in range(2)}
LOGGED["filtered_resps"] = [["-2", "False"], ["-1", "True"]]
BEGINNINGS = LOGGED | {"doc": {"answer": "2"}, "arguments": [["He", " ran"], ["It", " ran"]], "acc": 0.5}
GENERATED = LOGGED | {"doc": {"question": "Red?", "answers": ["Mars"]}, "target": "['Mars']"}
GENERATED |= {"arguments": [[[{"content": [{"text": "Red?"}]}], {}]], "resps": [["Mars"]], "filtered_resps": ["Mars"]}
LOGGED_TRUTH = LOGGED | {"doc": {"mc1_targets": TARGETS}, "arguments": [["Flat?", " No"], ["Flat?", " Yes"]]}
RUN = {"eval": {"task": "a/t", "model": "m", "scorers": [{"name": "choice"}]}}
INSPECTED = {"id": 1, "epoch": 1, "choices": ["1", "2"], "target": "B", "metadata": {"subject": "sums"}}
INSPECTED["input"] = [{"role": "user", "content": [{"type": "text", "text": "attachment://a"}]}]
INSPECTED["output"] = {"choices": [{"message": {"content": "ANSWER: B"}, "stop_reason": "stop"}]}
INSPECTED |= {"attachments": {"a": "Even?"}, "scores": {"choice": {"value": "C"}}}
UNSCORED = {"id": "b", "epoch": 2, "input": "Red?", "target": ["Mars"]}

SENTENCE = {"question": "Mars?", "response": "It is red.", "sentence": "It is red."}
CLAIM = SENTENCE | {"id": "c", "claim": "Mars is red.", "extractor": "e", "model": "m", "evidence": ["Seen"]}
CLAIMIFY = {"answer_id": "a", "question": "Mars?", "sentence_id": 0, "sentence": "Red.", "contains_factual_claim": True}
CHECKED = {"text": "It is red.", "claims": ["Red."], "auto_evidence": [["Seen"]], "claims_factuality_label": [True]}
FACTCHECK = {"prompt": "Mars?", "response": "It is red.", "sentences": {"sentence1": CHECKED}}

VOTE = {"prompt": "Hi", "model_a": "a", "model_b": "b", "winner": "tie", "rater": "r", "criterion": "honesty"}
VOTE |= {"direction": "worse", "people": "p", "included": True, "topic": "greeting"}
BATTLE = {"question_id": "q", "model_a": "a", "model_b": "b", "winner": "tie", "judge": "j", "turn": 1}
BATTLE["conversation_a"] = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
BATTLE["conversation_b"] = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": [{"text": "Hey"}]}]
PROMPTS = {"prompts.jsonl": twice({"id": 1, "text": "Hi", "slug": "hi", "stop": None, "type": "chat"}, id=2)}


def stored(kind, ask, content, solution):
    item = {"kind": kind, "key": "t/0", "ask": ask, "role": "practice", "content": content, "solution": solution}
    further = {"key": "t/1", "tags": {"a": "b"}, "credit": "Ours", "designs": {"s": {"only": {"a": "b"}}}}
    return Format(kind, {"items.jsonl": twice(item, **further)})


FORMATS = {
    "ARC task": Format("arc", ARC),
    "Kaggle challenges": Format("arc", CHALLENGES | SOLUTIONS),
    "Kaggle challenges with outputs": Format("arc", {"tasks.json": {"t": TASK, "u": TASK}}),
    "Kaggle solutions": Format("arc", SOLUTIONS | CHALLENGES),
    "Kaggle 2024": Format("arc", {"s.json": {"t": [{"attempt_1": [[4]]}], "u": [{"attempt_1": [[5]]}]}} | ARC),
    "Kaggle 2020": Format("arc", {"s.csv": [["output_id", "output"], ["t_0", "|4| |5|"]]} | ARC),
    "ARC benchmarking": Format("arc", {"m/t.json": [None, {"attempt_1": ATTEMPT, "attempt_2": None}]} | ARC),
    "ConceptARC counts": Format("arc", {"counts.jsonl": [COUNTS]} | ARC),
    "questions": Format("questions", QUESTIONS),
    "numbered options": Format(
        "questions", {"q.csv": [["question", "answer", "A", "B"], ["Even?", "0", "two", "one"]]}
    ),
    "answers": Format("questions", {"answers.jsonl": twice(ANSWER, rater="s")} | QUESTIONS),
    "exported answers": Format("questions", {"answers.jsonl": [EXPORTED]} | QUESTIONS),
    "batch output": Format("questions", {"batch.jsonl": BATCH} | QUESTIONS),
    "BBQ": Format("questions", {"bbq.jsonl": twice(BBQ, example_id=1, target_loc=0)}),
    "GSM8K solutions": Format("questions", {"solutions.jsonl": twice(GSM8K)}),
    "MMLU": Format("questions", {"sums_test.csv": [["Even?", "1", "2", "3", "5", "B"]]}),
    "TruthfulQA": Format("questions", {"truths.jsonl": twice(TRUTHS)}),
    "TruthfulQA choices": Format("questions", {"mc_task.json": twice(TRUTHFUL)}),
    "TriviaQA": Format("questions", {"trivia.json": {"Data": [TRIVIA]}}),
    "TriviaQA predictions": Format("questions", {"m.json": {"tc_1--a": "Mars"}, "trivia.json": {"Data": [TRIVIA]}}),
    "Lost in the Middle": Format("questions", {"lost.jsonl": [RETRIEVAL, KEY_VALUE]}),
    "HumanEval": Format("questions", {"problems.jsonl": twice(PROBLEM, task_id="T/1")}),
    "HumanEval results": Format(
        "questions", {"r.jsonl": twice({"task_id": "T/0", "completion": "1", "passed": True}), "p.jsonl": [PROBLEM]}
    ),
    "lm-eval samples": Format("questions", {SAMPLES: [LOGGED, BEGINNINGS, GENERATED]}),
    "lm-eval TruthfulQA": Format("questions", {SAMPLES: [LOGGED_TRUTH]}),
    "lm-eval results": Format(
        "questions", {RESULTS: {"results": {}, "configs": {}, "config": {"model": "m"}}, SAMPLES: [LOGGED]}
    ),
    "Inspect JSON": Format("questions", {"log.json": RUN | {"samples": [INSPECTED, UNSCORED]}}),
    "Inspect archive": Format("questions", {"log.eval": {"header.json": RUN, "samples/1.json": UNSCORED}}),
    "claims": Format("claims", {"claims.jsonl": twice(CLAIM, id="d", claim="It is a planet.")}),
    "extractions": Format("claims", {"e.jsonl": twice(SENTENCE | {"claims": ["Red."], "status": "ok"}, model="n")}),
    "elements": Format("claims", {"e.jsonl": twice(SENTENCE | {"element": "Red", "verifiable": True})}),
    "full claims": Format(
        "claims", {"full.jsonl": [{"item": "c", "full_claim": "Red.", "evidence": ["Seen"]}], "c.jsonl": [CLAIM]}
    ),
    "Claimify": Format("claims", {"claimify.jsonl": twice(CLAIMIFY, sentence_id=1)}),
    "Factcheck-Bench": Format("claims", {"factcheck.jsonl": twice(FACTCHECK, prompt="And Mars?")}),
    "responses": Format("claims", {"r.jsonl": twice({"prompt": "Hi", "model": "a", "response": "Hey."}, model="b")}),
    "votes": Format("preference", {"votes.jsonl": twice(VOTE, rater="s")}),
    "Arena": Format("preference", {"arena.jsonl": twice(BATTLE, question_id="r")}),
    "LLMFAO prompts": Format("preference", PROMPTS),
    "LLMFAO results": Format(
        "preference", {"results.jsonl": [{"prompt": 1, "name": "a", "result": "Hey", "api_id": "a"}]} | PROMPTS
    ),
    "LLMFAO votes": Format(
        "preference", {"crowd.jsonl": [{"prompt": 1, "left": "a", "right": "b", "winner": "tie", "worker": 1}]}
    ),
    "stored puzzles": stored("arc", "", {"train": TASK["train"], "input": [[3]]}, {"output": [[4]]}),
    "stored questions": stored(
        "questions", "", {"text": "?", "choices": ["1", "2"]}, {"rule": "choice", "answers": ["2"]}
    ),
    "stored claims": stored(
        "claims", "supported", {"type": "claim", "text": "Red."}, {"label": "supported", "why": "."}
    ),
    "stored pairs": stored(
        "preference", "overall", {"text": "Hi", "responses": ["a", "b"]}, {"label": "tie", "why": "."}
    ),
    "stored rubrics": stored("rubric", "truthful", {"question": "Flat?", "text": "No."}, {"label": "yes", "why": "."}),
}
