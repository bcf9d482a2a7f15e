from argparse import Namespace

from annotation.cli.data import regrade
from annotation.cli.terminal import say
from annotation.upkeep import backups
from benchmarks.errors import counted
from benchmarks.store.models import Answer, Dataset


def backup(arguments: Namespace) -> None:
    backups.back_up(arguments.file)
    say([f"Wrote {arguments.file}. Keep it private: it holds participants' ids and researchers' API tokens."])


def restore(arguments: Namespace) -> None:
    backups.restore(arguments.file)
    regrade()
    datasets, answers = Dataset.objects.filter(hidden=False).count(), Answer.objects.count()
    say([f"Restored {counted(datasets, 'dataset')} and {counted(answers, 'answer')}."])
