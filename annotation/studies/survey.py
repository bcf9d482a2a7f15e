"""The optional questions at the end of a study, by their names in its `demographics`."""

from annotation.studies.protocol import Demographic
from benchmarks.questions.types import Choice, Text

SURVEY: dict[Demographic, Choice | Text] = {
    "age": Choice.among("Your age", ["18–24", "25–34", "35–44", "45–54", "55–64", "65 or over"]),
    "gender": Choice.among("Your gender", ["Woman", "Man", "Non-binary", "Another"]),
    "education": Choice.among(
        "Your highest education", ["School", "Vocational", "Bachelor's", "Master's", "Doctorate"]
    ),
    "first_language": Text(text="Your first language"),
    "country": Text(text="The country that you live in"),
}
