from argparse import Namespace

from annotation import studies
from annotation.commands.terminal import say
from annotation.models import Slot
from benchmarks.errors import counted


def create(arguments: Namespace) -> None:
    study = studies.create_from_file(arguments.file)
    rules, wanted = study.rules, Slot.objects.filter(study=study, participant=None).count()
    people = max(-(-wanted // rules.quota), rules.protocol.raters_per_item)
    say(
        [
            f"{study.name} is open. It wants {counted(wanted, 'answer')}, from at least {counted(people, 'rater')}.",
            f"Each gets up to {counted(rules.quota, 'item')} and {counted(rules.protocol.checks, 'check')}, "
            f"then the code {rules.protocol.completion_code}.",
            "The raters' link, for as long as `evenfield serve` runs:",
            study.link,
        ]
    )
