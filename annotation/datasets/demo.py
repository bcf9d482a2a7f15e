"""The starter sets: for each kind, `fixtures/<kind>/starter/` and the study file beside it."""

import tomllib

from django.conf import settings

from annotation.studies import lifecycle
from annotation.studies.models import Study
from benchmarks.importing.pipeline import import_files
from benchmarks.store.writing.options import Options

CREDIT = "Evenfield's starter set. Its items are model-written. SmolLM2 is by Hugging Face."


def open_demo_studies() -> list[Study]:
    opened = []
    for file in sorted(settings.FIXTURES.glob("*/study.toml")):
        fields = tomllib.loads(file.read_text("utf-8"))
        study = Study.ready().filter(name=fields["name"]).first()
        if not study:
            options = Options(kind=file.parent.name, credit=CREDIT, licence="MIT", by="demo")
            import_files(fields["dataset"], [file.parent / "starter"], options)
            study = lifecycle.create_from_file(file)
        opened.append(study)
    return opened
