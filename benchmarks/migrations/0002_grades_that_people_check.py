import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def mark_for_regrading(apps: Apps, schema_editor: object) -> None:
    """The grading itself needs today's code and models, so `regrading.upgrade` does it afterwards."""
    apps.get_model("benchmarks", "Dataset")._base_manager.update(needs_regrading=True)


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Overruling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("spelling", models.TextField(db_default="")),
                ("is_right", models.BooleanField()),
                ("by", models.TextField()),
                ("made", models.DateTimeField(auto_now_add=True)),
                ("undone_by", models.TextField(db_default="")),
                ("undone", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="audit",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="audit_chance",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="former",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="overruled",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="dataset",
            name="needs_regrading",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(condition=models.Q(("audit__isnull", False)), fields=["audit"], name="audited_answers"),
        ),
        migrations.AddField(
            model_name="overruling",
            name="answer",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.answer"),
        ),
        migrations.AddField(
            model_name="overruling",
            name="item",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="benchmarks.item"),
        ),
        migrations.RunPython(mark_for_regrading, migrations.RunPython.noop),
    ]
