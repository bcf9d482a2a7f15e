"""Rendering the step that a rater is on."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from annotation.raters import answers, flow
from annotation.raters.rater import Ending, Rater, Stage
from annotation.studies.models import Participant
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.survey import SURVEY
from benchmarks.store.rows import Status


def render_step(request: HttpRequest, rater: Rater, form: QueryDict | None = None, status: int = 200) -> HttpResponse:
    rules, progress = rater.rules, rater.progress
    stage = Stage.END if rater.ending == Ending.FULL else rater.stage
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
            "entered": form,
            "explanation": form.get("explanation", "") if form else showing.explanation,
        }
        if limit := answers.time_limit(rater, showing):
            context["seconds_left"] = str(max(round(showing.shown + limit - rater.now), 0))
        template = f"{rules.page.templates}/task.html"
    elif stage == Stage.QUESTIONS:
        context["questions"] = rules.page.questions(rules.protocol)
    elif stage == Stage.ATTENTION:
        context |= {"words": flow.ATTENTION_WORDS, "word": flow.attention_word(rater)}
    elif stage == Stage.SURVEY:
        context["asked"] = [(name, SURVEY[name].text, SURVEY[name].labels) for name in rules.protocol.demographics]
    elif stage == Stage.END:
        context["ending"] = rater.ending
        if not rater.is_preview or request.user.is_authenticated:  # anyone with the link can start a preview
            person = Participant.objects.filter(id=rater.id).values_list("platform_id", flat=True).first() or ""
            context["code"], context["redirect"] = platform_of(rules.protocol).hand_back(
                rules.protocol, rater.ending, person
            )
    context["preview"] = rater.is_preview
    return _respond(request, template, context, status)


def message(request: HttpRequest, heading: str, text: str, status: int) -> HttpResponse:
    return _respond(request, "rater/message.html", {"heading": heading, "text": text}, status)


def _respond(request: HttpRequest, template: str, context: dict[str, Any], status: int) -> HttpResponse:
    body = render_to_string(template, context)
    if "HTTP_HX_REQUEST" not in request.META:
        body = render_to_string("rater/page.html", context | {"body": body})
    return HttpResponse(body, status=status)
