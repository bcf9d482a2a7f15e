"""A study's methods paragraph, from its real figures. What only the researcher knows is marked to fill in."""

from collections import Counter
from importlib.metadata import version

from annotation.quality import monitoring
from annotation.studies.models import Participant, Study
from benchmarks.errors import counted
from benchmarks.store.history import corrections_in_words
from benchmarks.store.models import Answer
from benchmarks.store.rows import MISSING, Role

SMALLEST_GROUP_NAMED = 5  # a rarer answer could identify someone


def paragraph(study: Study) -> str:
    rules, seen = study.rules, monitoring.summarise(study.id)
    protocol, (arrived, consented, _, finished) = rules.protocol, (count for _, count in seen.funnel)
    kept = Answer.objects.filter(
        source=study.source, item__role=Role.SCORED, superseded=False, respondent__included=True
    )
    kept = kept.exclude(status__in=MISSING)
    people, items, answers = (kept.values(column).distinct().count() for column in ("respondent", "item", "showing"))
    everyone = Participant.objects.filter(study=study)
    excluded = everyone.filter(respondent__included=False).count()
    via = "on Prolific" if protocol.platform == "prolific" else "through [FILL IN: where and how]"
    sentences = [
        f"We recruited participants {via} [FILL IN: dates, eligibility and ethics approval].",
        f"Of {arrived:,} who opened the study, {consented:,} consented and {finished:,} finished"
        + (f" (a completion rate of {finished / consented:.0%})." if consented else "."),
        f"The study used {'a random sample of ' * bool(protocol.sample)}{counted(seen.items, 'item')} of "
        f"{study.dataset.name}{''.join(f', with {tag} {value}' for tag, value in protocol.only.items())}.",
        f"Each item was to be answered by {counted(protocol.raters_per_item, 'participant')}."
        if seen.wanted == seen.items * protocol.raters_per_item
        else f"Its budget was {counted(seen.wanted, 'answer')}.",
        "Each participant got "
        f"up to {counted(rules.quota, 'item')} in random order, with {counted(protocol.budget, 'attempt')} at each.",
        f"Training consisted of written instructions, {counted(len(rules.practice), 'practice item')} with feedback "
        "and comprehension questions."
        if protocol.practice
        else "Participants got written instructions, and no practice.",
        f"Each also got {counted(protocol.checks or 0, 'unmarked check item')} and "
        f"{counted(protocol.attention_checks, 'attention check')}, which are not scored.",
        (n := protocol.exclude_after_failed_checks) and f"Anyone who failed {counted(n, 'check')} was excluded.",
        f"We excluded {counted(excluded, 'participant')} from the analysis [FILL IN: reasons], which did not affect "
        "their pay, and report the results both ways."
        if excluded
        else "Nobody was excluded.",
        f"The analysis uses {counted(answers, 'answer')} by {counted(people, 'participant')} "
        f"to {counted(items, 'item')}.",
        seen.median_minutes and f"The median time to finish was {seen.median_minutes:.1f} minutes.",
        f"Participants were paid {protocol.payment:.2f} {protocol.currency}, or {seen.hourly_pay:.2f} an hour at the "
        "median, [FILL IN: any bonuses]."
        if seen.hourly_pay
        else "[FILL IN: pay.]",
        _demographics(list(everyone.filter(respondent__included=True).values_list("demographics", flat=True))),
        study.version > 1 and f"The protocol had {study.version} versions; this is the last [FILL IN: what changed].",
        corrections_in_words(study.dataset),
        rules.page.kind.methods_for(study.dataset_id),
        f"Data were collected and analysed with Evenfield {version('evenfield')}.",
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)


def _demographics(everyone: list[dict[str, str]]) -> str:
    parts = []
    for name in ("age", "gender", "sex", "education", "first_language", "language", "country", "country_of_residence"):
        given = [own[name] for own in everyone if name in own]
        if len(given) >= SMALLEST_GROUP_NAMED and all(map(str.isdecimal, given)):
            parts.append(f"median {name} {sorted(map(int, given))[len(given) // 2]}")
        elif common := [f"{value} {n}" for value, n in Counter(given).most_common(4) if n >= SMALLEST_GROUP_NAMED]:
            parts.append(f"{name.replace('_', ' ')} (of {len(given)}): {', '.join(common)}")
    return f"Demographics: {'; '.join(parts)}." if parts else "[FILL IN: who the participants were.]"
