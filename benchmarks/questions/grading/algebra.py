"""A program that says whether two formulas are equal. `symbolic.py` runs it, and nothing imports it.

It reads a JSON list of a key and a formula, both in LaTeX, from each line, and answers true, false or null. Only
math-verify's grammar for LaTeX sees a reply. Its reader of plain expressions, which calls `eval`, is never used.
"""

import faulthandler
import json
import os
import signal
import sys
from functools import lru_cache
from typing import Any

from latex2sympy2_extended import NormalizationConfig, normalize_latex
from math_verify import verify
from math_verify.parser import parse_latex_cached
from sympy import Basic, Pow, postorder_traversal

CPU_SECONDS = 1  # not by the clock, so that a busy machine gives the same grades
LAST_RESORT_SECONDS = 10
IDLE_SECONDS = 600
LARGEST_EXPONENT = 100_000
# Units are already off, and this library would take the t of 4t for one.
NORMALISING = NormalizationConfig(units=False, malformed_operators=True, boxed="none")
WARMING_UP = (r"\frac{\sqrt{2}}{2}\pi + x^{2}", r"(x+1)(x-1) - \sin(y)"), (r"(0, 1]", r"x = 2, y = 3")


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch and carry on."""


@lru_cache(maxsize=1000)
def parsed(latex: str) -> Any:
    return parse_latex_cached(normalize_latex(latex, NORMALISING))


def is_enormous(formula: Any) -> bool:
    # From the inside out, so that each exponent is known to be small before it is worked out.
    parts = postorder_traversal(formula) if isinstance(formula, Basic) else ()
    return any(isinstance(part, Pow) and part.exp.is_number and abs(part.exp.n(5)) > LARGEST_EXPONENT for part in parts)


def equal(key: str, formula: str) -> bool | None:
    """None if the formula cannot be read."""
    try:
        stated = parsed(formula)
    except Exception:  # the grammar raises nothing narrower
        return None
    try:
        right = parsed(key)
        if is_enormous(stated) or is_enormous(right):
            return bool(stated == right)
        return verify(right, stated, allow_set_relation_comp=True, timeout_seconds=None)
    except Exception:
        return False


def within_the_limit(key: str, formula: str) -> bool | None:
    if sys.platform == "win32":  # it has no timer of CPU time, so the last resort serves
        return equal(key, formula)
    try:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        verdict = equal(key, formula)
        signal.setitimer(signal.ITIMER_PROF, 0)
    except OutOfTime:
        return None
    return verdict


def give_up(*_: object) -> None:
    raise OutOfTime


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, give_up)
        os.nice(5)
    for pair in WARMING_UP:  # the first comparison loads much, which must not count against a reply
        equal(*pair)
    print("ready", flush=True)
    faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(LAST_RESORT_SECONDS, exit=True)
        print(json.dumps(within_the_limit(*json.loads(line))), flush=True)
        faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)


if __name__ == "__main__":
    main()
