"""Importing 20,000 items and exporting 54,000 answers, beside Potato."""

import re
import time

from tests.perf import peers, simulated, workloads
from tests.perf.crowd import cpu_per_answer
from tests.perf.measuring import installation, interleaved, peer, row, scratch, timed, timed_command


def potato_loading(folder):
    """It has no import: it reads its items whenever it starts."""
    start = time.perf_counter()
    with peers.potato(folder):
        return time.perf_counter() - start


def give_potato_answers(folder, raters):
    """One rater's real file of a hundred answers, copied for the others."""
    with peers.potato(folder) as (make, pid):
        cpu_per_answer(make, [pid], raters=1, answers=100, before=0)
    [state] = folder.glob("out/*/user_state.json")
    for number in range(1, raters):
        start = number // 3 * 100
        text = re.sub(r'"c(\d+)"', lambda item, start=start: f'"c{start + int(item[1])}"', state.read_text())
        (folder / f"out/r{number}").mkdir()
        (folder / f"out/r{number}/user_state.json").write_text(text.replace(state.parent.name, f"r{number}"))


def measure():
    with scratch() as folder, installation() as site:
        peers.potato_folder(folder, 20_000)
        items, names = workloads.bare_claims(folder, 20_000), iter("abcdefg")
        ours, theirs = interleaved(
            [lambda: timed_command(site, "import", next(names), items).seconds, lambda: potato_loading(folder)]
        )
        row("Import of 20,000 items", f"{ours:.2f} s", f"1/{theirs / ours:.1f} of Potato")

        site.study(name="s", dataset="a", practice=False, checks=0, raters_per_item=3)
        simulated.fill(site, "s", 54_000)
        give_potato_answers(folder, 540)
        export = [peer("potato") / "python", "-m", "potato.export", "-c", "config.yaml", "-f", "csv", "-o", "csv"]
        ours, theirs = interleaved(
            [
                lambda: timed_command(site, "export", "a", "--output", folder / "ours.csv").seconds,
                lambda: timed(export, cwd=folder).seconds,
            ]
        )
        for file in (folder / "ours.csv", folder / "csv/annotations.csv"):
            assert len(file.read_text().splitlines()) == 54_001, file
        row("Export of 54,000 answers", f"{ours:.2f} s", f"1/{theirs / ours:.1f} of Potato")
