import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("benchmarks", "0002_grades_that_people_check"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="questions",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="item",
            name="first_source",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="benchmarks.source",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="revision",
            field=models.IntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="item",
            name="second_source",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="benchmarks.source",
            ),
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("batch", models.BigIntegerField(db_default=0)),
                ("number", models.IntegerField()),
                (
                    "action",
                    models.TextField(
                        choices=[("import", "Import"), ("rename", "Rename"), ("retire", "Retire"), ("remove", "Remove")]
                    ),
                ),
                ("description", models.TextField()),
                ("counts", models.JSONField(default=dict)),
                ("by", models.TextField()),
                ("made", models.DateTimeField(auto_now_add=True)),
                ("undone", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.JSONField()),
                (
                    "answer",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.answer"),
                ),
                (
                    "item",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.item"),
                ),
                (
                    "respondent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.respondent"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="benchmarks.source"),
                ),
                ("entry", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="benchmarks.entry")),
            ],
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("dataset", "number"), name="entry_number"),
        ),
    ]
