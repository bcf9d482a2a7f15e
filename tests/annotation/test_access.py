import re

from django.test import Client
from django.urls import get_resolver, reverse

from annotation.datasets import work
from annotation.jobs import queue
from annotation.recruiting import payments
from annotation.studies.models import Assignment, Participant, Study
from benchmarks.store.models import Answer
from tests.support.datasets import solve
from tests.support.raters import ScriptedRater

PUBLIC = {"rater", "health", "sign-in"}


def test_no_route_gives_a_visitor_or_a_rater_anything_of_another(puzzle_study, researcher):
    study = puzzle_study(1, 1, completion_code="SECRETCODE")
    ScriptedRater(f"{study.link}?id=secretperson").start().post(answer="1", explanation="secretrule").post(
        status="gave_up"
    )
    rater = ScriptedRater(study.link).start()
    values = {
        "slug": study.slug,
        "name": "d",
        "file_format": "csv",
        "index": 0,
        "upload": "u",
        "user_id": 1,
        "token": "x-y",
        "pk": study.id,
        "study_id": study.id,
        "item_id": Assignment.objects.first().item_id,
        "participant_id": Participant.objects.earliest("id").id,
        "list_id": payments.make_list(study, "approval", 0).id,
        "answer_id": Answer.objects.first().id,
        "overruling_id": 1,
        "job_id": queue.start("secretjob", work.download, name="none").id,
    }
    routes = {name: entry[0][0][1] for name, entry in get_resolver().reverse_dict.items() if isinstance(name, str)}
    assert len(routes) > 35 and all(getattr(pattern, "name", "included") for pattern in get_resolver().url_patterns)
    form = {"action": "erase", "sure": "on", "state": "closed", "never_pasted": "on"}
    for name, parameters in routes.items():
        url = reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})
        for client in (Client(), rater.client):
            for response in (client.get(url), client.post(url, form), client.patch(url), client.delete(url)):
                assert not re.search("secret(code|person|rule|job)", response.text, re.IGNORECASE), url
                if name not in PUBLIC:
                    last_stop = client.get(response["Location"], follow=True) if response.status_code == 302 else None
                    is_sent_to_sign_in = last_stop and last_stop.request["PATH_INFO"] == "/sign-in/"
                    assert is_sent_to_sign_in or response.status_code == 401, url
    assert (Study.objects.get().state, Answer.objects.count()) == ("open", 2)
    assert "secretrule" in researcher.get(reverse("participant", args=[values["participant_id"]])).text
    assert solve(rater).code


def test_one_raters_form_does_nothing_with_anothers_cookie(puzzle_study):
    link = puzzle_study().link
    first, second = ScriptedRater(link).start(), ScriptedRater(link).start()
    second.page = first.page
    assert solve(second).status == 409 and not Answer.objects.exists()
