from concurrent.futures import wait

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.utils.text import Truncator

from annotation.jobs.offload import PATIENCE_SECONDS
from annotation.quality import adjudication
from annotation.site.formatting import formatted, plain
from annotation.studies.page import get_page
from benchmarks.store import items
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item


def page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    if request.method == "POST":
        chosen = request.POST.get("item", "")
        item_id = get_object_or_404(Item, dataset=dataset, id=chosen if chosen.isdecimal() else 0).id
        adjudication.adjudicate(dataset, item_id, request.POST.get("label", ""), request.user.pk or 0)
        messages.success(request, "Adjudicated. The original ratings are kept.")
        return redirect(request.get_full_path())
    future, as_of = adjudication.pending(dataset, request.GET.get("as_of", ""))
    if not wait([future], PATIENCE_SECONDS).done:
        query = urlencode(request.GET.dict() | {"as_of": as_of})
        return render(request, "console/disagreements.html", {"dataset": dataset, "query": query})
    disputes = adjudication.with_rulings(dataset, future.result())
    shown = Paginator(disputes, 20).get_page(request.GET.get("page"))
    rows = []
    for item_id, state in shown:
        try:
            item = items.load(item_id)
        except Item.DoesNotExist:  # it was deleted after the disputes were worked out
            continue
        # A judge must not sway the label that it is scored against.
        answers = Answer.objects.counted().by_people().filter(item_id=item_id)
        answers = answers.select_related("source", "respondent").order_by("id")
        rows.append((item, _text(dataset, item), state, dataset.kind.labels(item), answers[:30]))
    ties = sum(1 for _, state in disputes if state == "tie")
    context = {"dataset": dataset, "page": shown, "rows": rows, "ties": ties}
    return render(request, "console/disagreements.html", context)


def _text(dataset: Dataset, item: InContext) -> str:
    text = Truncator(item.content.get("text") or item.context.get("text", "")).chars(600)
    if any(get_page(kind.name).is_typed_by_a_person(item) for kind in dataset.kind.parts):
        return plain(text)
    return formatted(text)
