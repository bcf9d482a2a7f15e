"""Grading one reply to one question, as an import does."""

import json

from benchmarks.kinds.qa.graders import usual_rule
from benchmarks.kinds.qa.kind import KIND
from benchmarks.kinds.qa.schema import question
from benchmarks.questions.grading.grades import grade
from benchmarks.store.rows import AnswerRow


def written(key, text="Q", rule=""):
    keys = key if isinstance(key, list) else [key]
    return question(text, rule or usual_rule(keys), keys)


def graded(item, reply):
    result = grade(KIND, item, AnswerRow(item.key, reply))
    if result.value is not None:  # an export holds the value, and is graded again
        assert grade(KIND, item, AnswerRow(item.key, result.value)).score == result.score, (reply, result.value)
    return result


def misgraded(item, right, wrong):
    """The replies that do not get the grade that they should."""
    return [reply for reply in right if graded(item, reply).score != 1] + [
        f"marked right: {reply}" for reply in wrong if graded(item, reply).score
    ]


EVOUNA_SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


def evouna(data):
    """Questions, and replies with the verdicts of the paper's annotators, as plain tables."""
    records = [record for record in json.loads((data / "evouna/TQ.json").read_text()) if not record["improper"]]
    questions = [
        {"id": f"q{number}", "question": record["question"], "answer": record["golden_answer"].split("/")}
        for number, record in enumerate(records)
    ]
    replies = [
        {"item": f"q{number}", "model": name, "answer": record[f"answer_{name}"], "correct": record[f"judge_{name}"]}
        for name in EVOUNA_SYSTEMS
        for number, record in enumerate(records)
    ]
    return questions, replies
