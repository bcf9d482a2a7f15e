"""Handing out slots, and taking them back. The caller holds the rater's lock."""

import time

from django.db import transaction

from annotation.raters import answers
from annotation.raters.rater import Lease, Rater
from annotation.studies.page import Showing
from annotation.studies.serving_order import family_number
from benchmarks.store.db import execute, marks, on_postgres, query, to_json
from benchmarks.store.rows import Role, Status

LOOK_BACK_EVERY = 50  # items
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
    if not rater.progress.leases:
        rater.progress.leases = _claim(rater) or (
            _claim(rater) if expire_leases(rater.rules.study_id, rater.id) else []
        )
    return bool(rater.progress.leases)


def _claim(rater: Rater) -> list[Lease]:
    who = [rater.rules.study_id, rater.id]
    if not rater.included:  # they finish and are paid, but take nobody's place
        rows = query(
            f"SELECT item_id, family {UNSEEN_OPEN} ORDER BY position LIMIT 1 OFFSET %s",
            [*who, rater.progress.rated * rater.is_preview],
        )
        if not rows and rater.is_preview:  # of a study that is full
            rows = query(
                "SELECT item_id, family FROM annotation_slot WHERE study_id = %s LIMIT 1 OFFSET %s",
                [who[0], rater.progress.rated],
            )
        return [Lease(0, *row) for row in rows]
    take = (
        f"UPDATE annotation_slot SET participant_id = %s WHERE id = (SELECT id {UNSEEN_OPEN} AND position > %s "
        f"ORDER BY position LIMIT 1 {_skip_locked()}) RETURNING id, item_id, family, position, bundle_end"
    )
    # Open slots of items that a rater has seen pile up behind them, so a long-serving one only sometimes looks back.
    progress = rater.progress
    start = progress.position if progress.rated > LOOK_BACK_EVERY and progress.rated % LOOK_BACK_EVERY else 0
    rows = query(take, [rater.id, *who, start]) or (query(take, [rater.id, *who, 0]) if start else [])
    if not rows:
        return []
    *first, position, bundle_end = rows[0]
    progress.position = position
    leases = {first[2]: Lease(*first)}
    if (more := min(rater.rules.quota - rater.progress.rated - 1, bundle_end - position)) > 0:
        for row in query(
            f"SELECT id, item_id, family {UNSEEN_OPEN} AND position BETWEEN %s AND %s ORDER BY position LIMIT %s "
            + _skip_locked(),
            [*who, position, bundle_end, more],
        ):
            leases.setdefault(row[2], Lease(*row))
        ids = [held.slot for held in leases.values()]
        execute(f"UPDATE annotation_slot SET participant_id = %s WHERE id IN ({marks(ids)})", [rater.id, *ids])
    return list(leases.values())


def show(rater: Rater, item_id: int, role: Role, slot: int = 0) -> None:
    item = rater.item(item_id)
    order = rater.rules.page.arrange(item, rater.rules.protocol)
    [(assignment_id,)] = query(
        "INSERT INTO annotation_assignment (participant_id, item_id, family, version, option_order, shown) "
        "VALUES (%s, %s, %s, %s, %s, %s) RETURNING id",
        [rater.id, item_id, family_number(item_id, item.family), rater.rules.version, to_json(order), rater.now],
    )
    rater.progress.showing = Showing(assignment_id, item_id, role, rater.now, slot, order)


def unseen_check(rater: Rater, planned: int) -> int:
    """Another, if the rater has or holds an item of this one's family."""
    spare = [
        item
        for family in rater.rules.checks
        if set(family).isdisjoint(rater.progress.checks.values())
        for item in family
    ]
    for item_id in (planned, *spare):
        family = family_number(item_id, rater.item(item_id).family)
        seen = query(
            "SELECT 1 FROM annotation_assignment WHERE participant_id = %s AND family = %s", [rater.id, family]
        )
        if not seen and all(lease.family != family for lease in rater.progress.leases):
            return item_id
    return planned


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


def release(rater: Rater, filled_too: bool = False) -> None:
    execute(
        "UPDATE annotation_slot SET participant_id = NULL, filled = FALSE WHERE participant_id = %s"
        + ("" if filled_too else " AND NOT filled"),
        [rater.id],
    )
    rater.progress.leases = []
    if rater.progress.showing:
        rater.progress.showing.slot = 0


def abandon(rater: Rater) -> None:
    """They have left. If they do come back, they find the same item."""
    release(rater)
    showing = rater.progress.showing
    if showing and showing.attempt == 1 and not showing.replaces_answer:
        answers.store(rater, showing, answers.Attempt(Status.UNATTEMPTED))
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
