"""Models are asked to end with `Answer:`, and people are not, so that label tells them apart."""

import re

LABEL = re.compile(
    r"""(?:^[ \t]{0,3}(?:\#{1,6}\ )?|(?<=[.!?]\ ))
    (?P<opening>[*_`]{0,3})(?:final\ )?answer(?P<closing>[*_`]{0,3}[:：](?:[*_`]{1,3}(?!\S))?)\s*""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def without_answer_label(reply: str) -> str:
    """The answer itself stays. So do labels in the middle, as in a list of questions and answers."""
    labels = list(LABEL.finditer(reply))
    if not labels:
        return reply
    shown = _without(labels[-1], reply)
    if len(labels) > 1 and labels[0].start() == 0:
        shown = _without(labels[0], shown)
    return shown.strip() or reply


def _without(label: re.Match[str], reply: str) -> str:
    line, newline, rest = reply[label.end() :].partition("\n")
    if label["opening"] and label["opening"] not in label["closing"]:  # as in **Answer: Oslo**
        line = line.replace(label["opening"][::-1], "", 1)
    return reply[: label.start()] + line + newline + rest
