"""`make starter-outputs`: what real small models say to the starter sets, got through `run` and `extract`."""

import json
import tempfile
from pathlib import Path

from tests.outside.small_models import served
from tests.support.datasets import FIXTURES, write_lines
from tests.support.installation import Installation

EVERY_MODEL = [("run", "preference", "--respond"), ("run", "questions", "--confidence", "--confidence-before")]
RUNS = {
    "SmolLM2-135M-Instruct": [*EVERY_MODEL, ("run", "arc", "--attempts", 1)],
    "SmolLM2-1.7B-Instruct": EVERY_MODEL,
    "SmolLM2-360M-Instruct": [
        *EVERY_MODEL,
        ("run", "claims", "--ask", "entailed,supported"),
        ("extract", "claims", "--method", "one-prompt"),
    ],
}
FILE = "small-models.jsonl"
KEPT = ("item", "test", "ask", "model", "answer", "status", "confidence", "confidence_before", "explanation", "raw")

with tempfile.TemporaryDirectory() as scratch, Installation(Path(scratch) / "home") as site:
    kinds = [folder.parent.name for folder in FIXTURES.glob("*/starter")]
    for kind in kinds:
        site.run(
            "import", kind, *(p for p in (FIXTURES / kind / "starter").iterdir() if p.name != FILE), "--kind", kind
        )
    for name, runs in RUNS.items():
        with served(name) as options:
            for run in runs:
                print(site.run(*run, *options, "--max-tokens", 400 if "--respond" in run else 200), flush=True)
    for kind in kinds:
        rows = map(json.loads, site.run("export", kind, "--format", "jsonl").splitlines())
        own = [{column: row.get(column) for column in KEPT} for row in rows if "SmolLM2" in (row["model"] or "")]
        write_lines(
            FIXTURES / kind / "starter" / FILE,
            [{c: v for c, v in row.items() if v not in (None, "") or c == "answer"} for row in own],
        )
