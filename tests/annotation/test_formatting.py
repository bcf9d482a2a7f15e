import json
import re
import time
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.kinds.highlight import highlighted
from annotation.site.formatting import direction_of, formatted, plain
from benchmarks import limits
from tests.support.datasets import read_table
from tests.support.rendering import assert_nothing_lost, copies, seen, text_of


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 = 24 and a*b*c and (a)*b*(c) and 2 * 3 * 4",
        "x**2 + y**2, f(*args, **kwargs), *.py and *.txt, /* note */ 长*宽*高",
        "__init__ and _private_ and snake_case_name and ____",
        "- 5 degrees",
        "> 5\n+ 3\n* 2",
        "7. seven\n3. three\n3) again\n007. Bond",
        r"\( is an opening, \\ a break, \{ a brace and \* a star, in C:\new\_x",
        "&amp; &lt; &#65; H<sub>2</sub>O ~5 km to ~~10~~ km",
        "[text](https://example.org) ![pic](a.png) <https://example.org>\n[1]: https://example.org",
        "# of days = 5",
        "#### 72",
        "x = 1\n# Add one\nx += 1",
        "Total\n---\n12\n===",
        "def f():\n    if x:\n\treturn  1",
        "It costs $5, or $10 with tax.",
        "From $5-$10, US$3 or 4$, and $ 5 + $ 6.",
        "5$ or 6$, $1,000/$2,000 and $5/month or 60$",
        r"$5 \times 3 = $15, and $2 \times 3 = $ 6",
        "Luigi ($$), Mario ($$), and $$ or $$$",
        "echo $HOME/$USER $a+$b ${x}${y}",
        r"See \[1\] and \[citation needed\].",
        "Pay $5,$6 or $7; $8:$9",
        "`a' and `b'",
        "| a | b |\n|---|---|\n| |x| | 2 |",
    ],
)
def test_what_is_not_plainly_markup_is_shown_as_typed(text):
    page = formatted(text)
    (only,) = copies(page)
    assert "\n".join(text_of(line) for line in only.iter() if line.tag in ("p", "li")) == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a **b *it* d** *so.* ***e***", "a <strong>b <em>it</em> d</strong> <em>so.</em> <strong><em>e</em></strong>"),
        ("这是**重点**内容", "这是<strong>重点</strong>内容"),
        ("Use `a*b*c $x$`.", 'Use <code dir="ltr">a*b*c $x$</code>.'),
        ("## Plan", '<p class="heading" dir="ltr">Plan</p>'),
        ("```py\n  **a**\n\n  $x$\n```", "<small>py</small><code>  **a**\n\n  $x$</code></pre>"),
        ("```\nnever closed", "<code>never closed</code></pre>"),
        ("a | b\n--|--:\n`x|y` | 2", '<code dir="ltr">x|y</code></span></td><td class="right">'),
    ],
)
def test_markdown_is_formatted_and_can_be_seen_as_typed(text, html):
    page = formatted(text)
    assert html in page
    assert len(copies(page)) == 2


@pytest.mark.parametrize("delimited", ["${}$", "$${}$$", r"\({}\)", r"\[{}\]", "$$\n{}\n$$", "\\[\n{}\n\\]"])
def test_a_formula_is_typeset_in_each_delimiter(delimited):
    page = formatted("For $5: " + delimited.format(r"\frac{a_1}{2} < f*g*h") + " and $6.")
    assert seen(page) == "For $5: a12<f*g*h and $6."
    assert "<mfrac><mrow><msub><mi>a</mi><mn>1</mn></msub></mrow><mrow><mn>2</mn></mrow></mfrac>" in page


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        ("y\n=\nmx\n+ b", "y=mx+b"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "(1234)"),
        (r"\begin{align} a &= 1 \\ b &= 2 \end{align}", "a=1b=2"),
        (r"\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}", "a=1b=2"),
        (r"\{x\} \boxed{5\%} \$3", "{x}5%$3"),
        (r"\text{<b>x</b>}", "<b>x</b>"),
    ],
)
def test_a_formula_shows_its_own_characters(latex, shown):
    (math,) = copies(formatted(f"$${latex}$$"))[0].iter("math")
    assert text_of(math) == shown


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{/x}{a}",
        r"\style{color:red}{a}",
        r"\class{primary}{a}",
        r"\color{white}{a}",
        r"1\phantom{0}",
        r"1\hspace{-9em}2",
        r"\rule{99em}{99em}",
        r"\cancel{2}",
        r"\unknown{a}",
        r"\frac{1}",
        r"\frac{1}{2",
        r"a} + b",
        r"50% + 1",
        r"2^10",
        r"a & b",
        r"a \\ b",
        r"\text{a {b} c}",
        r"\begin{array}{c|c} 1 & 2 \end{array}",
        r"\def\a{bb}\a",
        r"\unicode{xD800}",
        "{" * 900 + "a" + "}" * 900,
        "a+" * limits.FORMULA_CHARACTERS_SHOWN + "a",
    ],
    ids=lambda latex: latex[:30],
)
def test_a_formula_that_cannot_be_drawn_faithfully_is_shown_as_typed(latex):
    page = formatted(rf"\({latex}\)")
    assert seen(page) == rf"\({latex}\)" and "<math" not in page


