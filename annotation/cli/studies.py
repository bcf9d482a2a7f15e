from argparse import Namespace
from itertools import count
from pathlib import Path

from annotation.cli.terminal import destination, format_for, say
from annotation.quality import auditing
from annotation.studies import lifecycle
from annotation.studies.models import Slot, Study
from benchmarks.errors import UserError, counted
from benchmarks.kinds.qa.audits import USUAL_SIZE
from benchmarks.store.models import Dataset


def create(arguments: Namespace) -> None:
    study = lifecycle.create_from_file(arguments.file)
    rules, wanted = study.rules, Slot.objects.filter(study=study, participant=None).count()
    people = max(-(-wanted // rules.quota), rules.protocol.raters_per_item)
    say(
        [
            f"{study.name} is open. It wants {counted(wanted, 'answer')}, from at least {counted(people, 'rater')}.",
            f"Each gets up to {counted(rules.quota, 'item')} and {counted(rules.protocol.checks or 0, 'check')}, "
            f"then the code {rules.protocol.completion_code}.",
            *lifecycle.remarks(study),
            "The raters' link, for as long as `evenfield serve` runs:",
            study.link,
        ]
    )


def audit(arguments: Namespace) -> None:
    name, output = arguments.dataset, arguments.output
    size = USUAL_SIZE if arguments.answers is None else arguments.answers
    if output:
        file_format = format_for(None, output, auditing.SHEET_FORMATS, "")
        if not file_format:
            raise UserError(f"{output}: a sheet's name ends in .{', .'.join(auditing.SHEET_FORMATS)}.")
        with destination(output) as file:
            auditing.write_sheet(name, size, file_format, file)
            ending = _set_aside(output)
        ending += [f"Fill in `right` in {output} with yes or no, then import it into {name}."]
    else:
        study = Study.objects.get(id=auditing.open_study(name, size))
        ending = [f"{study.name} is open. Mark them at this link, for as long as `evenfield serve` runs:", study.link]
    drawn = auditing.progress(Dataset.named(name))
    say([*(f"{row.source}: {counted(row.drawn, 'answer')} drawn, {row.marked:,} marked" for row in drawn), *ending])


def _set_aside(sheet: Path) -> list[str]:
    """An earlier sheet of that name may hold somebody's marks. Returns what to say of it."""
    if not sheet.is_file() or not sheet.stat().st_size:
        return []
    names = (sheet.with_stem(f"{sheet.stem}-earlier-{number}") for number in count(1))
    kept = sheet.rename(next(name for name in names if not name.exists()))
    return [f"The file that had this name is now {kept}."]
