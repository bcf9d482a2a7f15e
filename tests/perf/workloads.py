"""Generated datasets of each kind, and a form that answers one of their items. No two texts are alike."""

import itertools
import json
import random

from tests.support.datasets import write_lines

chance, numbers = random.Random(11), itertools.count()
WORDS = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(5000)]


def sentence(words=14):
    return " ".join(chance.choices(WORDS, k=words)).capitalize() + "."


def response():
    """About 150 words of Markdown."""
    points = "".join(f"- **{chance.choice(WORDS)}**: {sentence()}\n" for _ in range(4))
    return f"{sentence()} {sentence()} {sentence()}\n\n{points}\n{sentence()} {sentence()} {sentence()}"


def grid(side=12):
    return [chance.choices(range(10), k=side) for _ in range(side)]


def claims(folder, count):
    """As the peers get them: one claim, and the sentence that it is from."""
    rows = ({"id": f"c{next(numbers)}", "claim": sentence(), "sentence": sentence(20)} for _ in range(count))
    return write_lines(folder / "claims.jsonl", rows)


def bare_claims(folder, count):
    """An id and a text, as Potato's items are."""
    return write_lines(
        folder / "claims.jsonl", ({"id": f"c{next(numbers)}", "claim": sentence(34)} for _ in range(count))
    )


def responses_with_claims(folder, count):
    rows = (
        {"id": f"c{next(numbers)}", "claim": sentence(), "response": text, "sentence": line[2:], "question": "Why?"}
        for _ in range(count // 4)
        for text in [response()]
        for line in text.splitlines()[2:6]
    )
    return write_lines(folder / "claims.jsonl", rows)


def questions(folder, count):
    rows = (
        {"id": f"q{next(numbers)}", "question": sentence(25), "choices": [sentence(5) for _ in "ABCD"], "answer": "B"}
        for _ in range(count)
    )
    return write_lines(folder / "questions.jsonl", rows)


def responses(folder, count):
    prompts = [sentence() for _ in range(count // 10)]
    rows = ({"prompt": prompt, "model": f"m{n}", "response": response()} for prompt in prompts for n in range(10))
    return write_lines(folder / "responses.jsonl", rows)


def puzzles(folder, count, side=12):
    (folder := folder / "puzzles").mkdir()
    for n in range(count):
        train = [{"input": grid(side), "output": grid(side)} for _ in range(3)]
        task = {"train": train, "test": [{"input": grid(side), "output": grid(side)}]}
        (folder / f"p{n}.json").write_text(json.dumps(task))
    return folder


DRAWN = {
    "answer": "|".join("".join(map(str, row)) for row in grid()),
    "explanation": sentence(),
    "actions": json.dumps([[900 * n, "paint", f"{n % 12},{n // 12},3"] for n in range(30)]),
}
# What writes the dataset, the study's own settings, and an answer.
KINDS = {
    "claims": (claims, {"ask": ["entailed"]}, {"answer": "yes"}),
    "claims in responses": (responses_with_claims, {"ask": ["entailed"]}, {"answer": "yes"}),
    "questions": (questions, {}, {"answer": "1"}),
    "votes": (responses, {"votes": 6000}, {"answer": "left"}),
    "grids": (puzzles, {"attempts": 1}, DRAWN),
}


def study(site, kind, count, name="", **settings):
    """Returns the raters' link, and the form that answers an item."""
    write, own, answer = KINDS[kind]
    name = name or kind.replace(" ", "-")
    site.run("import", name, write(site.home.parent, count))
    usual = {"practice": False, "checks": 0, "raters_per_item": 3, "items_per_rater": 100}
    return site.study(name=name, dataset=name, **usual | own | settings), answer
