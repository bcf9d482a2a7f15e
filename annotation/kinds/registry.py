from annotation.kinds.arc import ArcPage
from annotation.kinds.claims import ClaimsPage
from annotation.kinds.plain import PlainPage
from annotation.kinds.preference import PreferencePage
from annotation.kinds.qa import QuestionsPage
from annotation.kinds.rubric import RubricPage
from benchmarks.kinds.registry import REGISTERED

_WRITTEN = (ArcPage(), ClaimsPage(), PreferencePage(), QuestionsPage(), RubricPage())
_BY_KIND = {page.kind.name: page for page in _WRITTEN}
PAGES = [_BY_KIND.get(kind.name) or PlainPage(kind) for kind in REGISTERED if len(kind.parts) == 1]
