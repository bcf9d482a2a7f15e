"""`evenfield run`, where a model writes responses to prompts."""

from functools import partial

from benchmarks.llm.endpoint import Endpoint, user
from benchmarks.llm.running import Plan, Work
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset
from benchmarks.store.prompts import stored_prompts
from benchmarks.store.rows import AnswerRow


def is_wanted(dataset: Dataset, settings: Answering) -> bool:
    """A dataset of prompts alone has nothing to judge yet."""
    return settings.respond or (dataset.provisional and not Answer.objects.of(dataset.id).exists())


def plan(dataset: Dataset, settings: Answering) -> Plan:
    settings = settings.with_usual_temperature()

    def work(prompt: InContext, respondent: str) -> Work:
        return partial(_respond, prompt, respondent, settings)

    return Plan(
        source=settings.label or settings.model,
        settings=settings,
        item_ids=[prompt.id for prompt in stored_prompts(dataset.id)],
        respondents=settings.sample_names(),
        work=work,
        calls=(1, 1),
        about="responding",
    )


def _respond(prompt: InContext, respondent: str, settings: Answering, endpoint: Endpoint) -> list[AnswerRow]:
    messages = [user(prompt.content["text"])]
    reply = endpoint.ask(messages, settings.temperature or 0)
    row = AnswerRow(prompt.key, reply.spoken, respondent=respondent, status=reply.status, detail={"prompt": messages})
    if reply.status or reply.text != reply.spoken:
        row.raw = reply.text
    return [row]
