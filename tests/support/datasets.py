"""Small datasets made for tests, and short ways to look at their reports."""

import csv
import json
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures"
CASES = Path(__file__).parents[1] / "cases"


def write_table(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_table(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_puzzles(folder, tasks=6, tests=2, checks=0):
    """Each test input is one row that names itself, and its solution is that row twice."""
    for number in range(tasks + checks):
        path = folder / (f"Secret{number % 2}/Hidden{number}.json" if number < tasks else f"m/Easy{number}Minimal.json")
        rows = [[int(number >= tasks), number // 10 % 10, number % 10, test] for test in range(tests)]
        task = {
            "train": [{"input": [[5]], "output": [[5], [5]]}],
            "test": [{"input": [r], "output": [r, r]} for r in rows],
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(task))
    return folder


def puzzle_of(rater):
    return rater.find('class="test" cells="(.*?)"')


def solve(rater, **more):
    return rater.post(answer=f"{puzzle_of(rater)}|{puzzle_of(rater)}", explanation="twice", **more)


def load(name, *paths, **options):
    from annotation.datasets.correcting import release
    from benchmarks.importing.pipeline import import_files
    from benchmarks.store.writing.options import Options

    return import_files(name, paths, Options(**options), release=release)


def open_study(dataset, **fields):
    from annotation.studies import lifecycle

    return lifecycle.create(*lifecycle.check({"name": "pilot", "dataset": dataset, "practice": False} | fields))


def report_of(name, **options):
    from annotation.datasets import reporting
    from benchmarks.analysis.estimates import Options

    return reporting.build(name, Options(**options))


def estimates(name, **options):
    from benchmarks.output.layout import views

    report = report_of(name, **options)
    for table, view in zip(report.tables, views(report), strict=True):
        printed = [cell for _, cells in view.rows for cell in cells if cell.value]
        assert len(printed) == sum(row.printed for row in table.rows), f"two estimates share a cell of {table.name}"
    return list(report.records())


def one(rows, metric, source=None, group="all", **more):
    wanted = {"metric": metric, "group": group, **({"source": source} if source else {}), **more}
    found = [row for row in rows if wanted.items() <= row.items()]
    assert len(found) == 1, (wanted, found)
    return found[0]


def exported(name, path):
    from annotation.datasets import reporting

    reporting.export_to(name, path.suffix[1:], path)
    return path


AWKWARD_RESPONSE = """# Launch 🚀 notes

The 👩‍🔬 team **grew**[^1^]. It works.

1. First *step*.
2. It works.

| City | Size |
|---|--:|
| Oslo | 7 |

```
print(a < b)
```

مرحبا بالعالم.

<script>alert(1)</script> <img src=x> ends here.

See ![pic](/p.png) and [this](javascript:alert(1))
"""
