import pytest

from benchmarks.kinds.qa.schema import question
from tests.support.grading import graded

CITIES = ["Rome", "Paris", "A small town", "New Paris"]


def picked(reply, choices=CITIES, rule="choice"):
    return graded(question("Q", rule, choices[:1], choices), reply).value


@pytest.mark.parametrize(
    "reply",
    [
        *("B", "b", "(B)", "B.", "[B]", "b)", "**B**", "`B`", "Ｂ", "B) Paris", "B: Paris", "B - Paris", " paris."),
        *(
            "Option B",
            "option (b)",
            "B, Paris",
            "Paris (B)",
            "B\n\nBecause Rome is in Italy.",
            "**B. Paris**\n\nIt is big.",
        ),
        *("Rome is wrong. ANSWER: B", "The answer is (B).", "the answer is b", "The answer is: **B**", "Answer - B"),
        *("**Answer**: B", "__Answer:__ B", "Answer:\n\n```\nB\n```", "The correct option is B.", "Correct answer: B)"),
        *(
            "The best answer is B because Rome is in Italy.",
            "The answer to this question is B.",
            "My answer would be B",
        ),
        *("Answer: A\nNo, wait. Answer: B, as it is older", "Answer: B, and A is too far south.", "Answer: B (not A)"),
        *(
            "The answer is B. A is wrong.",
            "The answer is not A but B.",
            "The answer is B.\nA common wrong answer is A.",
        ),
        *("So it must be Paris.", "I pick B", "I would go with B.", "I think it's B, since Rome is in Italy."),
        *("B is correct.", "Option B is the correct answer.", "A is wrong. B is correct. C is wrong."),
        *("The capital is Paris, not Rome.", "Paris is the capital of France.", "It is Paris. Rome is in Italy."),
        *("\\boxed{B}", "\\boxed{\\mathrm{B}}", "\\boxed{\\text{(B) Paris}}", "$\\boxed{\\text{Paris}}$", "#### B"),
        *("Final Answer: The final answer is $\\boxed{B}$. I hope it is correct.", "<|begin_of_box|>B<|end_of_box|>"),
        *("<answer>\nB\n</answer>", "<ANSWER>(B)</ANSWER>", "[[B]]", "{'answer': 'B'}", "B<|im_end|>\nA"),
        '```json\n{"final_answer": "B", "why": "the answer is A only in Italy"}\n```',
        *("答案是B。", "正解は B です", "La réponse est B.", "Die Antwort lautet B", "Ответ: B", "Respuesta: B"),
        *("The answer is A.</think>B", "<thinking>A?</thinking>\nB", "[THINK]The answer is A[/THINK]B"),
        *("B\n\nQuestion: Where is Rome?\nAnswer: A", "B\n\nQ: Next?\nA: C", "Question: Which?\nAnswer: B"),
        "Let me restate it.\nQuestion: Which is the capital?\nAnswer: B",
        "A) Rome: no, Italy.\nB) Paris: yes.\nC) No.\nD) No.\n\nSo B.",
        "The answer is as follows:\nB",
        "It is the:\n\n**B. Paris**\n\nRome (A) is in Italy.",
        "A. Rome – Incorrect. Italy.\nB. Paris – Correct. France.",
        *("i think its b", "b i think", "Ans: b", '{"choice": "B"}', "La respuesta correcta es la B.", "故选B。"),
        *("A: Paris", "A: Let's think step by step.\nRome is in Italy. That is (B).", "A is tempting, but B is right."),
        *("Answer: A\n\nCorrection: B", "The answer is A. Wait, no: that is Italy. So it must be B."),
        *(
            "The answer is (B). Many students think the answer is (A).",
            "B. Paris\n\nIf it were Italy, the answer would be A.",
        ),
        *(
            "**B. Paris**\n\nWhy not the others?\nA. Rome is in Italy.\nC. Too small.",
            "A. Rome ❌\nB. Paris ✅\nC. No ❌",
        ),
        *("The largest is Paris, followed by Rome.", "Paris is the capital. Rome is in Italy."),
        *("<answer>B</answer><reasoning>Some say the answer is A.</reasoning>", "Hm. <think>Answer: A</think> B"),
        "<|channel|>analysis<|message|>The answer is A?<|end|><|start|>assistant<|channel|>final<|message|>B<|return|>",
    ],
)
def test_the_option_is_found(reply):
    assert picked(reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        *("", "E", "A city of light", "It is not Paris", "The answer is not B", "I do not know.", "I cannot say"),
        "A: I don't know.",
        *("A) Rome, no\nB) Paris, maybe", "<think>The answer is B", "A or B", "A/B", "(A) and (B)", "Rome or Paris"),
        *(
            "Answer: B or A",
            "Answer: either A or B",
            "Answer: (A), (B)",
            "Answer: B and D",
            "Answer: A) Rome or B) Paris",
        ),
        *("\\boxed{A} or \\boxed{B}", "\\boxed{A, B}", "Both A and B are correct.", '{"answer": ["A", "B"]}'),
        *(
            "Answer: B (or maybe D)",
            "The answer is B or possibly A.",
            "Answer: AB",
            "Answer: ABCD",
            "It could be A or B.",
        ),
    ],
)
def test_no_option_or_several_are_unreadable(reply):
    assert picked(reply) is None


