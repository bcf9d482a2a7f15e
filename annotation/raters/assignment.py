"""Handing out slots, and taking them back. The caller holds the rater's lock."""

import time

from django.db import transaction

from annotation.raters import answers
from annotation.raters.rater import Lease, Rater
from annotation.studies.page import Showing
from annotation.studies.serving_order import family_number
from benchmarks.store.db import PUBLISHED, execute, marks, on_postgres, query, to_json
from benchmarks.store.rows import Role, Status
from benchmarks.store.writing.single import Given

LOOK_BACK_EVERY = 50  # items
# For those who take no slot. The others find out from the item, which their step reads anyway.
IN_USE = f"""
    (SELECT 1 FROM benchmarks_item i WHERE i.id = s.item_id AND i.role = '{Role.SCORED}' AND {PUBLISHED}) IS NOT NULL
"""
# A scalar subquery is one index probe for each candidate, whatever the planner believes and however much the rater
# has seen. NOT IN grows with the rater's history; NOT EXISTS can become a scan when the statistics are stale.
UNSEEN_OPEN = """
    FROM annotation_slot s WHERE s.study_id = %s AND s.participant_id IS NULL AND
    (SELECT 1 FROM annotation_assignment a WHERE a.participant_id = %s AND a.family = s.family LIMIT 1) IS NULL
"""


def _skip_locked() -> str:
    return "FOR NO KEY UPDATE SKIP LOCKED" if on_postgres() else ""


def has_room(study_id: int) -> bool:
    return bool(
        query("SELECT 1 FROM annotation_slot WHERE study_id = %s AND participant_id IS NULL LIMIT 1", [study_id])
    )


def lease(rater: Rater) -> bool:
    """See that the rater holds their next item. False if there is none for them."""
    progress = rater.progress
    if not progress.leases:
        progress.leases = _claim(rater)
    if not progress.leases and expire_leases(rater.rules.study_id, rater.id):
        progress.leases = _claim(rater)
    return bool(progress.leases)


def next_lease(rater: Rater) -> Lease | None:
    """Take the next item out of those that the rater holds, passing over any that are no longer in use."""
    while lease(rater):
        held = rater.progress.leases.pop(0)
        if rater.is_in_use(held.item):
            return held
        drop_slot(held.slot)
    return None


def _claim(rater: Rater) -> list[Lease]:
    if not rater.included:  # they finish and are paid, but take nobody's place
        return _without_a_slot(rater)
    progress = rater.progress
    # Open slots of items that a rater has seen pile up behind them, so a long-serving one only sometimes looks back.
    looks_back = progress.rated <= LOOK_BACK_EVERY or progress.rated % LOOK_BACK_EVERY == 0
    start = 0 if looks_back else progress.position
    taken = _take_first_after(rater, start)
    if not taken and start:
        taken = _take_first_after(rater, 0)
    if not taken:
        return []
    [(slot_id, item_id, family, position, bundle_end)] = taken
    progress.position = position
    return _with_rest_of_bundle(rater, Lease(slot_id, item_id, family), position, bundle_end)


def _without_a_slot(rater: Rater) -> list[Lease]:
    study_id = rater.rules.study_id
    already_seen = rater.progress.rated if rater.is_preview else 0  # a preview leaves no record of what it showed
    rows = query(
        f"SELECT item_id, family {UNSEEN_OPEN} AND {IN_USE} ORDER BY position LIMIT 1 OFFSET %s",
        [study_id, rater.id, already_seen],
    )
    if not rows and rater.is_preview:  # of a study that is full
        rows = query(
            f"SELECT item_id, family FROM annotation_slot s WHERE study_id = %s AND {IN_USE} LIMIT 1 OFFSET %s",
            [study_id, already_seen],
        )
    return [Lease(0, item_id, family) for item_id, family in rows]


def _take_first_after(rater: Rater, position: int) -> list[tuple[int, ...]]:
    return query(
        f"UPDATE annotation_slot SET participant_id = %s WHERE id = (SELECT id {UNSEEN_OPEN} AND position > %s "
        f"ORDER BY position LIMIT 1 {_skip_locked()}) RETURNING id, item_id, family, position, bundle_end",
        [rater.id, rater.rules.study_id, rater.id, position],
    )


def _with_rest_of_bundle(rater: Rater, first: Lease, position: int, bundle_end: int) -> list[Lease]:
    """As much of it as the rater's share has room for, and one item of each family."""
    room = min(rater.rules.quota - rater.progress.rated - 1, bundle_end - position)
    if room <= 0:
        return [first]
    rows = query(
        f"SELECT id, item_id, family {UNSEEN_OPEN} AND position BETWEEN %s AND %s "
        f"ORDER BY position LIMIT %s {_skip_locked()}",
        [rater.rules.study_id, rater.id, position, bundle_end, room],
    )
    by_family = {first.family: first}
    for slot_id, item_id, family in rows:
        by_family.setdefault(family, Lease(slot_id, item_id, family))
    slot_ids = [held.slot for held in by_family.values()]
    execute(f"UPDATE annotation_slot SET participant_id = %s WHERE id IN ({marks(slot_ids)})", [rater.id, *slot_ids])
    return list(by_family.values())


