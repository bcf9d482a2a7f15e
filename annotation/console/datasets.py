from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.jobs.models import Job
from annotation.studies import training
from annotation.studies.models import Study
from annotation.studies.page import get_page
from benchmarks.store import items, overruling
from benchmarks.store.models import Answer, Dataset, Entry, Item, Overruling

MOST_ANSWERS_SHOWN = 500


def home(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.objects.filter(hidden=False).annotate(sources=Count("source")).order_by("name")
    studies = Study.ready().select_related("dataset").order_by("-id")
    return render(
        request,
        "console/home.html",
        {"datasets": datasets, "studies": studies, "jobs": Job.objects.order_by("-id")[:5]},
    )


def item_list(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    # Counted and paged by the index alone, which cannot tell an unfinished import's items from the rest.
    found = Item.with_pending.filter(dataset=dataset).order_by("key", "ask").values_list("id", flat=True)
    if dataset.kind.audit_ask:
        found = found.exclude(ask=dataset.kind.audit_ask)
    search = request.GET.get("q", "").replace("\0", "").strip()
    if search:
        found = found.filter(key__icontains=search)
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    ids = list(page)
    shown = Item.objects.filter(id__in=ids).order_by("key", "ask").defer("solution")
    tallies = Answer.objects.current().filter(item__in=ids).values("item")
    by_item = {row["item"]: row["count"] for row in tallies.annotate(count=Count("id"))}
    rows = [(item, by_item.get(item.id, 0)) for item in shown]
    return render(request, "console/items.html", {"dataset": dataset, "page": page, "rows": rows, "search": search})


def item(request: HttpRequest, item_id: int) -> HttpResponse:
    dataset = get_object_or_404(Item.objects.only("dataset"), id=item_id, dataset__in=Dataset.objects.all()).dataset
    if request.method == "POST":
        if "unmark" in request.POST:
            training.unmark(dataset, item_id)
        else:
            training.mark_as_check(dataset, item_id, request.POST.get("label", ""))
            messages.success(
                request, "This is now a check. To give it to a study that exists, edit that study and set its checks."
            )
        return redirect("item", item_id)
    shown = items.load(item_id)
    found = Answer.objects.current().filter(item_id=item_id).select_related("source", "respondent")
    answers = list(found.defer("detail").order_by("source", "respondent", "trial", "attempt")[:MOST_ANSWERS_SHOWN])
    page = get_page(dataset.kind.part_for(shown).name).for_asks([shown.ask])
    context = {"dataset": dataset, "item": shown, "answers": answers, "total": found.count(), "page": page}
    retiring = Entry.objects.filter(action=Entry.Action.RETIRE, change__item=item_id)
    context["retirement"] = retiring.values_list("number", flat=True).first()
    context["labels"] = dataset.kind.labels(shown)
    overrulable = [answer for answer in answers if overruling.can_overrule(shown, answer)]
    context["overrulable"] = {answer.id for answer in overrulable}
    context["acceptable"] = {
        answer.id
        for answer in overrulable
        if answer.score != 1 and dataset.kind.spelling(shown, answer.value, answer.raw)
    }
    records = Overruling.objects.filter(item_id=item_id).select_related("answer__source", "answer__respondent")
    context["overrulings"] = records.order_by("-id")
    templates = [f"{page.templates}/item.html", "console/item.html"]
    return render(request, templates, context | page.describe(shown, answers))


def picture(request: HttpRequest, item_id: int, name: str) -> HttpResponse:
    dataset = get_object_or_404(Item.objects.only("dataset"), id=item_id).dataset
    shown = items.load(item_id)
    return HttpResponse(get_page(dataset.kind.part_for(shown).name).picture(shown, name), "image/png")
