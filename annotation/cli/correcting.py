import sys
from argparse import Namespace

from annotation.cli.terminal import COMMAND_LINE, say
from annotation.datasets import correcting
from annotation.datasets.correcting import Preview, Target
from benchmarks.errors import UserError, counted
from benchmarks.store import history
from benchmarks.store.models import Dataset


def remove(arguments: Namespace) -> None:
    for option in ("source", "item"):
        if getattr(arguments, option) == "":  # such as an unset variable, which must not mean the whole dataset
            raise UserError(f"--{option} is empty.")
    _ask_and_carry_out(Target(arguments.dataset, arguments.source or "", arguments.item or ""), arguments)


def undo(arguments: Namespace) -> None:
    _ask_and_carry_out(Target(arguments.dataset, undo=arguments.number), arguments)


def rename(arguments: Namespace) -> None:
    if arguments.source == "":
        raise UserError("--source is empty.")
    say([correcting.rename(arguments.dataset, arguments.source or "", arguments.to, COMMAND_LINE)])


def show_history(arguments: Namespace) -> None:
    entries = history.entries(Dataset.named(arguments.dataset))
    if not entries:
        say([f"Nothing is recorded for {arguments.dataset} yet."])
    for entry in entries:
        undone = " (undone)" if entry.undone else ""
        say([f"{entry.number:>3}  {entry.made:%Y-%m-%d %H:%M} UTC  {entry.by}  {history.in_words(entry)}{undone}"])


def _ask_and_carry_out(target: Target, arguments: Namespace) -> None:
    preview = correcting.preview(target)
    say(_lines(preview))
    sys.stdout.flush()
    needs_second = preview.collected and not arguments.collected_too
    if not sys.stdin.isatty() and (needs_second or not arguments.yes):
        flags = "--yes --collected-too" if preview.collected else "--yes"
        raise UserError(f"Nothing was changed. To go ahead, add {flags}.")
    if not arguments.yes and _ask("Go ahead? [y/N] ").casefold() not in ("y", "yes"):
        raise UserError("Nothing was changed.")
    if (
        needs_second
        and _ask(f"To include the answers that people gave here, type {target.dataset}: ") != target.dataset
    ):
        raise UserError("Nothing was changed.")
    collected_too = arguments.collected_too or bool(preview.collected)
    say(correcting.carry_out(preview.target, COMMAND_LINE, collected_too))


def _lines(preview: Preview) -> list[str]:
    lines = [f"{preview.question}?"]
    if preview.going:
        lines += [f"{preview.heading}:", *(f"- {line}" for line in preview.going)]
    if preview.collected:
        answers = counted(preview.collected, "answer")
        lines.append(f"That includes {answers} that people gave here, of which a copy is saved first.")
    lines += [*preview.notes, preview.way_back]
    return lines


def _ask(prompt: str) -> str:
    print(prompt, end="", flush=True)
    return sys.stdin.readline().strip()
