"""The judgments that can be asked for: their wording, labels and guidelines."""

from typing import NamedTuple

from benchmarks.questions.grading.labels import spellings


class Ask(NamedTuple):
    question: str
    labels: dict[str, str]  # the first is the good outcome
    spellings: dict[str, str]
    guidelines: str


YES_NO = {"yes": "Yes", "no": "No"}
SUPPORT = {"supported": "Supported", "refuted": "Refuted", "insufficient": "Not enough evidence"}
SUPPORT_SPELLINGS = spellings(
    supported="true yes 1 1.0 supports support",
    refuted="false no 0 0.0 refutes refute contradicted contradicts",
    insufficient="unknown nei insufficient_information insufficient_evidence not_enough_info not_enough_information "
    "not_enough_evidence",
)


def _yes_no(yes: str, no: str = "") -> dict[str, str]:
    return spellings(yes=f"true y t 1 1.0 {yes}", no=f"false n f 0 0.0 not_{yes} {no}")


BY_EVIDENCE = """\
Go by the evidence shown, not by what you know. **Supported** means that it backs every part of the claim; \
**refuted**, that it contradicts some part; otherwise there is **not enough evidence**. If no evidence is shown, look \
the claim up in sources that you trust.

Given the evidence *“The Orla bridge opened in 1931 and carries two rail lines”*:

- *“The Orla bridge carries trains”* is **supported**.
- *“The Orla bridge opened in 1940”* is **refuted**.
- *“The Orla bridge is a steel rail bridge”* has **not enough evidence**: nothing is said about steel.
"""

ASKS = {
    "verifiable": Ask(
        "Does the sentence state something that could be checked?",
        YES_NO,
        _yes_no("verifiable", "unverifiable"),
        """\
Answer **yes** if any part of the highlighted sentence is a specific statement that evidence could show to be true or \
false. It does not matter whether it is true, or whether it answers the question. Opinions, advice, guesses and \
general introductions are **no**.

- *“The charming town has had a ferry since 1902”*: **yes**. The date can be checked, although the charm cannot.
- *“You should book early”*: **no**. It is advice.
- *“There are several things to consider”*: **no**. It only introduces what follows.
""",
    ),
    "entailed": Ask(
        "Does the claim follow from the sentence?",
        YES_NO,
        _yes_no("entailed"),
        """\
Suppose that the response is true. Answer **yes** if the claim must then be true too, going by the highlighted \
sentence, the text around it and the question. Words in [brackets] were filled in from that context, and must be right \
as well. Do not use your own knowledge.

Given *“Ines Varga founded the choir. She led it for a decade and may return”*:

- *“Ines Varga led the choir for ten years”*: **yes**. The context says who “she” is.
- *“Ines Varga will return to the choir”*: **no**. “May” has become “will”.
- *“Ines Varga is a singer”*: **no**. It is likely, but it is not said.
""",
    ),
    "supported": Ask("Does the evidence support the claim?", SUPPORT, SUPPORT_SPELLINGS, BY_EVIDENCE),
    "relevant": Ask(
        "Does the claim help to answer the question?",
        YES_NO,
        _yes_no("relevant", "irrelevant"),
        """\
Answer **yes** if the claim answers part of the question, or explains or backs up an answer. It does not matter \
whether the claim is true.

For the question *“Why does bread rise?”*:

- *“Yeast gives off carbon dioxide”*: **yes**.
- *“Gluten traps gas in dough”*: **yes**. It is part of the explanation.
- *“Rye bread is popular in Finland”*: **no**. It is about bread, but not about why it rises.
""",
    ),
    "covered": Ask(
        "Do the claims cover this element?",
        {"explicit": "They state it", "implicit": "They imply it", "no": "Not covered"},
        spellings(explicit="explicitly stated", implicit="implicitly implied", no="false not_covered uncovered"),
        """\
An element is one piece of what the sentence says. Look for it in the claims, taken together. They **state** it if one \
of them says it, in any words. They **imply** it if it follows from them without being said.

Given the single claim *“The museum reopened in May”*:

- The element *“The museum opened again in May”* is **stated**.
- The element *“The museum had been closed”* is **implied**.
- The element *“The museum is worth a visit”* is **not covered**.
""",
    ),
    # These two look to a rater just like `supported`: only the claim and the evidence differ.
    "full_supported": Ask("Does the evidence support the claim?", SUPPORT, SUPPORT_SPELLINGS, BY_EVIDENCE),
    "cross_supported": Ask("Does the evidence support the claim?", SUPPORT, SUPPORT_SPELLINGS, BY_EVIDENCE),
}
DECONTEXTUALIZATION = ("supported", "full_supported", "cross_supported")
# What is written about a sentence or a claim, rather than judged. The claims themselves answer the sentence's own ask.
ELEMENTS, FULL_CLAIM = "elements", "full_claim"
