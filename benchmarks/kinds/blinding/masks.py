"""Masking the names with which a response gives away its model, and telling when that is not enough."""

import re
from collections.abc import Iterable, Iterator, Sequence

from benchmarks.kinds.blinding import introductions
from benchmarks.kinds.blinding.introductions import REACH, SENTENCE_END, STRANGER, setting_of
from benchmarks.kinds.blinding.names import FAMILY_OF, UNMISTAKABLE, Identity, Mention, identity_of, mentions

OWN_NAME = "[name removed]"
CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
SITE = re.compile(r"(?<![a-z])([a-z]{3,20})\.(?:com|ai)\b")


def masked(response: str, *models: str, prompt: str = "") -> str:
    """Give both models of a pair. The same words then get the same masks, whichever of the two wrote them."""
    found = [mention for model in models for mention in _giveaways(response, identity_of(model), prompt)]
    return _with_masks(response, found)


def obstacle(response: str, model: str, prompt: str) -> str:
    """Why a mask would not hide the model, or would spoil the response. Empty if it can be blinded."""
    identity = identity_of(model)
    found = _giveaways(response, identity, prompt)
    if not found:
        return ""
    names = {mention.name for mention in found}
    if any(_says(prompt, name) for name in names):
        return "the prompt has the name that is masked"
    shown = _with_masks(response, found)
    if not re.search(r"\w", shown.replace(OWN_NAME, "")):
        return "the name is the whole response"
    if any(OWN_NAME in code for code in CODE.findall(shown)):
        return "the mask is inside code"
    families = identity.families | {mention.family for mention in found}
    own_names = {name.lower() for name, family in FAMILY_OF.items() if family in families}
    if own_names.intersection(SITE.findall(shown.lower())):
        return "a web address still has the name"
    return ""


def _with_masks(text: str, found: Iterable[Mention]) -> str:
    """Names that touch, such as "Google Gemini", get one mask."""
    pieces: list[str] = []
    end = 0
    for mention in sorted(found, key=lambda mention: mention.start):
        between = text[end : mention.start]
        if not pieces or between not in ("", " "):
            pieces += [between, OWN_NAME]
        end = max(end, mention.end)
    return "".join(pieces) + text[end:]


def _giveaways(text: str, identity: Identity, prompt: str) -> list[Mention]:
    named = list(mentions(text, identity.guesses))
    found = list(_in_full(text, identity, prompt))
    if "AI" in text or "language model" in text or "chatbot" in text:
        for stranger in STRANGER.finditer(text):
            if stranger[1] not in FAMILY_OF and not _says(prompt, stranger[1]):
                found.append(Mention(stranger.start(1), stranger.end(1), stranger[1]))
    if not named:
        return found

    asked_about = _families_in(prompt)
    named = _without_roles(named, identity, prompt)
    introduced = _introduced(text, named, identity)
    found += introduced
    # What it claims to be counts as its own, even wrongly: raters would believe it.
    own = identity.families | {mention.family for mention in introduced}
    is_a_survey = any(mention.family and mention.family not in own for mention in named)
    for index, mention in enumerate(named):
        if mention.family in asked_about or not (mention.family in own or mention.name in identity.guesses):
            continue
        neighbours = named[max(index - 1, 0) : index + 2]
        is_plain = not is_a_survey and _can_only_be_the_model(mention, neighbours, identity, text)
        if is_plain or introductions.hints(mention, setting_of(mention, text), text):
            found.append(mention)
    return found


def _says(prompt: str, name: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(name.lower())}(?![a-z])", prompt.lower()))


def _families_in(prompt: str) -> set[object]:
    """People type "chatgpt" and "gemini" without capitals too."""
    lowered = prompt.lower()
    return {family for name, family in FAMILY_OF.items() if name.lower() in lowered and _says(prompt, name)}


def _without_roles(named: Sequence[Mention], identity: Identity, prompt: str) -> list[Mention]:
    """Another's name that the prompt supplies, as in "You are Claude, a chef", tells nothing about a known model."""
    if not identity.families:
        return list(named)
    others = {mention.name for mention in named if mention.family not in identity.families}
    roles = {name for name in others - identity.guesses if _says(prompt, name)}
    return [mention for mention in named if mention.name not in roles]


def _in_full(text: str, identity: Identity, prompt: str) -> Iterator[Mention]:
    if identity.whole and identity.whole in text.lower() and identity.whole not in prompt.lower():
        for found in re.finditer(rf"(?<!\w){re.escape(identity.whole)}(?!\w)", text, re.IGNORECASE):
            yield Mention(found.start(), found.end(), found[0])


def _introduced(text: str, named: Sequence[Mention], identity: Identity) -> list[Mention]:
    """The names in introductions, with those that the same sentence adds: "I am X, made by Y"."""
    introduced: list[Mention] = []
    for mention in named:
        if introductions.introduces(mention, setting_of(mention, text)):
            introduced.append(mention)
        elif introduced and _share_a_sentence(introduced[-1], mention, text):
            is_related = mention.family == introduced[-1].family or mention.family in identity.families
            if is_related or introductions.continues(text[introduced[-1].end : mention.start]):
                introduced.append(mention)
    return introduced


def _share_a_sentence(one: Mention, other: Mention, text: str) -> bool:
    start, end = min(one.end, other.end), max(one.start, other.start)
    return end - start < REACH and not SENTENCE_END.search(text, start, end)


def _can_only_be_the_model(mention: Mention, neighbours: Sequence[Mention], identity: Identity, text: str) -> bool:
    """In any language: a coined name, the source's own version, or a model beside its maker."""
    if not mention.family:
        return False
    if UNMISTAKABLE.match(mention.name + mention.tail):
        return True
    if not mention.is_a_maker and re.findall(r"\d+", mention.tail)[:1] == [identity.version]:
        return True
    return any(
        other.family == mention.family
        and other.is_a_maker != mention.is_a_maker
        and _share_a_sentence(mention, other, text)
        for other in neighbours
    )
