import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.questions.grading import symbolic
from benchmarks.questions.grading.maths import why_unclear
from benchmarks.questions.grading.values import Key
from tests.support.grading import graded, misgraded, written


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (
            "1000",
            [
                "1,000",
                "1000.00",
                "1 000",
                "1'000",
                "1e3",
                "10^3",
                "1 \\times 10^{3}",
                "1k",
                "one thousand",
                "a thousand",
                "€1.000,00",
                "1\u202f000",
                "１０００",
                "It is 10 times 100, so $1,000.",
                "\\boxed{\\$1,\\!000}",
                "10³",
            ],
            ["1.000", "1000 or 2", "2 or 1000", "-1000", "", "1000x", "10", "1,0000", "100,0", "1000 million"],
        ),
        (
            "18",
            [
                "$18",
                "18.0",
                " 18 dollars",
                "18kg",
                "eighteen",
                "#### 18\nNext: 4",
                "x = 18",
                "9 * 2 = 18",
                "18th",
                "+18",
                "The answer is 9 * 2 = 18.",
                "Answer: 18, since 9 x 2.",
                "18\n\nThat is 9 times 2.",
                "She makes 18 a day.",
                "**Final Answer:** Janet makes **$18** every 7 days.",
                '{"answer": 18, "confidence": 0.9}',
                "about 18",
                "Answer: She has 16 eggs.\nShe sells 9.\nSo she makes 18.",
                "#### 1. Count\nThere are 18.",
                "18 m/s^2",
                "So she has 18.\n\nQuestion: And Tom?\nHe has 4.",
                "\\boxed{18 \\text{ cm}^2}",
                "\\boxed{18^\\circ}",
                "\\boxed{\\frac{36}{2}}",
                "The answer is:\n\n$$\n18\n$$\n\nThat took 3 steps.",
                "<answer>18</answer> 5",
                "- Total: 18",
                "So she makes 18. Let me know if you have one more!",
                "In 1990, 18 people came.",
            ],
            [
                "180",
                "18.5",
                "1.8",
                "16-18",
                "16–18",
                "17, 18",
                "17 or 18",
                "between 16 and 18",
                "not 18",
                "1/18",
                "18π",
                "\\boxed{17} or \\boxed{18}",
                "\\boxed{17, 18}",
                "Answer: 18 or 19",
                "Answer: 18 (or 19)",
                "2^{18}",
                "The answer is 20, not 18.",
                "\\sqrt{18}",
                "more than 18",
                "Answer: 17\nSome get 18.",
                "18 1/2",
                "18 pi",
                "It could be 17, 18 or 19.",
                "Answer: 18, 19, 20",
                "<think>18</think>",
                "18 dollars or 19 dollars",
            ],
        ),
        ("-0.5", ["-.5", "−0.50", "x = -$0.5", "-1/2", "\\frac{-1}{2}", "-\\dfrac12", "negative 0.5", "-½"], ["0.5"]),
        (
            "0.5",
            ["1/2", "50%", "a half", "one half", "0,5", "1/2 or 50%", "½", "5e-1"],
            ["5", "50", "0.51", "1/2 or 2"],
        ),
        ("25%", ["25", "0.25", "25 percent", "25\\%", "1/4"], ["2.5%", "0.25%", "2500"]),
        ("\\frac{2}{3}", ["2/3", "4/6", "0.667", "0.6666666666666666", "two thirds"], ["0.7", "0.666", "3/2", "2"]),
        ("1\\frac{1}{10}", ["1.1", "11/10", "1 1/10", "\\boxed{1 \\frac{1}{10}}"], ["0.1", "1/10"]),
        ("2.5", ["2½", "two and a half", "two point five", "5/2"], ["2.54", "25", "2"]),
        ("0.00001", ["1e-05", "1 × 10⁻⁵", "10^{-5}"], ["0.000012", "0", "0.0000104"]),
        ("0.30000000000000004", ["0.3"], ["0.31"]),
        ("12345678901234567890", ["12,345,678,901,234,567,890"], ["12345678901234567891"]),
        ("100000", ["1,00,000", "1 lakh", "10万", "100K"], ["100 K"]),
        ("5 km", ["5", "5km", "5 kilometres", "It is five kilometers."], ["5 m", "5 miles", "50 km"]),
        ("1,2", ["1.2", "1,2", "2, 1", "x = 1 or x = 2"], ["1", "12"]),
        (
            "x^2-1",
            [
                "x**2 - 1",
                "(x+1)(x-1)",
                "(x - 1) (x + 1)",
                "x² − 1",
                "-1 + x^2",
                "The answer is $x^2 - 1$.",
                "y = x^2-1",
                "So we get x^2 - 1, as expected.",
                "Answer: x^2 - 1 (a difference of squares)",
            ],
            ["x^2", "x^2+1", "1-x^2", "y^2-1", "x^2-1 or x^2+1", "x^2-1+x", "I do not know"],
        ),
        (
            "2\\sqrt{3}",
            ["2*sqrt(3)", "2√3", "sqrt(12)", "2 sqrt 3", "2 x sqrt(3)", "2 root 3", "$2\\sqrt3$ cm", "2√3 ≈ 3.46"],
            ["2", "3", "3\\sqrt{2}"],
        ),
        (
            "7\\pi",
            ["7π", "7 pi", "7*pi", "It is **7π cm²**.", "\\boxed{7\\pi \\text{ square units}}"],
            ["7", "22", "\\pi"],
        ),
        ("4t", ["4*t", "4 t", "\\boxed{4t}"], ["4", "4t+1"]),
        ("(0, 1]", ["(0,1]", "\\left(0, 1\\right]", "0 < x <= 1"], ["(0, 1)", "[0, 1]", "0, 1"]),
        ("(3, -1)", ["(3,-1)", "The point is $(3, -1)$.", "x = 3, y = -1"], ["(-1, 3)", "3"]),
        (
            "-2, 5",
            ["5, -2", "\\boxed{-2} and \\boxed{5}", "The roots are -2 and 5.", "-2,5", "x₁ = 5, x₂ = −2"],
            ["5", "-2", "-2, 5, 7"],
        ),
        ("y = 2x + 3", ["y=3+2x", "The line is $y = 2x + 3$."], ["y = 2x - 3"]),
        ("(-\\infty, 2) \\cup (3, \\infty)", ["(-inf, 2) U (3, inf)", "(-∞,2)∪(3,∞)"], ["(2, 3)"]),
        ("1 \\pm \\sqrt{19}", ["1 +/- sqrt(19)", "\\boxed{1+\\sqrt{19}, 1-\\sqrt{19}}"], ["1+\\sqrt{19}"]),
        ("\\{1, 2, 4\\}", ["k can be 1, 2, or 4.", "4,2,1"], ["1, 2"]),
        ("52_8", ["52", "52₈", "\\boxed{52_{8}}"], ["52_{10}", "42"]),
        ("864 \\mbox{ cm}^2", ["864", "864 cm²", "The area is 864 square centimeters."], ["864 m²"]),
        ("\\frac{5}{12}", ["5/12 ≈ 0.42", "It is 5/12, since 15 of the 36 outcomes work."], ["0.42"]),
        (
            "64",
            [
                *(
                    "that's 64",
                    "$64/day",
                    "64. He buys 16 glasses.",
                    "So it is 64.\n\nLet me know about the 3 steps!",
                    "| **Total** | 16 | **$64** |",
                    "He pays $64 for 8 pairs.",
                    "He pays $64 instead of $80.",
                    "He pays $64, saving $16.",
                ),
                *(
                    "The total is $64: $40 and $24.",
                    "So it is $64.\n\n**Check:** 64 / 8 = 8",
                    "It is 64 m, or 0.064 km.",
                ),
                *(
                    "The answer is 80. Wait, I forgot the discount. So he pays $64.",
                    "He had 30, got 34 more, giving 64.",
                ),
                "The answer is 64. If there were no discount, the answer would be 80.",
            ],
            ["Answer: 64\n\nActually, I made an error. The total is $48.", "I can't tell if it's 64."],
        ),
        ("\\frac{1}{8}", ["0.125"], ["37/297"]),
        ("37/297", ["0.125"], ["1/8"]),
        ("3+4i", ["4i + 3"], ["3-4i", "3"]),
        ("2^{10}", ["1024", "2^10", "1,024"], ["20", "210"]),
        (
            "\\begin{pmatrix} 1 \\\\ 2 \\end{pmatrix}",
            [
                "\\boxed{\\begin{pmatrix}1\\\\2\\end{pmatrix}}",
                "(1, 2)",
                "So\n$$\n\\begin{pmatrix}\n1 \\\\\n2\n\\end{pmatrix}\n$$",
            ],
            ["\\boxed{\\begin{pmatrix}2\\\\1\\end{pmatrix}}"],
        ),
    ],
)
def test_numbers_and_formulas_are_compared_by_value(key, right, wrong):
    assert misgraded(written(key), right, wrong) == []


