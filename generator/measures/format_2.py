"""The measures that format 2 can still give. It stored their counts and moments, and not the stays behind them.

This list is closed: a later measure is unknown for such an episode, until its folder is read again.
"""

import numpy as np

from generator.measures.declaration import Rows
from generator.measures.needs import DETAIL
from generator.measures.play import NOBODY
from generator.measures.seats import Seats, where_known
from generator.model.timeline import CORRIDORS
from generator.stats.estimates import Floats

_COUNTS = {
    "kill_ready_share": ("ready_ticks", "ticks_alive"),
    "passed_up_share": ("passed_up_ticks", "ticks_alive"),
    "lone_crew_share": ("lone_crew_ticks", "ticks_alive"),
    "witnessed_kill_rate": ("witnessed_kills", "kills"),
    "linger_ticks_mean": ("linger_ticks", "room_kills"),
    "ghost_task_rate": ("ghost_tasks", "tasks_left_at_death"),
    "stall_share": ("stall_ticks", "ticks_alive"),
    "report_rate": ("bodies_reported", "bodies_seen"),
    "alone_share": ("alone_ticks", "ticks_alive"),
    "chats_mean": ("chats", None),
}
_MOMENTS = {
    "kill_ready_share": "kill_ready",
    "passed_up_share": "passed_up",
    "witnessed_kill_rate": "witnessed",
    "linger_ticks_mean": "linger",
    "stall_share": "stall",
    "report_rate": "body_passed",
}


def stored_totals(seats: Seats, key: str) -> tuple[Floats, Floats | None] | None:
    """A measure's numerator and denominator from the stored counts, with NaN where there are none."""
    if "ticks_alive" not in seats.tables.others["seats"]:
        return None
    if key == "ejected_after_witnessed_rate":
        witnessed = where_known(seats.stored("witnessed_kills", float) > 0, seats.stored("witnessed_kills", float))
        return seats["ejected"] * witnessed, witnessed
    if key not in _COUNTS:
        return None
    value, per = _COUNTS[key]
    return seats.stored(value, float), seats.stored(per, float) if per else None


def stored_moments(seats: Seats, key: str) -> tuple[Rows, np.ndarray] | None:
    """A measure's stored moments as rows, and the room of each. They are too few to add up to its figure."""
    tables = seats.tables
    if key not in _MOMENTS or not len(kinds := tables.array("moments", "kind")):
        return None
    seat = seats.named_in("moments")
    kept = (kinds == _MOMENTS[key]) & (seat != NOBODY) & ~seats.having(DETAIL)[seat]
    tick, ticks = (tables.array("moments", name)[kept] for name in ("tick", "ticks"))
    size = np.maximum(ticks, 1.0)
    value, per = size, size  # a stretch of time that counts in full towards a share
    if key == "report_rate":  # only the bodies that it did not report were stored
        value = np.zeros(len(size))
    elif key == "linger_ticks_mean":  # a mean over kills
        per = np.ones(len(size))
    rows = Rows(seat[kept], value, per, tick, ticks, seats.named_in("moments", "other_slot")[kept])
    return rows, np.array([room or CORRIDORS for room in tables.array("moments", "room")[kept]], object)
