"""`make perf`, or `make perf ONLY="ratings"`. Prints the rows of docs/performance.md."""

import sys
from importlib import import_module

from tests.perf.measuring import ROOT, machine

SECTIONS = (
    "answers",
    "crowds",
    "browser",
    "files",
    "million",
    "growth",
    "ratings",
    "backups",
    "models",
    "grading",
    "correcting",
)

(ROOT / ".perf").mkdir(exist_ok=True)
print(f"{machine()}\n\n| Measure | Evenfield | Ratio in the same run |\n|---|---|---|")
for section in sys.argv[1:] or SECTIONS:
    import_module(f"tests.perf.{section}").measure()
