import logging
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotation import entry, flow
from annotation.models import Study
from annotation.page import Incomplete
from annotation.rater import Ending, Rater, Stage
from benchmarks.rows import Status

COOKIE, COOKIE_SECONDS = "rater", 90 * 24 * 3600
STALE = "That page was out of date, so nothing on it was saved or overwritten. This is where you are now."
NO_COOKIE = (
    "This study needs a cookie to keep your place, and your browser did not send it. Allow cookies for this site, "
    "or open the link in an ordinary window of its own, and then reload."
)
NOT_SAVED = "Your last step could not be saved just now. Nothing is lost: reload this page in a moment to try again."


@login_not_required
@csrf_exempt  # every form carries `Rater.step`, which is secret
@require_http_methods(["GET", "HEAD", "POST"])
def study(request: HttpRequest, slug: str) -> HttpResponse:
    try:
        return _submit(request, slug) if request.method == "POST" else _arrive(request, slug)
    except Error:
        logging.getLogger(__name__).exception("A rater's step was not saved")
        return message(request, "Please try again", NOT_SAVED, 503)


def _arrive(request: HttpRequest, slug: str) -> HttpResponse:
    found = Study.objects.filter(slug=slug).exclude(state=Study.State.PREPARING).first()
    if not found:
        return message(request, "No such study", "Please check that the link is complete.", 404)
    rater = entry.arrive(found, request.COOKIES.get(COOKIE, ""))
    response = render_step(request, rater)
    response.set_cookie(
        COOKIE,
        rater.token,
        COOKIE_SECONDS,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _submit(request: HttpRequest, slug: str) -> HttpResponse:
    form, by_htmx = request.POST, "HTTP_HX_REQUEST" in request.META  # read before the lock: a sender may be slow
    with transaction.atomic():
        rater = entry.find(slug, request.COOKIES.get(COOKIE, ""))
        if not rater:
            return message(request, "Cookies are off", NO_COOKIE, 409)
        try:
            flow.submit(rater, form)
        except Incomplete as error:
            rater.progress.notice = ("bad", str(error))
            return render_step(request, rater, form, 422)
        except flow.Stale:
            rater.progress.notice = ("", STALE)
            return render_step(request, rater, status=409)
        if by_htmx:
            rater.progress.shown_step = rater.progress.step
        rater.save_own_step()
    return render_step(request, rater) if by_htmx else HttpResponseRedirect(request.get_full_path(), status=303)


def render_step(request: HttpRequest, rater: Rater, form: QueryDict | None = None, status: int = 200) -> HttpResponse:
    rules, progress = rater.rules, rater.progress
    stage = Stage.END if rater.ending else rater.stage
    context: dict[str, Any] = {"rules": rules, "step": rater.step, "notice": progress.notice}
    template = f"rater/{stage}.html"
    if showing := progress.on_screen:
        practising = stage == Stage.PRACTICE
        done = progress.practised if practising else progress.done - progress.correcting
        total = len(rules.practice) if practising else rules.quota + len(progress.checks)
        context |= rules.page.show(rater.item(showing.item), showing, rules.protocol)
        context |= {
            "heading": f"{'Practice' if practising else rules.page.noun} {done + 1} of {total}",
            "done": str(done),
            "total": str(total),
            "practising": practising,
            "draft": f"{rater.guard}.{showing.id}",
            "correcting": progress.correcting,
            "can_skip": rater.can_skip,
            "can_flag": Status.FLAGGED in rules.page.ways_out,
            "can_go_back": progress.previous is not None,
            "explanation": form.get("explanation", "") if form else showing.explanation,
        }
        template = f"kinds/{rules.page.kind.name}/task.html"
    elif stage == Stage.QUESTIONS:
        context["questions"] = rules.page.questions(rules.protocol)
    elif rater.ending == Ending.COMPLETE:
        context["code"] = rules.protocol.completion_code
    context["ending"] = rater.ending
    return _respond(request, template, context, status)


def message(request: HttpRequest, heading: str, text: str, status: int) -> HttpResponse:
    return _respond(request, "rater/message.html", {"heading": heading, "text": text}, status)


def _respond(request: HttpRequest, template: str, context: dict[str, Any], status: int) -> HttpResponse:
    body = render_to_string(template, context)
    if "HTTP_HX_REQUEST" not in request.META:
        body = render_to_string("rater/page.html", context | {"body": body})
    return HttpResponse(body, status=status)
