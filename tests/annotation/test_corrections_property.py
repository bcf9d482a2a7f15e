"""After any imports, updates, renames, removals and undos, the report is that of a fresh import of what should remain.

What should remain is worked out from a list of events alone. An undo strikes its event out, a removal strikes a
source out of every event, and a renaming changes only what the source is called.
"""

from itertools import combinations, count
from random import Random

import pytest
from django.apps import apps

from annotation.datasets import correcting
from annotation.datasets.correcting import Target
from benchmarks.errors import UserError
from benchmarks.kinds.claims.subjects import response_item, sentence_item
from benchmarks.store import history
from benchmarks.store.models import Dataset, Item, Source
from benchmarks.store.prompts import prompt_item
from tests.support.datasets import load, report_of, write_table

pytestmark = pytest.mark.django_db
RATERS = ("ann", "bo", "cy")


class World:
    """A fact is a key, which is a tuple, and a value. A source appears in a key as a number in a `frozenset`."""

    def __init__(self, seed, folder):
        self.chance, self.folder, self.serial = Random(seed), folder, count()
        self.events = []  # each is its number in the history, and the facts that it added or changed
        self.names = {}

    def facts(self):
        return {key: value for _, facts in self.events for key, value in facts.items()}

    def of_sort(self, sort, facts=None):
        return {key[1:]: value for key, value in (self.facts() if facts is None else facts).items() if key[0] == sort}

    def new_name(self):
        return f"{self.chance.choice('amz')}|{next(self.serial)}"

    def source(self, number):
        self.names.setdefault(number, self.new_name())
        return frozenset([number])

    def name(self, source):
        [number] = source
        return self.names[number]

    def table(self, rows):
        return [write_table(self.folder / f"{next(self.serial)}.csv", rows)] if rows else []

    def record(self, facts):
        self.events.append((history.entries(Dataset.named("d"))[-1].number, facts))

    def bring(self, facts):
        """The files also repeat all else that is stored, as a corrected spreadsheet does."""
        known = self.facts()
        news = {key: value for key, value in facts.items() if known.get(key) != value}
        if not news:
            return
        files = self.files(known | news)
        if news.keys() & known.keys():
            with pytest.raises(UserError, match="differs from what is stored"):
                load("d", *files, kind=self.kind)
            self.check()
        load("d", *files, kind=self.kind, update=True, earlier_answers="keep")
        self.record(news)

    def add(self):
        self.bring({key: value for key, value in self.some_facts().items() if key not in self.facts()})

    def update(self):
        known = [key for key in self.facts() if key[0] != "retired"]
        self.bring({key: self.value_for(key) for key in self.chance.sample(known, min(3, len(known)))})

    def stored_source(self):
        stored = set(Source.objects.filter(dataset__name="d").values_list("name", flat=True))
        return self.chance.choice([number for number, name in self.names.items() if name in stored] or [None])

    def rename(self):
        number = self.stored_source()
        if number is not None:
            name = self.new_name()
            correcting.rename("d", self.names[number], name, "test")
            self.names[number] = name

    def remove(self):
        number = self.stored_source()
        if number is not None:
            correcting.carry_out(Target("d", source=self.names[number]), "test", False)
            for _, facts in self.events:
                for key in [key for key in facts if frozenset([number]) in key]:
                    del facts[key]
            self.tidy()

    def retire(self):
        in_service = sorted(self.of_sort("item").keys() - self.of_sort("retired").keys())
        if len(in_service) > 1:
            [item] = self.chance.choice(in_service)
            correcting.carry_out(Target("d", item=self.key_of(item)), "test", False)
            self.record({("retired", item): True})

    def undo(self):
        """The latest event, or an earlier one that only added answers which none has changed since."""
        if len(self.events) < 2:
            return
        index = self.chance.randrange(1, len(self.events))
        others = {key for number, facts in self.events if number != self.events[index][0] for key in facts}
        if any(key[0] not in self.independent or key in others for key in self.events[index][1]):
            index = -1
        number, facts = self.events[index]
        if facts:
            correcting.carry_out(Target("d", undo=number), "test", False)
            del self.events[index]

    def tidy(self):
        pass

    def check(self):
        retired = {item for (item,) in self.of_sort("retired")}
        remaining = {key: value for key, value in self.facts().items() if key[1] not in retired}
        load("fresh", *self.files(remaining), kind=self.kind)
        # Reports list sources in the order of their arrival, which is not a part of what should remain.
        order = list(Source.objects.filter(dataset__name="d").values_list("name", flat=True))
        assert figures("d", order) == figures("fresh", order)
        correcting.carry_out(Target("fresh"), "test", False)


def figures(name, order):
    rows = []
    for row in report_of(name, by="none").records():
        if row["metric"] == "gap" and order.index(row["source"]) > order.index(row["versus"]):
            row |= {"source": row["versus"], "versus": row["source"]}
            row |= {
                "value": row["value"] and -row["value"],
                "low": row["high"] and -row["high"],
                "high": row["low"] and -row["low"],
            }
        rows.append(row)
    if "topic" in report_of(name).tags:
        rows += [row for row in report_of(name, by="topic").records() if row["group"] != "all"]
    return sorted(
        repr([round(cell, 6) + 0.0 if isinstance(cell, float) else cell for cell in row.values()]) for row in rows
    )


