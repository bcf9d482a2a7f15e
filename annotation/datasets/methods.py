"""A study's methods paragraph, from its real figures. What only the researcher knows is marked to fill in."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from statistics import median_high

from annotation.quality import monitoring
from annotation.studies.models import Participant, Study
from benchmarks.errors import counted
from benchmarks.store.history import corrections_in_words
from benchmarks.store.models import Answer
from benchmarks.store.rows import Role

SMALLEST_GROUP_NAMED = 5  # a rarer answer could identify someone
DEMOGRAPHICS = ("age", "gender", "sex", "education", "first_language", "language", "country", "country_of_residence")


def paragraph(study: Study) -> str:
    overview = monitoring.summarise(study.id)
    sentences = [
        *_recruiting(study, overview),
        *_design(study, overview),
        *_training(study),
        *_analysed(study),
        *_time_and_pay(study, overview),
        _demographics(study),
    ]
    if study.version > 1:
        sentences.append(f"The protocol had {study.version} versions; this is the last [FILL IN: what changed].")
    sentences += [
        corrections_in_words(study.dataset),
        study.rules.page.kind.methods_for(study.dataset_id),
        f"Data were collected and analysed with Evenfield {version('evenfield')}.",
    ]
    return " ".join(filter(None, sentences))


def _recruiting(study: Study, overview: monitoring.Overview) -> Iterator[str]:
    via = "on Prolific" if study.protocol.platform == "prolific" else "through [FILL IN: where and how]"
    yield f"We recruited participants {via} [FILL IN: dates, eligibility and ethics approval]."
    arrived, consented, _, finished = (count for _, count in overview.funnel)
    rate = f" (a completion rate of {finished / consented:.0%})" if consented else ""
    yield f"Of {arrived:,} who opened the study, {consented:,} consented and {finished:,} finished{rate}."


def _design(study: Study, overview: monitoring.Overview) -> Iterator[str]:
    protocol = study.protocol
    sample = "a random sample of " if protocol.sample else ""
    tags = "".join(f", with {tag} {value}" for tag, value in protocol.only.items())
    yield f"The study used {sample}{counted(overview.items, 'item')} of {study.dataset.name}{tags}."
    if overview.wanted == overview.items * protocol.raters_per_item:
        yield f"Each item was to be answered by {counted(protocol.raters_per_item, 'participant')}."
    else:
        yield f"Its budget was {counted(overview.wanted, 'answer')}."
    share = counted(study.rules.quota, "item")
    yield f"Each participant got up to {share} in random order, with {counted(protocol.budget, 'attempt')} at each."


def _training(study: Study) -> Iterator[str]:
    protocol = study.protocol
    if protocol.practice:
        practice = counted(len(study.rules.practice), "practice item")
        yield f"Training consisted of written instructions, {practice} with feedback and comprehension questions."
    else:
        yield "Participants got written instructions, and no practice."
    checks = counted(protocol.checks or 0, "unmarked check item")
    yield f"Each also got {checks} and {counted(protocol.attention_checks, 'attention check')}, which are not scored."
    if protocol.exclude_after_failed_checks:
        yield f"Anyone who failed {counted(protocol.exclude_after_failed_checks, 'check')} was excluded."


def _analysed(study: Study) -> Iterator[str]:
    excluded = Participant.objects.filter(study=study, respondent__included=False).count()
    if excluded:
        yield (
            f"We excluded {counted(excluded, 'participant')} from the analysis [FILL IN: reasons], which did not "
            "affect their pay, and report the results both ways."
        )
    else:
        yield "Nobody was excluded."
    used = Answer.objects.counted().given().filter(source=study.source, item__role=Role.SCORED)
    answers = counted(used.values("respondent", "item", "trial").distinct().count(), "answer")
    people = counted(used.values("respondent").distinct().count(), "participant")
    items = counted(used.values("item").distinct().count(), "item")
    yield f"The analysis uses {answers} by {people} to {items}."


def _time_and_pay(study: Study, overview: monitoring.Overview) -> Iterator[str]:
    if overview.median_minutes:
        yield f"The median time to finish was {overview.median_minutes:.1f} minutes."
    if not overview.hourly_pay:
        yield "[FILL IN: pay.]"
        return
    payment = f"{study.protocol.payment:.2f} {study.protocol.currency}"
    hourly = f"{overview.hourly_pay:.2f} an hour"
    yield f"Participants were paid {payment}, or {hourly} at the median, [FILL IN: any bonuses]."


def _demographics(study: Study) -> str:
    included = Participant.objects.filter(study=study, respondent__included=True)
    everyone = list(included.values_list("demographics", flat=True))
    parts = []
    for name in DEMOGRAPHICS:
        replies = [person[name] for person in everyone if name in person]
        common = [f"{reply} {n}" for reply, n in Counter(replies).most_common(4) if n >= SMALLEST_GROUP_NAMED]
        if len(replies) >= SMALLEST_GROUP_NAMED and all(map(str.isdecimal, replies)):
            parts.append(f"median {name} {median_high(map(int, replies))}")
        elif common:
            parts.append(f"{name.replace('_', ' ')} (of {len(replies)}): {', '.join(common)}")
    if not parts:
        return "[FILL IN: who the participants were.]"
    return f"Demographics: {'; '.join(parts)}."