@pytest.mark.parametrize(
    ("text", "key", "reply"),
    [
        ("What does she earn in 7 days?", "18", "She makes 18 dollars over the 7 days."),
        ("When did Emma come out?", "1815", "In December 1815, in 3 volumes. A second edition followed in 1833."),
        ("How many dozen eggs?", "5", "5 dozen"),
        ("What is the total, in millions?", "3", "$3 million"),
    ],
)
def test_the_question_says_which_number_is_meant(text, key, reply):
    assert graded(written(key, text), reply).score == 1


@pytest.mark.parametrize(
    ("rule", "keys"),
    [
        ("number", ["7", "-1,250.5", "1/2", "25%", "$18", "5 km", "\\frac{1}{9}", "3 million", "90^\\circ"]),
        ("formula", ["x+1", "4a-2", "2\\sqrt{3}", "(0, 1]", "3,5,7", "n(n+1)/2", "e^x", "x = 5", "\\pi"]),
        ("text", ["Seven", "C++", "B-52", "AC/DC", "1939-45", "4:30 p.m.", "1960s", "50 Cent", "R2-D2", "4 July", "x"]),
        ("text", ["2020-01-31", "3 blind mice", "\\text{Evelyn}", "X-ray", "M*A*S*H", "one thousand, two hundred"]),
    ],
)
def test_the_key_chooses_the_rule(rule, keys):
    assert {key: written(key).solution["rule"] for key in keys} == dict.fromkeys(keys, rule)


