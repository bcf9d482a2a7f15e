"""Give `asked_worse` to the stored votes of raters and judges who were asked for the worse response."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations

CHUNK = 500
# A copy, since a migration must do the same whatever becomes of the code that reads judges' replies.
STATED_SIDE = re.compile(r"\b(?i:answer)\W{1,8}(?i:response )?([AB])\b")


def mark_votes(apps: Any, schema_editor: Any) -> None:
    answers = apps.get_model("benchmarks", "Answer")._base_manager
    for dataset in apps.get_model("benchmarks", "Dataset")._base_manager.filter(kind_name="preference"):
        versions = apps.get_model("annotation", "ProtocolVersion").objects.filter(study__dataset=dataset)
        protocols = list(versions.values_list("study__source_id", "protocol"))
        asking_worse = {source for source, protocol in protocols if protocol["chosen_is"] == "worse"}
        ids = list(answers.filter(source__in=asking_worse, showing__isnull=False).values_list("id", flat=True))
        judged = answers.filter(source__dataset=dataset, source__who="model", item__ask__gt="")
        ids += _judged_for_the_worse(judged, [protocol for _, protocol in protocols])
        for start in range(0, len(ids), CHUNK):
            chunk = list(answers.filter(id__in=ids[start : start + CHUNK]).only("detail"))
            for answer in chunk:
                answer.detail = (answer.detail or {}) | {"asked_worse": True}
            answers.bulk_update(chunk, ["detail"])


def _judged_for_the_worse(judged: Any, protocols: list[dict[str, Any]]) -> Iterator[int]:
    """A run does not name the study that briefed it, and that study may be in another installation.

    So the votes under one briefing are asked: do they name the side that the reply chose, or the other? If no reply
    shows it, the briefing is looked up among the studies.
    """
    ids = defaultdict(list)
    turned: dict[tuple[str, str, int], Counter[bool]] = defaultdict(Counter)
    columns = ("id", "item__ask", "source_id", "value", "raw", "detail")
    for answer_id, ask, source, value, raw, detail in judged.values_list(*columns).iterator():
        briefing = _briefing_of(detail)
        if not briefing:
            continue
        run = (ask, briefing, source)
        ids[run].append(answer_id)
        sides = STATED_SIDE.findall(raw)
        if sides and value in ("model_a", "model_b"):
            chose_model_a = (sides[-1] == "A") != bool(detail.get("swapped"))
            turned[run][chose_model_a != (value == "model_a")] += 1

    directions = defaultdict(set)
    for protocol in protocols:
        briefing = f"{protocol['instructions']}\n\n**{protocol['question']}**".strip()
        directions[protocol["criterion"], briefing].add(protocol["chosen_is"])
    for run, answer_ids in ids.items():
        lead = turned[run][True] - turned[run][False]
        if lead > 0 or (lead == 0 and directions[run[:2]] == {"worse"}):
            yield from answer_ids


def _briefing_of(detail: Any) -> str:
    """An imported answer's detail can hold anything."""
    match detail:
        case {"prompt": [{"role": "system", "content": str(briefing)}, *_]}:
            return briefing
    return ""


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]
    operations = [migrations.RunPython(mark_votes, migrations.RunPython.noop)]
