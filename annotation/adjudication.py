"""Items on which a source's raters disagree, and the researcher's ruling on them."""

import time

from django.db import transaction

from benchmarks import items
from benchmarks.db import PUBLISHED, marks, query
from benchmarks.errors import UserError
from benchmarks.models import Answer, Dataset, Respondent, Source
from benchmarks.rows import Who

SQL = f"""
    WITH votes AS (
        SELECT item_id, source_id, count(*) AS n, max(count(*)) OVER (PARTITION BY item_id, source_id) AS most
        FROM benchmarks_answer
        WHERE source_id IN ({{sources}}) AND value IS NOT NULL AND score IS NULL AND NOT superseded AND {PUBLISHED}
          AND COALESCE(respondent_id, 0) NOT IN (SELECT id FROM benchmarks_respondent WHERE NOT included)
        GROUP BY item_id, source_id, value
    )
    SELECT item_id, sum(CASE WHEN n = most THEN 1 ELSE 0 END) > 1 FROM votes
    GROUP BY item_id, source_id HAVING count(*) > 1
"""


def disagreements(dataset_id: int) -> list[tuple[int, str]]:
    """Item ids, each with `tie`, `majority` or `adjudicated`. Open ties come first."""
    people = list(Source.objects.filter(dataset_id=dataset_id, who=Who.PEOPLE).values_list("id", flat=True)) or [0]
    ruled = Answer.objects.filter(source__in=Source.objects.filter(dataset_id=dataset_id, who=Who.ADJUDICATOR))
    done = set(ruled.values_list("item_id", flat=True))
    states = {
        item: "adjudicated" if item in done else "tie" if is_tie else "majority"
        for item, is_tie in sorted(query(SQL.format(sources=marks(people)), people))
    }
    return sorted(states.items(), key=lambda entry: ("tie", "majority", "adjudicated").index(entry[1]))


@transaction.atomic
def adjudicate(dataset: Dataset, item_id: int, label: str, researcher_id: int) -> None:
    if label not in dataset.kind.labels(items.load(item_id)):
        raise UserError("That is not one of this item's labels.")
    source, _ = Source.objects.get_or_create(dataset=dataset, who=Who.ADJUDICATOR, name="Adjudication")
    respondent, _ = Respondent.objects.get_or_create(source=source, name=f"researcher-{researcher_id}")
    Answer.objects.filter(item_id=item_id, source=source).update(superseded=True)
    Answer.objects.create(item_id=item_id, source=source, respondent=respondent, value=label, created=time.time())
