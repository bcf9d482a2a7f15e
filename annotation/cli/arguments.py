from argparse import ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from msgspec import NODEFAULT
from msgspec.structs import fields

from benchmarks.llm.settings import TASKS

REPORT_FORMATS = ("text", "csv", "json", "md", "tex", "xlsx", "html", "png", "pdf")


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1000:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to 1000")
    return int(text)


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise ArgumentTypeError(f"{text!r} is not a name, an equals sign and a value, as in item=task_id")
    return name, value


def entry_number(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a number that `evenfield history` lists")
    return int(text)


def add_update_options(parser: ArgumentParser) -> None:
    parser.add_argument("--update", action="store_true", help="take what differs from the stored data as corrections")
    parser.add_argument(
        "--earlier-answers",
        choices=["keep", "drop"],
        default="",
        help="what becomes of people's answers where a correction changes what they saw",
    )


def add_confirmations(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="go ahead without asking")
    parser.add_argument("--collected-too", action="store_true", help="even with answers that people gave here")


def make_parser() -> ArgumentParser:
    parser = ArgumentParser("evenfield", description="Collect human baselines and compare them with model outputs.")
    parser.add_argument("--version", action="version", version=version("evenfield"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, about: str, *positional: str, among=commands) -> ArgumentParser:  # type: ignore[no-untyped-def]
        made = among.add_parser(name, help=about, description=about)
        made.set_defaults(run=run)
        for argument in positional:
            made.add_argument(argument, metavar=argument.upper())
        return made

    demo = command("demo", "serving:demo", "load the starter data, open studies on it and run the server")
    demo.add_argument("--port", type=int, default=8000)

    serve = command("serve", "serving:serve", "run the server")
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=int, default=8000)

    login = command("login", "serving:login", "print a one-time sign-in link, making the account if it is new")
    login.add_argument("username", nargs="?", default="researcher")

    get = command("get", "data:get", "list the catalogue, or download a public dataset and import it")
    get.add_argument("name", nargs="?", metavar="NAME")

    load = command("import", "data:load", "import items, answers or both", "dataset")
    load.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    whose = load.add_mutually_exclusive_group()
    whose.add_argument("--model", default="", metavar="NAME", help="whose answers these are, if the file does not say")
    whose.add_argument("--people", default="", metavar="NAME")
    load.add_argument("--column", action="append", default=[], type=pair, metavar="OURS=THEIRS")
    load.add_argument(
        "--attempts", type=positive, default=0, metavar="K", help="the budget (default: the most in the file)"
    )
    load.add_argument("--skip-unknown", action="store_true", help="pass over answers to unknown items")
    load.add_argument("--kind", default="", help="for a file that more than one kind of task could use")
    load.add_argument("--grader", default="", metavar="RULE", help="for every question here that has no options")
    load.add_argument("--credit", default="", help="who made the data; shown with every report")
    load.add_argument("--licence", default="")
    add_update_options(load)

    derive = command("derive", "data:derive", "make variants of questions, or answers to grade; alone, list the ways")
    derive.add_argument("dataset", nargs="?", metavar="DATASET", help="the one to make, or to add to")
    derive.add_argument("recipe", nargs="?", default="", metavar="RECIPE")
    derive.add_argument("--from", dest="origin", default="", metavar="DATASET")
    derive.add_argument("--set", action="append", default=[], type=pair, metavar="SETTING=VALUE")
    add_update_options(derive)

    rename = command("rename", "correcting:rename", "rename a dataset, or one of its sources or studies", "dataset")
    rename.add_argument("--source", "--study", metavar="OLD", help="a model, a group of people or a study")
    rename.add_argument("--to", required=True, metavar="NEW")

    remove = command(
        "remove", "correcting:remove", "remove a dataset, a source or a study, or retire an item", "dataset"
    )
    part = remove.add_mutually_exclusive_group()
    part.add_argument("--source", "--study", metavar="NAME", help="only this model, group of people or study")
    part.add_argument("--item", metavar="ID", help="only retire this item, which can be undone")
    add_confirmations(remove)

    command("history", "correcting:show_history", "list a dataset's imports and corrections", "dataset")
    undo = command("undo", "correcting:undo", "undo an import, an update or the retiring of an item", "dataset")
    undo.add_argument(
        "number", nargs="?", type=entry_number, default=0, metavar="NUMBER", help="in the history (default: the latest)"
    )
    add_confirmations(undo)

    for task, schema in TASKS.items():
        model = command(task, "model_runs:run", schema.__doc__ or "", "dataset")
        model.set_defaults(task=task)
        for field in fields(schema):
            how: dict[str, Any] = {"action": "store_true"} if field.type is bool else {"required": field.required}
            if get_origin(field.type) is Literal:
                how["choices"] = get_args(field.type)
            usual = f" Default: {field.default}." if field.default and field.default is not NODEFAULT else ""
            model.add_argument(f"--{field.name.replace('_', '-')}", help=schema.help[field.name] + usual, **how)
        model.add_argument("--dry-run", action="store_true", help="Only say how many calls it would make.")

    study = commands.add_parser("study", help="manage studies").add_subparsers(required=True, metavar="ACTION")
    create = command("create", "studies:create", "check a study file, open the study and print its link", among=study)
    create.add_argument("file", type=Path, metavar="FILE.toml")

    audit = command("audit", "studies:audit", "have people check the grader on a sample of answers", "dataset")
    audit.add_argument("--answers", type=int, metavar="N", help="of each source (default: 200)")
    audit.add_argument("--output", type=Path, metavar="FILE", help="write a sheet to fill in, and open no study")

    report = command("report", "results:report", "print the estimates", "dataset")
    report.add_argument("--format", choices=REPORT_FORMATS)
    report.add_argument("--by", default="", metavar="TAG", help="group by this tag, or `none`")
    report.add_argument("--attempts", type=positive, default=0, metavar="K", help="count only the first K attempts")
    report.add_argument("--experts", action="store_true", help="the raters are experts (alternative annotator test)")
    report.add_argument("--anchor", default="", metavar="MODEL", help="hold this model at 1000 Elo")
    report.add_argument("--style-control", action="store_true", help="take length and formatting out of the Elo")
    report.add_argument("--output", type=Path, metavar="FILE")

    overview = command("overview", "results:overview", "set people and models side by side across datasets")
    overview.add_argument("datasets", nargs="*", metavar="DATASET", help="default: all with right answers")
    overview.add_argument("--format", choices=REPORT_FORMATS)
    overview.add_argument("--output", type=Path, metavar="FILE")

    export = command("export", "results:export", "write one row per answer", "dataset")
    export.add_argument("--format", choices=["csv", "jsonl", "xlsx"])
    export.add_argument("--output", type=Path, metavar="FILE")

    publish = command(
        "publish", "results:publish", "write tables, plots, data, protocols and methods as one ZIP", "dataset"
    )
    publish.add_argument("--output", type=Path, required=True, metavar="FILE.zip")

    backup = command("backup", "backups:backup", "copy the whole database to one file, even while a study runs")
    backup.add_argument("file", type=Path, metavar="FILE")

    restore = command("restore", "backups:restore", "fill an empty installation from a backup")
    restore.add_argument("file", type=Path, metavar="FILE")
    return parser
