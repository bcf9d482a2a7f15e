from benchmarks.kinds import combined
from benchmarks.kinds.arc import kind as arc
from benchmarks.kinds.claims import kind as claims
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.preference import kind as preference
from benchmarks.kinds.qa import kind as qa
from benchmarks.kinds.rubric import kind as rubric

REGISTERED: list[Kind] = [arc.KIND, claims.KIND, preference.KIND, qa.KIND, rubric.KIND, combined.KIND]
KINDS = {kind.name: kind for kind in REGISTERED}