@given(st.fractions(-(10**7), 10**7, max_denominator=1000), st.sampled_from(["{}", "Answer: {}.", "\\boxed{{{}}}"]))
def test_a_number_is_itself_and_not_its_neighbour(number, form):
    item = written(f"{number.numerator}/{number.denominator}")
    spellings = [str(number), f"\\frac{{{number.numerator * 3}}}{{{number.denominator * 3}}}", repr(float(number))]
    assert misgraded(item, map(form.format, spellings), [form.format(number + Fraction(1, 1001))]) == []


@pytest.mark.parametrize(
    ("key", "clear", "unclear"),
    [
        (
            "18",
            [
                "18",
                "17.5",
                "3,5",
                "1,250",
                "$18 (9 x 2)",
                "about 18 days",
                "eighteen",
                "3/8",
                "1 1/2",
                "70k",
                "2^3",
                "minus 5",
                "x = 4",
                "I think 18",
                "3.142",
                "18.",
            ],
            [
                "17 or 18",
                "17-18",
                "17, 18",
                "17 18",
                "1.500",
                "5m",
                "9 x 2",
                "17+1",
                "lots",
                "18/",
                "1.2.3",
                "1,2,3",
                "(18",
                "18 or more",
                "3 and 4",
                "1/0",
                "2 to the 3",
                "9" * 5000,
            ],
        ),
        ("x+1", ["1 + x", "x**2", "sqrt(x)", "5", "2x"], ["x+", "(x+1", "x+1 or x-1", "no idea", "x plus one", "x2-1"]),
        ("5 km", ["5", "5km", "5 m"], ["5k", ".6666..."]),
    ],
)
def test_an_entry_that_could_be_misread_is_sent_back(key, clear, unclear):
    assert [entry for entry in clear if why_unclear(entry, Key(key))] == []
    assert [entry for entry in unclear if not why_unclear(entry, Key(key))] == []


@pytest.mark.parametrize("key", ["18", "x+1", "Paris"])
@pytest.mark.parametrize(
    "reply",
    [
        *("9^9^9^9", "9^{9^{9^{9}}}", "99999999!", "1e999999999", "(x+y+z+1)^{9999}", "\\binom{10^{9}}{10^{8}}"),
        *(unit * (200_000 // len(unit)) for unit in ("(", "[", "{", "\\boxed{", "answer is ", "1,", "1 ", "*", "$")),
        *(unit * (200_000 // len(unit)) for unit in ("9", " a", "\\text{", "Paris or ", "</think>", "\nQ:", "a.")),
        *("(" * 100_000 + "1" + ")" * 100_000, '{"answer":' + "[" * 200_000),
    ],
    ids=lambda reply: reply[:20],
)
def test_a_reply_that_would_take_for_ever_is_wrong(key, reply):
    assert graded(written(key), reply).score == 0 or reply.startswith(key)


def test_a_reply_is_never_run_as_code(tmp_path):
    trace = tmp_path / "trace"
    for code in (f"open({str(trace)!r}, 'w')", f"__import__('os').mkdir({str(trace)!r})"):
        for form in (
            "{}",
            "1+{}",
            "\\text{{{}}}",
            "\\operatorname{{{}}}(1)",
            "\\variable{{{}}}",
            "x_{{{}}}",
            "\\sin({})",
        ):
            assert not symbolic.equal("x+1", form.format(code))
            assert not symbolic.equal(form.format(code), "x+1")
            assert graded(written("x+1"), f"\\boxed{{{form.format(code)}}}").score == 0
    assert not trace.exists()
    assert "sympy" not in sys.modules


def test_comparing_goes_on_after_its_process_is_killed():
    assert symbolic.equal("2x", "x+x")
    for comparer in symbolic._idle:
        comparer.process.kill()
    assert symbolic.equal("3x", "x+x+x")


def test_the_unit_that_was_asked_for_counts():
    assert misgraded(written("13", "How many years will it take?"), ["13", "13 yrs"], ["13 months"]) == []
