"""The judgments that can be asked for: their wording, labels and guidelines."""

from benchmarks.questions.types import Choice, Option


def _yes_no(yes: str, no: str = "") -> tuple[Option, Option]:
    """A file may also give the ask's own word, or its opposite."""
    return Option("yes", "Yes", f"true y t 1 1.0 {yes}"), Option("no", "No", f"false n f 0 0.0 not_{yes} {no}")


BY_EVIDENCE = """\
Go by the evidence shown, not by what you know. **Supported** means that it backs every part of the claim; \
**refuted**, that it contradicts some part; otherwise there is **not enough evidence**. If no evidence is shown, look \
the claim up in sources that you trust.

Given the evidence *“The Orla bridge opened in 1931 and carries two rail lines”*:

- *“The Orla bridge carries trains”* is **supported**.
- *“The Orla bridge opened in 1940”* is **refuted**.
- *“The Orla bridge is a steel rail bridge”* has **not enough evidence**: nothing is said about steel.
"""
SUPPORTED = Choice(
    text="Does the evidence support the claim?",
    options=(
        Option("supported", "Supported", "true yes 1 1.0 supports support"),
        Option("refuted", "Refuted", "false no 0 0.0 refutes refute contradicted contradicts"),
        Option(
            "insufficient",
            "Not enough evidence",
            "unknown nei insufficient_information insufficient_evidence not_enough_info not_enough_information "
            "not_enough_evidence",
        ),
    ),
    guidelines=BY_EVIDENCE,
)

ASKS = {
    "verifiable": Choice(
        text="Does the sentence state something that could be checked?",
        options=_yes_no("verifiable", "unverifiable"),
        guidelines="""\
Answer **yes** if any part of the highlighted sentence is a specific statement that evidence could show to be true or \
false. It does not matter whether it is true, or whether it answers the question. Opinions, advice, guesses and \
general introductions are **no**.

- *“The charming town has had a ferry since 1902”*: **yes**. The date can be checked, although the charm cannot.
- *“You should book early”*: **no**. It is advice.
- *“There are several things to consider”*: **no**. It only introduces what follows.
""",
    ),
    "entailed": Choice(
        text="Does the claim follow from the sentence?",
        options=_yes_no("entailed"),
        guidelines="""\
Suppose that the response is true. Answer **yes** if the claim must then be true too, going by the highlighted \
sentence, the text around it and the question. Words in [brackets] were filled in from that context, and must be right \
as well. Do not use your own knowledge.

Given *“Ines Varga founded the choir. She led it for a decade and may return”*:

- *“Ines Varga led the choir for ten years”*: **yes**. The context says who “she” is.
- *“Ines Varga will return to the choir”*: **no**. “May” has become “will”.
- *“Ines Varga is a singer”*: **no**. It is likely, but it is not said.
""",
    ),
    "supported": SUPPORTED,
    "relevant": Choice(
        text="Does the claim help to answer the question?",
        options=_yes_no("relevant", "irrelevant"),
        guidelines="""\
Answer **yes** if the claim answers part of the question, or explains or backs up an answer. It does not matter \
whether the claim is true.

For the question *“Why does bread rise?”*:

- *“Yeast gives off carbon dioxide”*: **yes**.
- *“Gluten traps gas in dough”*: **yes**. It is part of the explanation.
- *“Rye bread is popular in Finland”*: **no**. It is about bread, but not about why it rises.
""",
    ),
    "covered": Choice(
        text="Do the claims cover this element?",
        options=(
            Option("explicit", "They state it", "explicitly stated"),
            Option("implicit", "They imply it", "implicitly implied"),
            Option("no", "Not covered", "false not_covered uncovered"),
        ),
        guidelines="""\
An element is one piece of what the sentence says. Look for it in the claims, taken together. They **state** it if one \
of them says it, in any words. They **imply** it if it follows from them without being said.

Given the single claim *“The museum reopened in May”*:

- The element *“The museum opened again in May”* is **stated**.
- The element *“The museum had been closed”* is **implied**.
- The element *“The museum is worth a visit”* is **not covered**.
""",
    ),
    # These two look to a rater just like `supported`: only the claim and the evidence differ.
    "full_supported": SUPPORTED,
    "cross_supported": SUPPORTED,
}
DECONTEXTUALIZATION = ("supported", "full_supported", "cross_supported")
# What is written about a sentence or a claim, rather than judged. The claims themselves answer the sentence's own ask.
ELEMENTS, FULL_CLAIM = "elements", "full_claim"