class Questions(World):
    kind = "questions"
    independent = ("reply",)

    def key_of(self, item):
        return item

    def value_for(self, key):
        choice = self.chance.choice
        if key[0] == "item":
            text = f"{key[1]}: {choice(['what', 'which'])} is it?"
            return {
                "question": text,
                "answer": choice("12"),
                "topic": choice(["x", "y", ""]),
                "cluster": choice("abcd"),
            }
        return choice([True, True, False]) if key[0] == "included" else choice("12")

    def some_facts(self):
        keys = [("item", f"q{self.chance.randrange(9)}") for _ in range(0 if self.chance.random() < 0.5 else 2)]
        keys += [] if self.events else [("item", f"q{number}") for number in range(5)]
        items = sorted({key[1] for key in keys} | {item for (item,) in self.of_sort("item")})
        number = self.chance.randrange(4)
        source = self.source(number)
        for rater in [""] if number else self.chance.sample(RATERS, 2):
            keys += [("reply", item, source, rater) for item in self.chance.sample(items, 4)]
            keys += [("included", source, rater)] if rater else []
        return {key: self.value_for(key) for key in keys}

    def files(self, facts):
        included = self.of_sort("included", facts)
        replies = [
            {"item": item, "answer": reply, "people" if rater else "model": self.name(source), "rater": rater}
            | {"included": included.get((source, rater), "")}
            for (item, source, rater), reply in self.of_sort("reply", facts).items()
        ]
        items = [{"id": item} | fields for (item,), fields in self.of_sort("item", facts).items()]
        return self.table(items) + self.table(replies)

    def undo(self):
        super().undo()
        self.tidy()

    def tidy(self):
        """Nothing is said of a rater who has no answers."""
        answering = {key[1:] for key in self.of_sort("reply")}
        for _, facts in self.events:
            for key in [key for key in facts if key[0] == "included" and key[1:] not in answering]:
                del facts[key]


class Votes(World):
    kind = "preference"
    independent = ("vote", "response")

    def key_of(self, item):
        return prompt_item(item).key

    def value_for(self, key):
        options = {"item": "xy", "response": ["Yes.", "No."], "vote": ["model_a", "model_a", "model_b", "tie"]}
        return self.chance.choice(options[key[0]])

    def some_facts(self):
        prompts = [f"Prompt {number}" for number in range(6)]
        keys = [("item", prompt) for prompt in prompts]
        voters = self.source(self.chance.choice([10, 11]))
        models = [self.source(number) for number in range(4)]
        for prompt in self.chance.sample(prompts, 5):
            keys.append(("response", prompt, self.chance.choice(models)))
            for left, right in self.chance.sample(list(combinations(models, 2)), 2):
                keys += [("vote", prompt, left, right, voters, rater) for rater in self.chance.sample(RATERS, 2)]
        return {key: self.value_for(key) for key in keys}

    def files(self, facts):
        topics = {prompt: topic for (prompt,), topic in self.of_sort("item", facts).items()}
        responses = [
            {"prompt": prompt, "model": self.name(model), "response": text, "topic": topics[prompt]}
            for (prompt, model), text in self.of_sort("response", facts).items()
        ]
        votes = [
            {"prompt": prompt, "model_a": self.name(left), "model_b": self.name(right), "winner": winner}
            | {"people": self.name(voters), "rater": rater, "topic": topics[prompt]}
            for (prompt, left, right, voters, rater), winner in self.of_sort("vote", facts).items()
        ]
        prompts = [{"prompt": prompt, "topic": topic} for prompt, topic in topics.items()]
        return self.table(prompts) + self.table(responses) + self.table(votes)


class Claims(World):
    kind = "claims"
    independent = ()

    def retire(self):
        pass  # a sentence's name is not the user's own

    def value_for(self, key):
        if key[0] == "label":
            return self.chance.choice(["yes", "no"])
        return tuple(sorted(self.chance.sample("abc", self.chance.randrange(3))))

    def some_facts(self):
        sentences = [f"Sentence {number} is so." for number in range(6)]
        extractor = self.source(self.chance.randrange(3))
        keys = [("extraction", sentence, extractor) for sentence in sentences]
        keys += [("label", sentence, self.source(10), self.chance.choice(RATERS)) for sentence in sentences]
        return {key: self.value_for(key) for key in keys}

    def files(self, facts):
        sentences = [f"Sentence {number} is so." for number in range(6)]
        keys = {text: sentence_item(response_item("Q?", text), text).key for text in sentences}
        plain = [
            {"id": f"c{n}", "claim": "It is.", "question": "Q?", "sentence": text} for n, text in enumerate(sentences)
        ]
        extractions = [
            {"item": keys[sentence], "extractor": self.name(source), "claims": str([f"Claim {c}." for c in claims])}
            for (sentence, source), claims in self.of_sort("extraction", facts).items()
        ]
        labels = [
            {"item": keys[sentence], "ask": "verifiable", "answer": label, "people": self.name(source), "rater": rater}
            for (sentence, source, rater), label in self.of_sort("label", facts).items()
        ]
        return self.table(plain) + self.table(extractions) + self.table(labels)

    def check(self):
        super().check()
        claims = {(sentence, claim) for (sentence, _), some in self.of_sort("extraction").items() for claim in some}
        assert Item.objects.filter(content__type="claim", ask="").count() == len(claims) + 6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [Questions, Votes, Claims])
def test_the_report_equals_that_of_a_fresh_import_of_what_should_remain(kind, seed, tmp_path):
    world = kind(seed, tmp_path)
    world.add()
    world.add()
    steps = [
        world.add,
        world.add,
        world.update,
        world.update,
        world.rename,
        world.remove,
        world.retire,
        world.undo,
        world.undo,
    ]
    for step in world.chance.sample(steps, len(steps)) + world.chance.choices(steps, k=3):
        step()
        world.check()

    correcting.carry_out(Target("d"), "test", False)
    assert not any(model._base_manager.exists() for model in apps.get_app_config("benchmarks").get_models())