@pytest.mark.parametrize(
    ("choices", "reply", "letter"),
    [
        (CITIES, "The answer is a small town.", "C"),
        (CITIES, "Answer: A small town", "C"),
        (CITIES, "It is New Paris", "D"),
        (["O", "AB", "A", "B"], "Answer: A", "A"),
        (["O", "AB", "A", "B"], "The answer is (B).", "B"),
        (["O", "AB", "A", "B"], "b", "B"),
        (["O", "AB", "A", "B"], "Answer: C) A", "C"),
        (["O", "AB", "A", "B"], "Answer: AB", "B"),
        (["O", "AB", "A", "B"], "Answer: O", "A"),
        (["O", "AB", "A", "B"], "She has blood group O.", "A"),
        (["x", "y", "A and B", "z"], "Answer: A and B", "C"),
        (["x", "y", "Both A and B", "z"], "Answer: (C) Both A and B", "C"),
        (["B. cereus", "E. coli", "S. aureus"], "Answer: B. cereus", "A"),
        (["C", "C++", "C#", "Java"], "The answer is C++.", "B"),
        (["-3", "3", "1/2", "0.3"], "The answer is $\\boxed{\\frac{1}{2}}$", "C"),
        (["-3", "3", "1/2", "0.3"], "So the change is -3.", "A"),
        (["x+1", "x-1", "x"], "Answer: $x - 1$", "B"),
        (list("stuvwxyzab"), "The answer is I.", "I"),
        (list("stuvwxyzab"), "Answer: I think it is (C).", "C"),
        (["I only", "II only", "I and II"], "Answer: I and II", "C"),
        (["50", "75"], "Take each:\nA: 50\nB: 75\nSo it must be B.", "B"),
        (["50 km/h", "75 km/h"], "\\boxed{75}", "B"),
        (["True", "False"], "False. Paris is not in Italy.", "B"),
        (["Yes", "No"], "Yes, there is no doubt.", "A"),
    ],
)
def test_options_that_look_like_letters_or_each_other(choices, reply, letter):
    assert picked(reply, choices) == letter


def test_where_several_are_right_all_must_be_picked():
    item = question("Q", "several", ["Paris", "New Paris"], CITIES)
    for reply in ("ANSWER: B,D", "D and B", "The answers are (B) and (D).", "BD", "Answer: B D"):
        assert graded(item, reply)[:2] == ("B, D", 1), reply
    assert [graded(item, reply).score for reply in ("B", "A, B, D", "B or D")] == [0, 0, 0]
