"""Telling a formula from words, and writing one that was typed as LaTeX."""

import re

MOST_CHARACTERS = 1000
DEEPEST_NESTING = 20

FUNCTIONS = r"sqrt|arcsin|arccos|arctan|sinh|cosh|tanh|sin|cos|tan|cot|sec|csc|log|ln|exp"
CONSTANTS = r"pi|theta|alpha|beta|lambda|infinity|inf"
_SHORT_WORDS = "is|of|to|or|be|at|in|by|so|it|as|an|on|if|no|we|he|my|and|the|are|was|for|not|has|get|got|its|per|but"
# One piece of a formula. Several letters are variables only beside a digit or an operator.
TERM = rf"""
    \\(?:begin|end|mathbb|operatorname)\{{\w+\}} | \\[a-zA-Z]+ | \\[^a-zA-Z]
    | \d(?:[.']?\d)*+ | \.\d++
    | (?<![^\W\d])(?<![a-z]')(?:(?:{FUNCTIONS})[a-z]?|{CONSTANTS}|[a-zA-Z\u0370-\u03ff](?!'[a-z]))(?![^\W\d_])
    | (?!(?:{_SHORT_WORDS})\b)
      (?:(?<=[\d^+*/=}}])|(?<=[-+=]\ )|(?<![^\W\d])(?=[a-z]{{2,3}}(?:[+^/=}}]|\ [-+=]\ )))
      [a-z]{{2,3}}(?![^\W\d])
    | [-+*/^_=<>()\[\]{{}}|&%°,×÷±√∞≤≥≠≈∪∩] | (?<=[\d)])! | (?<=\d):(?=\d) | (?<=[a-z])'(?=\()
"""
RUN = re.compile(rf"(?:{TERM})(?:\ ?(?:{TERM}))*+", re.VERBOSE)
SURELY_MATHS = re.compile(
    rf"""\\[a-zA-Z{{]|[\^√π∞≤≥]|\b(?:{FUNCTIONS})\(|^\d+_\{{?\d+\}}?$|\dpi\b|\bpi/
    |^[(\[].*\d.*,.*[)\]]$|^-?\d+(?:,\ ?-?\d+)+$|^-?\d+[a-ruw-z]$|^-?\d+t$|^-[a-z]$
    |(?:\d|\b[a-z]|\d[a-z]|\))\ ?[+*=<>]\ ?[-\w(]
    |(?:\b[a-z]|\d[a-z]|\))\ ?[-/]\ ?(?:\d|[a-z]\b|\()|\d\ ?[-/]\ ?\d*[a-z]\b""",
    re.VERBOSE,
)
SYMBOLS = str.maketrans(
    {"×": r"\times ", "÷": r"\div ", "±": r"\pm ", "π": r"\pi ", "θ": r"\theta ", "∞": r"\infty ", "√": r"\sqrt "}
    | {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∪": r"\cup ", "∩": r"\cap ", "°": "", "%": r"\%"}
)
TYPED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\*\*", "^"),
        (r"\+/?-", r"\\pm "),
        (r"<=", r"\\le "),
        (r">=", r"\\ge "),
        (r"(?<=[)\]]) ?U ?(?=[(\[])", r"\\cup "),
        (r"(?<![\\a-zA-Z])inf(?:inity)?\b", r"\\infty "),
        (rf"(?<![\\a-zA-Z])({FUNCTIONS}|pi|theta|alpha|beta|lambda)(?![a-z]{{2}})", r"\\\1 "),
        (r"(\\sqrt|\^) *(-?\d+(?:\.\d+)?|-?[a-z])", r"\1{\2}"),
    )
]
BRACKETED_ARGUMENT = re.compile(r"(\\sqrt|\^) *\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)")
# What a run of maths picks up from the sentence around it: a dash, a bullet, "a" and "I".
EDGES = re.compile(r"^(?:[ *_|&%)\]}>]|- |[aAI] (?![-+*/^=<>]))+|(?:[-+*/_=|&(\[{< ]|(?<=[^-+*/^=] )[aI])+$")


def trimmed(run: str) -> str:
    text = EDGES.sub("", run)
    if text.count("(") > text.count(")") + text.count("]"):  # an aside whose words ended the run
        text = text.rpartition("(")[0].strip() or text.lstrip("(")
    return text.rstrip(")") if "(" not in text and "[" not in text else text


def is_all_maths(text: str) -> bool:
    """Of a text that `numbers.tidied` has been through."""
    return len(text) <= MOST_CHARACTERS and bool(RUN.fullmatch(text))


def is_formula(text: str) -> bool:
    """Whether a key is one. Dates, scores and names such as B-52 or C++ are not."""
    return bool(SURELY_MATHS.search(text[:MOST_CHARACTERS])) and (is_all_maths(text) or text.startswith("\\"))


def is_well_formed(text: str) -> bool:
    """Brackets need not be of one sort, as in the interval (0, 1]."""
    depth = 0
    for bracket in re.findall(r"[(\[{}\])]", text[: MOST_CHARACTERS + 1]):
        depth += 1 if bracket in "([{" else -1
        if not 0 <= depth <= DEEPEST_NESTING:
            return False
    return depth == 0 and len(text) <= MOST_CHARACTERS


def as_latex(text: str) -> str:
    """`2*sqrt(3)` and `x^(n+1)` as the grammar needs them. LaTeX stays as it is."""
    text = text.translate(SYMBOLS)
    for pattern, replacement in TYPED:
        text = pattern.sub(replacement, text)
    for _ in range(3):
        text = BRACKETED_ARGUMENT.sub(r"\1{\2}", text)
    return " ".join(text.split())
