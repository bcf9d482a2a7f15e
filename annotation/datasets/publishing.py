"""One download with everything that a paper needs. Importing it gives the same report."""

import zipfile
from pathlib import Path
from typing import IO

import msgspec
from django.template.loader import render_to_string

from annotation.datasets import methods, reporting
from annotation.studies.models import Study, rules_for
from benchmarks.analysis.estimates import Options
from benchmarks.output import formats
from benchmarks.output.export import export
from benchmarks.output.item_file import write_items
from benchmarks.store.db import one_moment
from benchmarks.store.history import corrections_in_words
from benchmarks.store.models import Dataset

ABOUT = """\
# {name}

{credit}

`tables/` and `plots/` hold the report, `data/` every item and answer under pseudonyms, and `protocols/` what raters
were shown. `evenfield import NAME THIS.zip` reproduces the report. Before you share it, read the free text in
`data/answers.jsonl` and the tags in `data/items.jsonl` for anything that identifies a person,
and check that the items' licence allows it.
"""


@one_moment()
def publish(dataset: Dataset, file: IO[bytes]) -> None:
    dataset.refresh_from_db()  # it was read before this moment
    report = reporting.build(dataset.name, Options())
    studies = Study.ready().filter(dataset=dataset).order_by("id")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("data/items.jsonl", "w", force_zip64=True) as member:
            write_items(dataset, member)
        with archive.open("data/answers.jsonl", "w", force_zip64=True) as member:
            export(dataset, "jsonl", member, renamed=True)
        archive.writestr("README.md", ABOUT.format(name=dataset.name, credit=report.credit))
        paragraphs = [f"## {study.name}\n\n{methods.paragraph(study)}" for study in studies]
        paragraphs = paragraphs or [f"{corrections_in_words(dataset)} {dataset.kind.methods_for(dataset.id)}".strip()]
        archive.writestr("methods.md", "\n\n".join(["# Methods", *paragraphs]) + "\n")
        for file_format in ("csv", "tex", "xlsx", "html"):
            archive.writestr(f"tables/report.{file_format}", formats.render(report, file_format))
        for index, table in enumerate(report.tables):
            if table.plot:
                archive.writestr(f"plots/{index + 1}-{table.name}.pdf", formats.plot(report, "pdf", index))
        for study in studies:
            for number in range(1, study.version + 1):
                archive.writestr(f"protocols/{study.name}-version-{number}.html", _protocol(study, number))


def _protocol(study: Study, number: int) -> str:
    rules = rules_for(study.slug, number)
    # Codes and redirects can claim money, and a platform's ids are not for publishing.
    public = {
        name: value
        for name, value in msgspec.structs.asdict(rules.protocol).items()
        if not name.endswith(("_code", "redirect", "_ids")) and name not in ("consent", "instructions")
    }
    questions = rules.page.questions(rules.protocol) if rules.protocol.practice else ()
    return render_to_string("report/protocol.html", {"rules": rules, "settings": public, "questions": questions})


def publish_to(name: str, path: Path) -> None:
    with path.open("wb") as file:
        publish(Dataset.named(name), file)
