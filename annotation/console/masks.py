"""The responses of a dataset that raters would see masked, for the researcher to read before a study opens."""

from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from annotation.jobs.offload import PATIENCE_SECONDS
from annotation.studies.kept import kept
from benchmarks.kinds.blinding import OWN_NAME
from benchmarks.kinds.preference import masking, pairs
from benchmarks.store.models import Answer, Dataset

RESPONSES_A_PAGE = 20
AROUND_A_MASK = 200  # characters on either side, in a long response


def page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    if not dataset.kind.uses_responses:
        raise Http404
    future, as_of = kept(masking.for_review, (dataset.id,), lambda: _state_of(dataset), request.GET.get("as_of", ""))
    if not wait([future], PATIENCE_SECONDS).done:
        query = urlencode(request.GET.dict() | {"as_of": as_of})
        return render(request, "console/masks.html", {"dataset": dataset, "query": query})
    found = future.result()
    shown = Paginator(found, RESPONSES_A_PAGE).get_page(request.GET.get("page"))
    left_out = sum(1 for response in found if response.obstacle)
    context = {"dataset": dataset, "page": shown, "rows": list(_rows(list(shown))), "left_out": left_out}
    return render(request, "console/masks.html", context)


def _state_of(dataset: Dataset) -> str:
    """Votes do not change it."""
    return f"{dataset.revision}-{dataset.responses().count()}"


def _rows(found: Sequence[masking.Masked]) -> Iterator[dict[str, Any]]:
    answers = Answer.objects.select_related("item").in_bulk([response.answer_id for response in found])
    for response in found:
        answer = answers.get(response.answer_id)
        if not answer or answer.value is None:  # it was removed after the list was made
            continue
        prompt = answer.item.content.get("text", "")
        asked = pairs.all_asked(prompt, answer.value)
        written = "\n\n".join(text for role, text in pairs.turns(answer.value) if role != "user")
        turns = pairs.blinded_turns(answer.value, [response.model], asked)
        pieces = "\n\n".join(text for by_user, text in turns if not by_user).split(OWN_NAME)
        yield {"response": response, "item": answer.item, "written": written, "pieces": _shortened(pieces)}


def _shortened(pieces: Sequence[str]) -> list[str]:
    """The texts between the masks, without what is far from any."""
    shortened = []
    for index, piece in enumerate(pieces):
        head = piece[:AROUND_A_MASK] if index > 0 else ""
        tail = piece[-AROUND_A_MASK:] if index < len(pieces) - 1 else ""
        shortened.append(piece if len(piece) <= 2 * AROUND_A_MASK else f"{head} … {tail}")
    return shortened
