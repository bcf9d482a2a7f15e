"""Which of a dataset's items cannot do without which others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from benchmarks.store.db import stream_values
from benchmarks.store.models import Dataset, Item


class Needs:
    """An item needs its parent, the subject whose key it shares, and any whole that its kind names.

    Unpublished items count too.
    """

    def __init__(self, dataset: Dataset) -> None:
        names = Item.with_pending.filter(dataset=dataset).values_list("id", "key", "ask", "parent")
        rows = [row for piece in stream_values(names) for row in piece]
        subjects = {key: item_id for item_id, key, ask, _ in rows if not ask}
        ties = [(item_id, parent) for item_id, _, _, parent in rows if parent]
        ties += [(item_id, key) for item_id, key, ask, _ in rows if ask]
        ties += dataset.kind.links.wholes(dataset.id)

        self.needed: dict[int, list[int]] = defaultdict(list)
        self.needed_by: dict[int, list[int]] = defaultdict(list)
        for item_id, key in ties:
            subject = subjects.get(key, item_id)
            if subject != item_id:
                self.needed[item_id].append(subject)
                self.needed_by[subject].append(item_id)

    def with_parts(self, item_ids: Iterable[int]) -> set[int]:
        """These items, and all that cannot do without them."""
        return _reachable(item_ids, self.needed_by)

    def with_wholes(self, item_ids: Iterable[int]) -> set[int]:
        """These items, and all that they cannot do without."""
        return _reachable(item_ids, self.needed)


def _reachable(start: Iterable[int], neighbours: Mapping[int, list[int]]) -> set[int]:
    reached = set(start)
    waiting = list(reached)
    while waiting:
        for item_id in neighbours.get(waiting.pop(), ()):
            if item_id not in reached:
                reached.add(item_id)
                waiting.append(item_id)
    return reached
