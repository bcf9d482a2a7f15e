from annotation.kinds.arc import ArcPage
from annotation.kinds.claims import ClaimsPage
from annotation.kinds.preference import PreferencePage
from annotation.kinds.qa import QuestionsPage
from annotation.kinds.rubric import RubricPage

PAGES = (ArcPage(), ClaimsPage(), PreferencePage(), QuestionsPage(), RubricPage())
