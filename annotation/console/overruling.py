from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation.jobs.offload import offload
from benchmarks.errors import UserError, counted
from benchmarks.store import overruling
from benchmarks.store.models import Answer, Overruling


@require_POST
def overrule(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = get_object_or_404(Answer, id=answer_id)
    grade = request.POST.get("grade")
    by = request.user.get_username()
    if grade == "accept":
        changed = offload(overruling.accept_spelling, answer_id, by).result()
        messages.success(request, f"That spelling is now right for everyone. {counted(changed, 'grade')} changed.")
    elif grade in ("right", "wrong"):
        overruling.overrule(answer_id, grade == "right", by)
        messages.success(request, f"That answer now counts as {grade}.")
    else:
        raise UserError("Choose right or wrong.")
    return redirect("item", answer.item_id)


@require_POST
def undo(request: HttpRequest, overruling_id: int) -> HttpResponse:
    record = get_object_or_404(Overruling, id=overruling_id)
    offload(overruling.undo, record.id, request.user.get_username()).result()
    messages.success(request, "Undone. The rule's grade counts again.")
    return redirect("item", record.item_id)