def show(rater: Rater, item_id: int, role: Role, slot: int = 0) -> None:
    item = rater.item(item_id)
    order = rater.rules.page.arrange(item, rater.rules.protocol)
    [(assignment_id,)] = query(
        "INSERT INTO annotation_assignment (participant_id, item_id, family, version, option_order, shown) "
        "VALUES (%s, %s, %s, %s, %s, %s) RETURNING id",
        [rater.id, item_id, family_number(item_id, item.family), rater.rules.version, to_json(order), rater.now],
    )
    rater.progress.showing = Showing(assignment_id, item_id, role, rater.now, slot, order, item.revision)


def show_corrected(rater: Rater, showing: Showing) -> None:
    """The same showing, with the item as it is now and the clock started again."""
    item = rater.item(showing.item)
    showing.order = rater.rules.page.arrange(item, rater.rules.protocol)
    showing.revision = item.revision
    showing.shown = rater.now
    showing.tried = []
    execute("UPDATE annotation_assignment SET option_order = %s WHERE id = %s", [to_json(showing.order), showing.id])


def unseen_check(rater: Rater, planned: int) -> int | None:
    """Another, if this one is out of use or the rater knows an item of its family. None if there is no other."""
    candidates = [planned]
    for checks in rater.rules.checks:
        if set(checks).isdisjoint(rater.progress.checks.values()):
            candidates += checks
    for item_id in candidates:
        if rater.is_in_use(item_id) and not _knows_family_of(rater, item_id):
            return item_id
    return planned if rater.is_in_use(planned) else None


def _knows_family_of(rater: Rater, item_id: int) -> bool:
    family = family_number(item_id, rater.item(item_id).family)
    if any(held.family == family for held in rater.progress.leases):
        return True
    seen = query("SELECT 1 FROM annotation_assignment WHERE participant_id = %s AND family = %s", [rater.id, family])
    return bool(seen)


def fill(rater: Rater, showing: Showing) -> None:
    if showing.slot:
        execute("UPDATE annotation_slot SET filled = TRUE WHERE id = %s", [showing.slot])
    elif rater.included:
        take_if_open(rater, showing.item)


def reopen(rater: Rater, showing: Showing) -> None:
    execute(
        "UPDATE annotation_slot SET participant_id = NULL, filled = FALSE "
        "WHERE item_id = %s AND participant_id + 0 = %s",
        [showing.item, rater.id],  # "+ 0" keeps the planner on the item's index
    )


def take_if_open(rater: Rater, item_id: int) -> None:
    """For an answer that has no slot. If none is open the answer is kept all the same."""
    execute(
        "UPDATE annotation_slot SET participant_id = %s, filled = TRUE WHERE id = (SELECT id FROM annotation_slot "
        f"WHERE item_id = %s AND study_id + 0 = %s AND participant_id IS NULL LIMIT 1 {_skip_locked()})",
        [rater.id, item_id, rater.rules.study_id],
    )


def drop_slot(slot_id: int) -> None:
    """One whose item is no longer in use. An exclusion can open a retired item's slot again."""
    execute("DELETE FROM annotation_slot WHERE id = %s AND NOT filled", [slot_id])


def release(rater: Rater, filled_too: bool = False) -> None:
    sql = "UPDATE annotation_slot SET participant_id = NULL, filled = FALSE WHERE participant_id = %s"
    if not filled_too:
        sql += " AND NOT filled"
    execute(sql, [rater.id])
    rater.progress.leases = []
    if rater.progress.showing:
        rater.progress.showing.slot = 0


def abandon(rater: Rater) -> None:
    """They have left. If they do come back, they find the same item."""
    release(rater)
    showing = rater.progress.showing
    if showing and showing.attempt == 1 and not showing.replaces_answer and not rater.is_gone(showing.item):
        answers.store(rater, showing, Given(Status.UNATTEMPTED))
        answers.close(rater, showing, Status.UNATTEMPTED)
        showing.replaces_answer = True
    rater.save(lease_ended=True)


def expire_leases(study_id: int, except_participant: int = 0) -> bool:
    with transaction.atomic(savepoint=False):
        params = [study_id, time.time(), except_participant]
        gone = Rater.locked("p.study_id = %s AND p.lease_until < %s AND p.id <> %s", params, wait=False)
        for rater in gone:
            abandon(rater)
    return bool(gone)
