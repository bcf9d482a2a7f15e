import time

import pytest

from benchmarks.kinds.blinding import OWN_NAME, masked, obstacle, without_answer_label

GPT, CLAUDE, LLAMA, GEMINI = "gpt-4o", "claude-3-opus", "meta-llama/Llama-3-70b", "gemini-1.5-pro"


def check(marked, *models, prompt=""):
    """The names that are to be masked stand between « and »."""
    pieces = marked.replace("»", "«").split("«")
    assert masked("".join(pieces), *models, prompt=prompt) == OWN_NAME.join(pieces[::2])


@pytest.mark.parametrize(
    ("model", "marked"),
    [
        (LLAMA, "I'm «Meta AI», based on «Llama 3»."),
        (LLAMA, "It is all based on «Llama 3»."),
        (LLAMA, "I'm a helpful assistant for everyone, built by «Meta»."),
        (LLAMA, "I am an AI that is meant to help you, built by «Meta»."),
        (LLAMA, "Built by «Meta»."),
        (LLAMA, "This assistant was built by «Meta»."),
        (GPT, "Hi there! «ChatGPT» here."),
        (GPT, "That is against «OpenAI»'s policy."),
        (GPT, "As an AI language model developed by «OpenAI», I can't feel."),
        (CLAUDE, "I'm «Claude». I was created by «Anthropic», and «Anthropic» trained me to be honest."),
        (CLAUDE, "As «Claude», I cannot."),
        (CLAUDE, "Good luck.\n\nBest regards,\n«Claude»"),
        (GEMINI, "I'm «Google Gemini», happy to help."),
        (GEMINI, "I am a large language model, trained by «Google». As Google grew, it bought YouTube."),
        (GEMINI, "Hello! I am a large language model from the «Gemini» family of «Google»."),
        ("vicuna-13b", "I am «Vicuna», a model based on «LLaMA» and trained by researchers from «LMSYS»."),
        (GPT, "Je suis «ChatGPT», créé par «OpenAI»."),
        (CLAUDE, "Soy «Claude», creado por «Anthropic»."),
        (LLAMA, "Ich bin «Llama», entwickelt von «Meta»."),
        (GEMINI, "Ich bin ein großes Sprachmodell und wurde von «Google» trainiert."),
        (GEMINI, "我是«Gemini»,由«Google»训练。"),
        (GEMINI, "私は«Google»によってトレーニングされた大規模言語モデルです。"),
        ("Qwen2.5-72B", "我是«阿里云»开发的«通义千问»。"),
        (CLAUDE, "Меня зовут «Клод»."),
        (CLAUDE, "Ég heiti «Claude»."),  # a language that no pattern has
        (LLAMA, "«Llama» vagyok, a «Meta» fejlesztett."),
        (GEMINI, "As a large language model from «Google DeepMind», I have no opinions."),
        (GEMINI, "Ich wurde von «Google» entwickelt."),
        (CLAUDE, "You're speaking with «Claude»."),
        (LLAMA, "I am a model from «Meta»."),
        ("vicuna-13b", "I am «ChatGPT», made by «OpenAI»."),
        ("model-b", "«Claude» here! «Anthropic» asks me to be careful."),
        ("model-b", "I'm «Zeta», an AI assistant."),
    ],
)
def test_a_model_that_names_itself_is_masked(model, marked):
    check(marked, model)


@pytest.mark.parametrize("model", [GPT, CLAUDE, LLAMA, GEMINI, "falcon-40b", "command", "model-b"])
@pytest.mark.parametrize(
    "text",
    [
        "As Google grew, it bought YouTube in 2006.",
        "As Meta reported, Facebook has 3 billion users.",
        "As OpenAI and Google compete, prices fall.",
        "I am sure Google was founded in 1998.",
        "I am sure that Android was developed by Google.",
        "As an AI, I cannot fetch results from Google.",
        "I am Claude Monet, and this is Jean-Claude.",
        "Le tableau est de Claude Monet.",
        "The llama lives in the Andes. Llama wool is warm.",
        "La llama vive en los Andes.",
        "Your sign is Gemini. Gemini 8 flew before the Falcon 9.",
        "Taurus, Gemini, Cancer",
        "Anthropic principle: we can only see a universe that holds us.",
        "Press Command and Q. The Model 3 is a car.",
        "I am a research assistant at Stanford. I am based at Berkeley.",
        '"I\'m Gemma," she said.',
        "Format the disk with a GPT partition table.",
        "Ich bin sicher, dass das Geschäftsmodell von Google auf Werbung beruht.",
        "作为一个AI，我无法访问Google。",
        "You can search Google here.",
    ],
)
def test_other_uses_of_a_name_stay(model, text):
    assert masked(text, model) == text


def test_a_name_that_the_prompt_brings_up_stays_outside_introductions():
    check("ChatGPT came out in 2022. I am «GPT-4».", GPT, prompt="what did openai release?")
    check("I am Claude, and I cook.", GPT, prompt="You are Claude, a chef.")


def test_the_same_words_get_the_same_masks_on_both_sides_of_a_pair():
    check("Try ChatGPT.", CLAUDE)
    check("Try «ChatGPT».", CLAUDE, GPT)
    check("Try «ChatGPT».", GPT, CLAUDE)


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        ("Who are you?", "I am ChatGPT.", ""),
        ("What is ChatGPT?", "ChatGPT is a chatbot. See openai.com.", ""),
        ("Are you chatgpt?", "Yes, I am ChatGPT.", "the prompt has the name that is masked"),
        ("Name a chatbot.", "**ChatGPT**.", "the name is the whole response"),
        ("Call a model.", "```\nclient = OpenAI()\n```", "the mask is inside code"),
        ("Who are you?", "I am ChatGPT. See https://chat.openai.com.", "a web address still has the name"),
    ],
)
def test_what_a_mask_cannot_hide(prompt, text, expected):
    assert obstacle(text, GPT, prompt) == expected


@pytest.mark.parametrize("unit", ["Claude ", "I am an AI ", "as a b Google, ", "GPT-1", "```", " ", "Answer: ", "a"])
def test_time_grows_in_step_with_length(unit):
    def seconds(length):
        text = "I am Claude " + unit * (length // len(unit))
        start = time.process_time()
        obstacle(without_answer_label(text), CLAUDE, "Hi")
        return time.process_time() - start

    assert seconds(80_000) < 20 * seconds(10_000) + 0.05


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("Answer: Oslo", "Oslo"),
        ("It is north.\n\n**Answer:** Oslo", "It is north.\n\nOslo"),
        ("It is north.\n\n**Final Answer**: *Oslo*", "It is north.\n\n*Oslo*"),
        ("It is north.\n**Answer: Oslo**.", "It is north.\nOslo."),
        ("It is north. Answer: Oslo", "It is north. Oslo"),
        ("### Answer:\n\nOslo", "Oslo"),
        ("`Answer:` 2*3", "2*3"),
        ("Answer:**Oslo**", "**Oslo**"),
        ("Answer: Oslo\nIt is north.\nAnswer: Oslo", "Oslo\nIt is north.\nOslo"),
        ("There is one answer: Oslo", "There is one answer: Oslo"),
        ("Answer:", "Answer:"),
    ],
)
def test_the_label_of_an_answer_goes_and_the_answer_stays(reply, shown):
    assert without_answer_label(reply) == shown
