"""Give each stored item its references to the sources that its name or tags mention."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from django.db import migrations

CHUNK = 5000


def refer_to_sources(apps: Any, schema_editor: Any) -> None:
    sources = apps.get_model("benchmarks", "Source")._base_manager
    pending = apps.get_model("benchmarks", "PendingImport").objects.values("id")
    stored = apps.get_model("benchmarks", "Item")._base_manager.exclude(batch__in=pending)
    for dataset in apps.get_model("benchmarks", "Dataset")._base_manager.exclude(batch__in=pending):
        ids = dict(sources.filter(dataset=dataset).values_list("name", "id"))
        rows = []
        for item_id, names in _mentions(dataset.kind_name, stored.filter(dataset=dataset, ask__gt="")):
            for name in names:
                if name not in ids:
                    ids[name] = sources.create(dataset=dataset, name=name, who="").id
            first, second, *_ = [*(ids[name] for name in names), None, None]
            rows.append((first, second, item_id))
        # One that a killed import made would be swept away with that import.
        mentioned = {source_id for row in rows for source_id in row[:2]}
        for source in sources.filter(dataset=dataset, batch__in=pending):
            if source.id in mentioned:
                sources.filter(id=source.id).update(batch=0, who="")
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE benchmarks_item SET first_source_id = %s, second_source_id = %s WHERE id = %s", rows
            )


def _mentions(kind_name: str, asked: Any) -> Iterator[tuple[int, list[str]]]:
    if kind_name == "preference":
        for item_id, key in asked.values_list("id", "key").iterator(CHUNK):
            if key.count("|") == 2:
                yield item_id, [unquote(model) for model in key.split("|")[1:]]
    elif kind_name == "claims":
        covered = asked.filter(ask="covered", parent__gt="")
        for item_id, key, content in covered.values_list("id", "key", "content").iterator(CHUNK):
            extractor = key.removeprefix(f"{content.get('sentence_key')}@").partition("@")[2]
            if extractor:
                yield item_id, [extractor]
    elif kind_name == "rubric":
        for item_id, tags in asked.values_list("id", "tags").iterator(CHUNK):
            if tags.get("source"):
                yield item_id, [tags["source"]]


class Migration(migrations.Migration):
    dependencies = [("benchmarks", "0003_history_and_references")]
    operations = [migrations.RunPython(refer_to_sources, migrations.RunPython.noop)]
