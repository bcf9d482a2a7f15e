"""Importing replies of each sort, beside release 0.1.0, and replies that would take for ever."""

import random
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.perf.measuring import installation, interleaved, row, scratch
from tests.support.datasets import write_lines
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater
from tests.support.releases import FORMAT_1, command_of

QUESTIONS, MODELS = 10_000, 10
WORKING = "First we note that the quantity is 12 times larger, which rules out one option. " * 10
OPTIONS = {"choices": ["A mild acid", "A strong base", "A noble gas", "A heavy metal"], "answer": "B"}
SORTS = {
    "bare letters": (OPTIONS, "{letter}"),
    "letters with their options": (OPTIONS, "The answer is {letter}) {option}."),
    "letters after 800 characters of working": (OPTIONS, WORKING + "The answer is ({letter})."),
    "numbers after that working": ({"answer": "42"}, WORKING + "So it is \\boxed{{{number}}}."),
    "sentences": ({"answer": ["Canberra", "Canberra, ACT"]}, "Since {number}, the capital has been {option}."),
}


def write_files(folder, key, form):
    chance = random.Random(0)

    def reply():
        index = chance.randrange(4)
        return form.format(letter="ABCD"[index], option=OPTIONS["choices"][index], number=chance.randrange(10**5))

    questions = [{"id": n, "question": f"Question {n}?"} | key for n in range(QUESTIONS)]
    replies = [{"item": n, "model": f"m{m}", "answer": reply()} for m in range(MODELS) for n in range(QUESTIONS)]
    return write_lines(folder / "q.jsonl", questions), write_lines(folder / "a.jsonl", replies)


def cpu_of_import(command, questions, replies):
    with scratch() as folder:
        site = Installation(folder / "home", command)
        site.run("import", "d", questions)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        site.run("import", "d", replies)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def seconds_to_post(rater, answer):
    start = time.perf_counter()
    rater.post(answer=answer)
    return time.perf_counter() - start


def measure():
    with scratch() as folder:
        first_release = command_of(FORMAT_1, folder / "release")
        for name, sort in SORTS.items():
            files = write_files(folder, *sort)
            ours, then = interleaved([partial(cpu_of_import, command, *files) for command in (None, first_release)])
            row(f"`import` of {QUESTIONS * MODELS:,} {name}, in CPU", f"{ours:.1f} s", f"{ours / then:.2f} of 0.1.0")
    with installation() as site, ThreadPoolExecutor(1) as pool:
        questions = [{"id": n, "question": f"Q{n}", "answer": "x+1"} for n in range(5000)]
        site.run("import", "d", write_lines(site.home / "q.jsonl", questions))
        link = site.study(name="s", dataset="d", practice=False, items_per_rater=5000)
        site.serve()
        sender, other = (ScriptedRater(link, over_http=True, htmx=True).start() for _ in range(2))
        sender.post(answer="x+2")
        usual = max(seconds_to_post(other, "x+1") for _ in range(100))
        for reply in ("9^9^9^9", "9^{9^{9^9}}", "(x+y+z+1)^9999", "(" * 200_000):
            settling, meanwhile = pool.submit(seconds_to_post, sender, reply), []
            while not meanwhile or not settling.done():
                meanwhile.append(seconds_to_post(other, "x+1"))
            against = f"another's slowest step {max(meanwhile) * 1000:.0f} ms, against {usual * 1000:.0f} ms"
            row(f"A rater's `{reply[:14]}`", f"{settling.result():.2f} s", against)
