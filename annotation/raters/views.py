import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotation.raters import entry, flow, rate, sequence
from annotation.raters.rater import Rater, Stage, decode_progress
from annotation.raters.steps import message, render_step
from annotation.studies.models import Study
from annotation.studies.page import Incomplete
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.platforms.link import TurnedAway
from benchmarks.questions.grading import symbolic
from benchmarks.store.models import Item

COOKIE = "rater"
COOKIE_SECONDS = 90 * 24 * 3600
STALE = "That page was out of date, so nothing on it was saved or overwritten. This is where you are now."
NO_COOKIE = (
    "This study needs a cookie to keep your place, and your browser did not send it. Allow cookies for this site, "
    "or open the link in an ordinary window of its own, and then reload."
)
ERASED = "This study no longer has a record of you. Please contact the researcher."
WITHDRAWN = "The researcher has withdrawn this study. If you are owed pay for it, please contact them."
NO_STUDY = "Please check that the link is complete. If it is, the study has been withdrawn."
TOO_FAST = f"A participant may send {rate.REQUESTS_A_MINUTE:,} requests a minute. Nothing is lost: reload in a minute."
NOT_SAVED = "Your last step could not be saved just now. Nothing is lost: reload this page in a moment to try again."
BEING_READ = "Your formula is still being read. Nothing is lost: reload this page in a moment to go on."
PATIENCE_SECONDS = 3
_may_wait = threading.BoundedSemaphore(symbolic.MOST_PROCESSES)


@login_not_required
@csrf_exempt  # every form carries `Rater.step`, which is secret
@require_http_methods(["GET", "HEAD", "POST"])
def study(request: HttpRequest, slug: str) -> HttpResponse:
    pause = rate.seconds_to_wait(request.COOKIES.get(COOKIE, ""))
    if pause:
        refusal = message(request, "Too many requests", TOO_FAST, 429)
        refusal["Retry-After"] = pause
        return refusal
    try:
        if request.method == "POST":
            return _once_graded(request, lambda: _submit(request, slug))
        return _arrive(request, slug)
    except entry.StudyWithdrawn:
        return _withdrawn(request)
    except (Error, Item.DoesNotExist):  # on PostgreSQL, an item can go between two statements of a step
        logging.getLogger(__name__).exception("A rater's step was not saved")
        return message(request, "Please try again", NOT_SAVED, 503)


def _once_graded(request: HttpRequest, step: Callable[[], HttpResponse]) -> HttpResponse:
    """A step that needs formulas compared gives up its lock, and is taken again when they have been.

    Few threads may wait for that, and not for long. Otherwise the page is told to send its form again.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with symbolic.without_waiting():
                return step()
        except symbolic.Undecided as undecided:
            comparison = undecided.comparison
        if _may_wait.acquire(blocking=False):
            wait([comparison], deadline - time.monotonic())
            _may_wait.release()
        if not comparison.done():
            return message(request, "One moment", BEING_READ, 503)


def _withdrawn(request: HttpRequest) -> HttpResponse:
    status = 409 if request.method == "POST" else 404  # the page shows a 409, and would send its form again for a 404
    return message(request, "This study has been withdrawn", WITHDRAWN, status)


def _no_study(request: HttpRequest, slug: str) -> HttpResponse:
    """Nothing is left of a deleted study, so only a form or a cookie tells its link from a mistyped one."""
    if request.method == "POST" or COOKIE in request.COOKIES or Study.objects.filter(slug=slug).exists():
        return _withdrawn(request)
    return message(request, "No such study", NO_STUDY, 404)


def _arrive(request: HttpRequest, slug: str) -> HttpResponse:
    study = Study.ready().filter(slug=slug).first()
    if not study:
        return _no_study(request, slug)
    protocol = study.rules.protocol
    try:
        identity = platform_of(protocol).identify(protocol, request.GET)
        if identity and identity.is_preview:
            return HttpResponseRedirect(f"{request.path}preview/?restart")
        rater = entry.arrive(study, request.COOKIES.get(COOKIE, ""), identity)
    except TurnedAway as reason:
        return message(request, "We cannot let you in", str(reason), 400)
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
    form = request.POST  # read before the lock: a sender may be slow
    by_htmx = "HTTP_HX_REQUEST" in request.META
    connection.health_check_done = by_htmx  # saves a round trip: if the database was restarted, the page sends again
    with transaction.atomic():
        rater = entry.find(slug, request.COOKIES.get(COOKIE, ""))
        if not rater:
            return _no_rater(request, slug)
        if rater.study_state == Study.State.PREPARING:
            return _withdrawn(request)
        if request.GET and not str(form.get("step")).startswith(rater.guard):  # another tab has another person's link
            return HttpResponse(headers={"HX-Refresh": "true"}) if by_htmx else _reload(request)
        refusal = _try(request, rater, form)
        if refusal:
            return refusal
        if by_htmx:
            rater.progress.shown_step = rater.progress.step
        rater.save_own_step()
    return render_step(request, rater) if by_htmx else _reload(request)


def _no_rater(request: HttpRequest, slug: str) -> HttpResponse:
    if not Study.ready().filter(slug=slug).exists():
        return _withdrawn(request)
    if COOKIE not in request.COOKIES:
        return message(request, "Cookies are off", NO_COOKIE, 409)
    return message(request, "Your place is gone", ERASED, 409)


def _reload(request: HttpRequest) -> HttpResponse:
    return HttpResponseRedirect(request.get_full_path(), status=303)


def _try(request: HttpRequest, rater: Rater, form: QueryDict) -> HttpResponse | None:
    try:
        flow.submit(rater, form)
    except Incomplete as error:
        rater.progress.notice = ("bad", str(error))
        return render_step(request, rater, form, 422)
    except flow.Stale:
        rater.progress.notice = ("", STALE)
        return render_step(request, rater, status=409)
    return None


@login_not_required
@csrf_exempt
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    return _once_graded(request, lambda: _preview(request, slug))


def _preview(request: HttpRequest, slug: str) -> HttpResponse:
    """The real steps, in a transaction that is always undone. The place in the study is kept in the session."""
    study = Study.ready().filter(slug=slug).first()
    if not study:
        return _no_study(request, slug)
    if not request.user.is_authenticated and not platform_of(study.rules.protocol).sends_previews:
        return redirect_to_login(request.path)
    form = request.POST  # read before the lock: a sender may be slow
    key = f"preview-{slug}-{study.version}"
    if "restart" in request.GET or key not in request.session:
        request.session[key] = [secrets.token_hex(24), Stage.CONSENT, "", "{}"]
    if "restart" in request.GET:
        return HttpResponseRedirect(request.path)
    token, stage, ending, progress = request.session[key]
    # Anyone with the link can start a preview, so only a researcher's goes on past the practice to real items.
    state = Study.State.OPEN if request.user.is_authenticated else Study.State.CLOSED
    rater = Rater(0, token, 0, False, stage, ending, state, decode_progress(progress), study.rules)
    refusal = None
    with transaction.atomic():
        if request.method == "POST":
            refusal = _try(request, rater, form)
        else:
            sequence.catch_up_with_corrections(rater)
        transaction.set_rollback(True)
    if refusal:
        return refusal
    request.session[key] = [token, rater.stage, rater.ending, rater.progress.to_json()]
    return render_step(request, rater)
