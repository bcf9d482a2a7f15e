"""Every other command, page and API call, at a usual size and at ten times that."""

import json
import os
from pathlib import Path

from tests.perf import console, simulated, workloads
from tests.perf.measuring import installation, row, timed_command
from tests.perf.ratings import million_votes
from tests.support.datasets import write_lines
from tests.support.endpoint import ScriptedEndpoint

USUAL = 2000  # items, with three answers each


def answers(folder, keys, replies):
    whose = [{"people": "simulated"}] * 3 + [{"model": "first"}, {"model": "second"}]
    rows = (
        {"item": key, "answer": workloads.chance.choice(replies), "confidence": workloads.chance.random(), **who}
        | ({"rater": f"{turn}-{index // 50}"} if "people" in who else {})
        for index, key in enumerate(keys)
        for turn, who in enumerate(whose)
    )
    return write_lines(folder / "answers.jsonl", rows)


def timings(site, count):
    times, folder = {}, site.home

    def command(*arguments):
        name = " ".join(str(word) for word in arguments[:4] if "/" not in str(word))
        times[f"`{name}`"] = timed_command(site, *arguments).seconds

    questions = workloads.questions(folder, count)
    keys = [json.loads(line)["id"] for line in questions.read_text().splitlines()]
    command("import", "questions", questions, answers(folder, keys, "ABBBCD"))
    puzzles, grids = workloads.puzzles(folder, count // 4), [workloads.grid() for _ in range(20)]
    command("import", "grids", puzzles, answers(folder, [path.stem for path in puzzles.iterdir()], grids))
    million_votes().head(3 * count).to_csv(folder / "votes.csv", index=False)
    command("import", "votes", folder / "votes.csv")
    command("import", "claims", workloads.responses_with_claims(folder, count))
    command("import", "responses", workloads.responses(folder, count))
    for name in ("claims", "questions", "responses"):
        (file := folder / f"{name}.toml").write_text(f'name = "{name}"\ndataset = "{name}"\nraters_per_item = 3')
        times[f"`study create` on {name}"] = timed_command(site, "study", "create", file).seconds
    study_id, participant_id = simulated.fill(site, "claims", 3 * count)
    for name in ("questions", "grids", "votes", "claims"):
        command("report", name)
        command("export", name, "--format", "xlsx")
        command("publish", name, "--output", folder / "all.zip")
    command("derive", "recast", "true-false", "--from", "questions")
    command("overview")
    command("backup", folder / "all.backup")
    with ScriptedEndpoint(lambda request: "Answer: B") as endpoint:
        times["`run`"] = timed_command(site, "run", "questions", *endpoint.options, "--limit", count // 10).seconds

    site.serve()
    client = console.sign_in(site)
    pages = console.pages(client, "claims", study_id, participant_id)
    pages |= {"API report": "/api/datasets/votes/report/", "API export": "/api/datasets/questions/export/csv/"}
    return times | {name: console.seconds_for(client, path)[1] for name, path in pages.items()}


def conceptarc():
    with installation() as site:
        site.run("import", "d", Path(os.environ["EVENFIELD_TEST_DATA"]) / "conceptarc")
        site.serve()
        client = console.sign_in(site)
        first, changed, again = (
            console.seconds_for(client, f"/datasets/d/{query}")[1] for query in ("", "?attempts=3", "?attempts=3")
        )
        row("Report page for ConceptARC", f"{changed:.2f} s; {again:.2f} s unchanged; {first:.2f} s on an idle server")


def measure():
    conceptarc()
    with installation() as small, installation() as large:
        usual, tenfold = timings(small, USUAL), timings(large, 10 * USUAL)
    steepest = sorted(usual, key=lambda name: usual[name] / tenfold[name])[:3]
    row(
        f"Steepest of {len(usual)} commands and pages, from {USUAL:,} items to ten times that",
        "; ".join(f"{name} {usual[name]:.2f} to {tenfold[name]:.2f} s" for name in steepest),
        f"at most {tenfold[steepest[0]] / usual[steepest[0]]:.1f} times",
    )
