"""Taking off the Markdown, LaTeX and tags that only dress an answer. What carries meaning stays."""

import re

MARKUP = re.compile(r"[\\*`$<{~]")
_INSIDE = r"((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)"
WRAPPER = re.compile(
    r"\\(text(?:bf|it|rm|tt|sf|normal)?|mbox|math(?:rm|bf|it|sf|tt)|boxed|fbox|bm|boldsymbol|underline) ?\{"
    + _INSIDE
    + r"\}"
)
COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)|\{,\}")
RESPELT = {
    **dict.fromkeys((r"\(", r"\)", r"\[", r"\]", r"\!", r"\$", r"\left", r"\right", r"\displaystyle"), ""),
    **dict.fromkeys((r"\,", r"\;", r"\:", "\\ ", r"\quad", r"\qquad"), " "),
    **dict.fromkeys((r"\dfrac", r"\tfrac", r"\cfrac"), r"\frac"),
    "{,}": ",",
    r"\%": "%",
    r"\&": "&",
    r"\#": "#",
    r"\_": "_",
}
# Stars between two operands multiply them, or raise one to a power.
STRONG = re.compile(r"(?<![\w)*])\*\*++|(?<!\*)\*\*++(?![a-zA-Z\d(]|-\d)")
EMPHASIS = re.compile(r"(?<![\w)*])\*(?=\S)([^*\n]{1,300})(?<=\S)\*(?![\w(])")
DRESSING = re.compile(r"</?(?:b|i|em|strong|code|p|span|(?:final_)?answer)>|[`$]")


def plain(text: str) -> str:
    if not MARKUP.search(text):
        return text.strip()
    if "\\" in text:
        for _ in range(3):  # as deep as wrappers are nested in practice
            text = WRAPPER.sub(_unwrapped, text)
        text = COMMAND.sub(lambda command: RESPELT.get(command[0], command[0]), text)
    text = EMPHASIS.sub(r"\1", STRONG.sub("", text))
    return DRESSING.sub("", text).replace("{,}", ",").replace("~", " ").strip()


def _unwrapped(wrapper: re.Match[str]) -> str:
    is_words = wrapper[1].startswith(("text", "mbox"))
    return f" {wrapper[2].strip()} " if is_words else wrapper[2]
