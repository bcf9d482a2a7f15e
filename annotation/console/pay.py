import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from django import forms
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.console.studies import find
from annotation.jobs.offload import offload
from annotation.raters.rater import Ending
from annotation.recruiting import payments
from annotation.recruiting.models import PayList
from annotation.recruiting.reconcile import reconcile
from annotation.studies.models import Study


class PayForm(forms.Form):
    purpose = forms.ChoiceField(choices=PayList.Purpose.choices, label="List")
    rate = forms.DecimalField(
        required=False,
        min_value=Decimal("0.001"),
        max_value=200,
        decimal_places=3,
        help_text="For each solved item, or for an hour. In pounds or dollars: ten pence is 0.10.",
    )

    def clean_rate(self) -> Decimal:
        if not self.cleaned_data["rate"] and self.cleaned_data.get("purpose") != PayList.Purpose.APPROVAL:
            raise forms.ValidationError("A bonus needs a rate.")
        return self.cleaned_data["rate"] or Decimal(0)


def page(request: HttpRequest, study_id: int) -> HttpResponse:
    """The total is shown first. The ids are shown only once the ledger holds them."""
    study = find(study_id)
    form = PayForm(request.POST or request.GET or None, label_suffix="")
    context: dict[str, Any] = {"study": study, "form": form}
    if form.is_valid() and request.method == "POST":
        return redirect("pay-list", payments.make_list(study, **form.cleaned_data).id)
    if form.is_valid():
        due = payments.owed(study, **form.cleaned_data)
        context["due"] = {"people": len(due), "total": payments.written(sum(due.values()))}
    lists = study.paylist_set.annotate(people=Count("payment"), total=Sum("payment__cents")).order_by("-id")
    context["lists"] = [(pay_list, payments.written(pay_list.total or 0)) for pay_list in lists]
    context["unnamed"] = study.participant_set.filter(ending=Ending.COMPLETE, platform_id="").count()
    return render(request, "console/pay.html", context)


def pay_list(request: HttpRequest, list_id: int) -> HttpResponse:
    listed = get_object_or_404(PayList, id=list_id, study__in=Study.ready())
    if request.POST.get("never_pasted"):
        listed.delete()
        return redirect("pay", listed.study_id)
    total = payments.written(listed.payment_set.aggregate(total=Sum("cents"))["total"] or 0)
    context = {"study": listed.study, "list": listed, "lines": payments.lines(listed), "total": total}
    return render(request, "console/pay_list.html", context)


def reconciliation(request: HttpRequest, study_id: int) -> HttpResponse:
    study = find(study_id)
    findings = None
    file = request.FILES.get("export")
    if file:
        with tempfile.TemporaryDirectory() as scratch:  # it holds personal data, so it is not kept
            path = Path(scratch) / str(file.name)
            path.write_bytes(file.read())
            findings = offload(reconcile, study.id, path).result()
    return render(request, "console/reconcile.html", {"study": study, "findings": findings})
