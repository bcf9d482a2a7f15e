import pytest

from tests.support.grading import misgraded, written


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (
            "Canberra",
            [
                "canberra",
                "**Canberra**",
                "It is Canberra, not Sydney.",
                "Canberra's the capital.",
                "Canberra, ACT, Australia",
                "Answer: Australia has many large cities, such as Sydney. The capital is Canberra.",
                "\\boxed{\\text{Canberra}}",
                '{"answer": "Canberra"}',
                "Not Sydney but Canberra.",
                "The answer is not Sydney. It is Canberra.",
            ],
            [
                "Canberran",
                "Not Canberra.",
                "It is Sydney, not Canberra.",
                "Canberra or Sydney",
                "Sydney or Canberra",
                "The capital of Australia is Canberra or Sydney.",
                "Sydney, Canberra, Melbourne",
                "Canberra / Sydney / Perth",
                "It could be Canberra, Sydney or Perth, I am not sure.",
                "Answer: Sydney. Canberra is smaller.",
                "Canberra/Sydney",
                "<think>Canberra?</think>Sydney",
                "Sydney\n\nQ: And the capital?\nA: Canberra",
                "It isn't Canberra.",
                '{"reasoning": "Canberra is small", "answer": "Sydney"}',
                "Answer: Sydney\nCanberra is smaller.",
            ],
        ),
        ("Everest", ["The highest mountain on Earth is known as Everest or Sagarmatha."], ["K2"]),
        (["Mumbai", "Bombay"], ["Mumbai or Bombay", "Bombay"], ["Delhi or Bombay"]),
        ("dawn", ["Eosophobia is the irrational fear of dawn or sunrise."], ["dawn or dusk"]),
        ("The Beatles", ["Beatles", "the beatles!"], ["the", "Beat"]),
        ("The The", ["the the", "The The."], ["a", "...", "the"]),
        ("Jay-Z", ["jay z", "JayZ", "Jay–Z"], ["Jay"]),
        ("Łódź", ["Lodz"], ["Lods"]),
        ("Straße", ["STRASSE"], []),
        ("Rock 'n' Roll", ["rock ’n’ roll", "rock n roll"], []),
        ("AT&T", ["AT & T", "at and t"], ["AT"]),
        ("C", ["c", "It is written in C."], ["C++", "C#", "It is written in C++."]),
        ("C++", ["c++", "It is C++.", "`C++`"], ["C", "C#", "C+"]),
        ("F#", ["F♯", "F sharp"], ["F", "F flat"]),
        ("O-", ["O−", "It is O-."], ["O+", "O"]),
        ("Vitamin A", ["vitamin a"], ["Vitamin C", "vitamin"]),
        ("A minor", ["a minor", "It is in A minor."], ["C minor"]),
        ("A", ["A", "a", "It is vitamin A."], ["It is a kind of vitamin C.", "A kind of C"]),
        ("US", ["us", "the U.S.", "It is in the US."], ["Let us say Canada.", "U.S.S.R.", "Russia"]),
        (
            "No",
            ["no", "No, it is not.", "Answer: No", "False"],
            ["Yes, there is no doubt.", "I have no idea.", "Nothing"],
        ),
        ("Apollo 11", ["apollo eleven", "Apollo-11"], ["Apollo 1", "Apollo 111", "Apollo 11.5"]),
        ("Seven", ["7", "There are seven."], ["17", "-7", "7.5", "seventeen"]),
        ("St. Louis", ["Saint Louis", "The answer is St. Louis."], []),
        ("J. K. Rowling", ["JK Rowling", "The answer is J.K. Rowling."], []),
        ("Apple", ["They are apples."], ["pineapple"]),
        ("William", [], ["Williams"]),
        ("Mercury (planet)", ["Mercury"], ["planet"]),
        ("東京", ["首都は東京です。"], ["京都"]),
        ("Москва", ["Это москва."], ["Московия"]),
        ("दिल्ली", ["राजधानी दिल्ली है"], ["दिल"]),
        (
            "July 20, 1969",
            ["20 July 1969", "On the 20th of July, 1969.", "1969-07-20", "7/20/1969", "Jul. 20, 1969"],
            ["July 2, 1969"],
        ),
        ("1914–1918", ["From 1914 to 1918.", "1914-18"], ["1914-1919"]),
        ("Henry VIII", ["Henry the Eighth", "henry 8th", "henry viii"], ["Henry VII"]),
        ("Sudan", ["It is Sudan."], ["South Sudan", "Egypt. Many think Sudan."]),
        ("France and Spain", ["Spain & France", "France, Spain"], ["France", "Spain and Italy"]),
        ("Pacific Ocean", ["the Pacific"], ["Atlantic Ocean"]),
        ("Mount Everest", ["Everest"], ["Mount"]),
        ("Bern", [], ["Nicht Bern, sondern Zürich.", "Bern? No, Zürich."]),
        (
            "yes",
            ["Yep", "Both are writers, so yes."],
            ["No. Yes, both wrote, but not novels.", "I can't say yes without more."],
        ),
        ("a _", ["A _"], ["b"]),
        ("?!", ["?!"], ["!", "..."]),
    ],
)
def test_a_sentence_that_holds_a_right_answer_is_right(key, right, wrong):
    assert misgraded(written(key), right, wrong) == []


@pytest.mark.parametrize(
    ("text", "key", "right", "wrong"),
    [
        ("Who directed Jaws?", "Steven Spielberg", ["Spielberg"], ["Steven"]),
        ("Which city is it?", "New York", ["New York City"], ["York"]),
        (
            "Which is longer, the Nile or the Danube?",
            "Nile",
            ["The Nile is longer than the Danube.", "The Danube is long. So the Nile is longer."],
            ["The Danube is longer than the Nile.", "Danube. The Nile is shorter."],
        ),
    ],
)
def test_the_question_says_what_a_mention_means(text, key, right, wrong):
    assert misgraded(written(key, text), right, wrong) == []


@pytest.mark.parametrize(
    ("rule", "key", "right", "wrong"),
    [
        ("alias", "Beatles", [" The Beatles.", "BEATLES!", "Hmm.\nAnswer: the Beatles"], ["It was the Beatles", "the"]),
        ("alias", "Jay-Z", ["jay z", "Jay_Z"], ["JayZ"]),
        ("alias", "The The", ["the the"], ["a", "..."]),
        ("contains", "the U.S.", ["In the US, I think", "us"], ["Canada\nor the US", "U S"]),
    ],
)
def test_a_benchmarks_own_rule_is_kept(rule, key, right, wrong):
    assert misgraded(written(key, rule=rule), right, wrong) == []