PIECES = [*"ab1 \n*_`|<>&#-$^{}[]\\\"'", "**", "```", "\n\n", "|-|\n", r"\(", r"\)", "<img src=x>", "&#x3C;"]
COMMANDS = [r"\text{", r"\href{", r"\frac", r"\left", r"\hspace{", r"\begin{cases}", r"\end{cases}", r"\verb", r"\tag{"]


@given(st.lists(st.sampled_from(PIECES + COMMANDS), max_size=30).map("".join), st.sampled_from(["{}", "$${}$$"]))
def test_no_text_brings_markup_of_its_own_or_loses_a_letter(text, frame):
    text = frame.format(text)
    page = formatted(text)
    for element in copies(page)[0].iter():
        assert re.fullmatch(r"div|p|ul|li|span|strong|em|code|pre|small|hr|table|t[rhd]|m[a-z]+", element.tag)
        assert not {"href", "src", "style", "id"} & set(element.attrib)
    assert "".join(text_of(copies(page)[-1]).split()) == "".join(text.split())
    if "<math" not in page:
        assert re.findall(r"\w", seen(page)) == re.findall(r"\w", text)


@pytest.mark.parametrize(
    "unit", ["$", "$a", r"\(", r"\[a", "**a ", "*a ", "`a", "```\n", "|a\n", "|-", "- a\n", " ", "a", "$x^{}$ ", "\n"]
)
def test_no_text_takes_long(unit):
    text = "# " + "".join(unit.replace("{}", f"{{{number}}}") for number in range(limits.FORMATTED_CHARACTERS))
    started = time.process_time()
    formatted(text[: limits.FORMATTED_CHARACTERS])
    assert time.process_time() - started < 2


def test_plain_text_is_not_formatted_and_prose_does_not_tell_who_wrote_it():
    assert seen(plain("**a** $x$\n  - b")) == "**a** $x$\n  - b"
    assert plain("It is.\n\nSo 2*3.") == formatted("It is.\n\nSo 2*3.")


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Python هي لغة برمجة", "rtl"),
        ("Microsoft Visual Studio هو برنامج", "rtl"),
        ("iPhone הוא טלפון", "rtl"),
        ("مرحبا means hello", "ltr"),
        ("-5", "ltr"),
    ],
)
def test_a_text_runs_as_most_of_its_words_do(text, direction):
    assert direction_of(text) == direction


def test_a_list_or_a_table_has_one_direction():
    page = copies(formatted("- Python\n- تقع على نهر النيل\n\n| ID | المدينة |\n|--|--|\n| -5 | القاهرة |"))[0]
    assert [(block.tag, block.get("dir")) for block in page] == [("ul", "rtl"), ("table", "rtl")]
    assert [span.get("dir") for span in page.iter("span") if span.text == "-5"] == ["ltr"]


def test_two_thousand_long_responses_leave_little_in_memory():
    formatted("$x$")
    tracemalloc.start()
    for number in range(2000):
        highlighted(f"**Response {number}** 🚀\n\n" + "It goes on and on. " * 500, "It goes on and on.")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 12 * limits.MB


def lines_of(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def llmfao(folder):
    return [row["result"] for row in lines_of(folder / "results.jsonl")]


def claimify(folder):
    responses = {}
    for row in read_table(folder / "data.csv"):
        responses.setdefault(row["answer_id"], []).append(row["sentence"])
    return ["\n".join(sentences) for sentences in responses.values()]


def factcheck_bench(folder):
    texts = []
    for row in lines_of(folder / "factcheck-GPT-benchmark.jsonl"):
        texts.append(row["response"])
        for sentence in dict(row["sentences"]).values():
            for passages in sentence["auto_evidence"]:
                texts += map(str, passages) if isinstance(passages, list) else [passages]
    return texts


def math_replies(folder):
    return [text for row in lines_of(folder / "math_cot_50.jsonl") for text in (row["question"], *row["response"])]


def mmlu_pro_replies(folder):
    texts = []
    for path in folder.glob("*.json"):
        for row in json.loads(path.read_text()):
            texts += [row["question"], *row["options"], row.get("model_outputs") or row["generated_text"]]
    return texts


@pytest.mark.parametrize("read", [llmfao, claimify, factcheck_bench, math_replies, mmlu_pro_replies])
def test_no_letter_digit_or_operator_of_a_public_dataset_is_lost(data, read):
    texts = read(data / read.__name__.replace("_", "-"))
    assert len(texts) > 300
    for text in texts:
        assert_nothing_lost(text, formatted(text))


def test_nearly_all_of_real_maths_is_typeset(data):
    pages = [formatted(text) for text in math_replies(data / "math-replies")]
    left_as_typed = sum(len(re.findall(r"\\[(\[]", seen(page))) for page in pages)
    assert left_as_typed < 0.02 * sum(page.count("<math") for page in pages)
