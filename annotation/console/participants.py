from concurrent.futures import wait

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.jobs.offload import PATIENCE_SECONDS
from annotation.quality import monitoring
from annotation.raters import exclusion
from annotation.raters.rater import Rater
from annotation.studies.models import Participant, Study, answers_of
from annotation.upkeep.erasure.copies import others_with_the_id
from annotation.upkeep.erasure.erasing import erase
from benchmarks.errors import UserError
from benchmarks.store.db import to_json


def page(request: HttpRequest, participant_id: int) -> HttpResponse:
    people = Participant.objects.filter(study__in=Study.ready()).select_related("study__dataset", "respondent")
    person = get_object_or_404(people, id=participant_id)
    if request.method == "POST":
        return _act(request, person)
    answers = answers_of(person.id).select_related("item").defer("item__solution").order_by("id")
    shown = Paginator(answers, 100).get_page(request.GET.get("page"))
    context = {
        "person": person,
        "study": person.study,
        "status": monitoring.status_of(person),
        "flags": _flags(person),
        "elsewhere": others_with_the_id(person),
        "page": shown,
        "rows": [(answer, to_json(answer.detail)) for answer in shown],
        "replay": person.study.rules.page.replay,
        "styles": person.study.rules.page.styles,
    }
    return render(request, "console/participant.html", context)


def _flags(person: Participant) -> list[str]:
    future, _ = monitoring.overview(person.study)
    if wait([future], PATIENCE_SECONDS).done:
        for listed in future.result().people:
            if listed.id == person.id:
                return listed.flags
    return ["still being worked out"]


def _act(request: HttpRequest, person: Participant) -> HttpResponse:
    action = request.POST.get("action")
    reason = request.POST.get("reason", "").replace("\0", "").strip()
    if action == "erase" and request.POST.get("sure"):
        return _erase(request, person)
    with transaction.atomic():
        [rater] = Rater.locked("p.id = %s", [person.id])
        if action == "exclude" and reason:
            exclusion.exclude(rater, reason)
        elif action == "include":
            exclusion.include(rater)
        else:
            raise UserError("An exclusion needs a reason, and an erasure needs its box ticked.")
        rater.save()
    return redirect("participant", person.id)


def _erase(request: HttpRequest, person: Participant) -> HttpResponse:
    other_studies = [other.study.name for other in others_with_the_id(person)]
    erase(person)
    messages.success(request, "That participant is erased, and their slots are open again. Backups still hold them.")
    if other_studies:
        messages.warning(request, f"The same id is still in {', '.join(other_studies)}. Erase it there too if need be.")
    return redirect("study", person.study_id)
