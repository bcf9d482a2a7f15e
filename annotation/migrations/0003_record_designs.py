"""Record for each stored study what it drew from, in the form of `benchmarks.design.Design`."""

from typing import Any

from django.db import migrations
from django.db.models import Max


def record_designs(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("benchmarks", "Item")._base_manager
    slots = apps.get_model("annotation", "Slot").objects
    for version in apps.get_model("annotation", "ProtocolVersion").objects.filter(number=1):
        study, protocol = version.study, version.protocol
        # An import is published whole, so the study saw all of the last one from which it drew an item.
        last_import = slots.filter(study=study).aggregate(batch=Max("item__batch"))["batch"]
        imported = items.filter(dataset_id=study.dataset_id, batch=last_import, role="scored")
        study.source.settings["design"] = {
            "only": {name.casefold(): value for name, value in protocol["only"].items()},
            "last_item": imported.order_by("id").values_list("key", "ask").last() or ("", ""),
            "reference": protocol.get("reference", ""),
        }
        study.source.save(update_fields=["settings"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_mark_votes_for_the_worse")]
    operations = [migrations.RunPython(record_designs, migrations.RunPython.noop)]
