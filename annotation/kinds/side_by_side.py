"""The researcher's view of a response: each sentence, with every extractor's claims and their labels."""

from collections import Counter, defaultdict
from typing import Any

from annotation.kinds.highlight import with_brackets
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.kinds.claims.subjects import claim_identity, content_of
from benchmarks.store import items
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import ItemRow


def side_by_side(response: InContext) -> dict[str, Any]:
    parts = list(items.every(Item.objects.filter(dataset_id=response.dataset_id).children_of([response.key])))
    by_id = {part.id: part for part in parts}
    claims = {part.identity: part for part in parts if part.identity}
    # By the subject's key, and then by ask and source.
    votes: dict[str, dict[tuple[str, str], Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    outputs: dict[str, dict[str, Answer]] = defaultdict(dict)  # by extractor and sentence
    for answer in Answer.objects.counted().filter(item_id__in=by_id).select_related("source").order_by("source"):
        part = by_id[answer.item_id]
        if part.ask in ASKS and answer.value:
            votes[part.key][part.ask, answer.source.name][answer.value] += 1
        elif not part.ask:
            outputs[answer.source.name][part.key] = answer

    def judged(subject: ItemRow) -> dict[str, Any]:
        verdicts = [
            (ask.replace("_", " "), source, _tally(labels)) for (ask, source), labels in votes[subject.key].items()
        ]
        return {"id": subject.id, "text": with_brackets(content_of(subject).text), "verdicts": verdicts}

    def cell(sentence: ItemRow, output: Answer | None) -> dict[str, Any]:
        if output is None:
            return {"claims": []}
        extraction = output.value or {"claims": [], "outcome": output.status}
        return {
            "claims": [judged(claims[claim_identity(sentence.key, text)]) for text in extraction["claims"]],
            "outcome": extraction["outcome"].replace("_", " "),
            "stages": (output.detail or {}).get("stages"),
        }

    rows = []
    for sentence in parts:
        if sentence.ask or content_of(sentence).type != "sentence":
            continue
        if outputs:
            cells = [cell(sentence, by_sentence.get(sentence.key)) for by_sentence in outputs.values()]
        else:
            imported = [claim for claim in claims.values() if content_of(claim).sentence_key == sentence.key]
            cells = [{"claims": [judged(claim) for claim in imported]}]
        rows.append((judged(sentence), cells))
    return {"extractors": list(outputs) or ["Claims"], "sentences": rows}


def _tally(labels: Counter[str]) -> str:
    return ", ".join(f"{label} ×{count}" if count > 1 else label for label, count in labels.most_common())
