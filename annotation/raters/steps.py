"""Rendering the step that a rater is on."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from annotation.raters import answers, flow
from annotation.raters.rater import Ending, Rater, Stage
from annotation.studies.models import Participant
from annotation.studies.page import Showing
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.survey import SURVEY
from benchmarks.store.rows import Status


def render_step(request: HttpRequest, rater: Rater, form: QueryDict | None = None, status: int = 200) -> HttpResponse:
    rules = rater.rules
    stage = Stage.END if rater.ending == Ending.FULL else rater.stage
    template = f"rater/{stage}.html"
    context: dict[str, Any] = {"rules": rules, "step": rater.step, "notice": rater.progress.notice}
    showing = rater.progress.on_screen
    if showing:
        template = f"{rules.page.templates}/task.html"
        context |= rules.page.show(rater.item(showing.item), showing, rules.protocol)
        context |= _around_the_task(rater, showing, form)
    elif stage == Stage.QUESTIONS:
        context["questions"] = rules.page.questions(rules.protocol)
    elif stage == Stage.ATTENTION:
        context |= {"words": flow.ATTENTION_WORDS, "word": flow.attention_word(rater)}
    elif stage == Stage.SURVEY:
        context["asked"] = [(name, SURVEY[name].text, SURVEY[name].labels) for name in rules.protocol.demographics]
    elif stage == Stage.END:
        context["ending"] = rater.ending
        if not rater.is_preview or request.user.is_authenticated:  # anyone with the link can start a preview
            context["code"], context["redirect"] = _hand_back(rater)
    context["preview"] = rater.is_preview
    return _respond(request, template, context, status)


def _around_the_task(rater: Rater, showing: Showing, form: QueryDict | None) -> dict[str, Any]:
    """The heading, the ways out and the clock, which every kind's page has."""
    rules = rater.rules
    progress = rater.progress
    practising = rater.stage == Stage.PRACTICE
    if practising:
        noun = "Practice"
        done = progress.practised
        total = len(rules.practice)
    else:
        noun = rules.page.noun
        done = progress.done - 1 if progress.correcting else progress.done
        total = rules.quota + len(progress.checks)
    context = {
        "heading": f"{noun} {done + 1} of {total}",
        "done": str(done),
        "total": str(total),
        "practising": practising,
        "draft": f"{rater.guard}.{showing.id}",
        "correcting": progress.correcting,
        "can_skip": rater.can_skip,
        "can_flag": Status.FLAGGED in rules.page.ways_out,
        "can_go_back": progress.previous is not None,
        "entered": form,
        "explanation": form.get("explanation", "") if form else showing.explanation,
    }
    limit = answers.time_limit(rater, showing)
    if limit:
        context["seconds_left"] = str(max(round(showing.shown + limit - rater.now), 0))
    return context


def _hand_back(rater: Rater) -> tuple[str, str]:
    protocol = rater.rules.protocol
    platform_id = Participant.objects.filter(id=rater.id).values_list("platform_id", flat=True).first()
    return platform_of(protocol).hand_back(protocol, rater.ending, platform_id or "")


def message(request: HttpRequest, heading: str, text: str, status: int) -> HttpResponse:
    return _respond(request, "rater/message.html", {"heading": heading, "text": text}, status)


def _respond(request: HttpRequest, template: str, context: dict[str, Any], status: int) -> HttpResponse:
    body = render_to_string(template, context)
    if "HTTP_HX_REQUEST" not in request.META:
        body = render_to_string("rater/page.html", context | {"body": body})
    return HttpResponse(body, status=status)
