from argparse import Namespace

from annotation.backups import files
from annotation.commands.data import regrade
from annotation.commands.terminal import say
from benchmarks.errors import counted
from benchmarks.models import Answer, Dataset


def backup(arguments: Namespace) -> None:
    files.back_up(arguments.file)
    say([f"Wrote {arguments.file}. Keep it private: it holds participants' ids and researchers' API tokens."])


def restore(arguments: Namespace) -> None:
    files.restore(arguments.file)
    regrade()
    datasets, answers = Dataset.objects.filter(hidden=False).count(), Answer.objects.count()
    say([f"Restored {counted(datasets, 'dataset')} and {counted(answers, 'answer')}."])
