"""The `task_attempts` table. Events say when a task is started or completed, but not when it is let go."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from generator.model.number_table import NULL
from generator.model.timeline import GameMap, Timeline

USUAL_TASK_TICKS = 72
"""How long a task takes, where the settings do not say."""
_NEVER = 1 << 30


@dataclass(slots=True)
class Attempt:
    """One `started_task`."""

    task: int | None
    tick: int
    end_tick: int = _NEVER
    """When it was completed, or else the first tick at which the seat was seen to be doing something else."""
    completed: bool = False


def attempt_rows(
    by_slot: Sequence[Sequence[Attempt]], timeline: Timeline, game_map: GameMap | None, task_ticks: int
) -> bytes:
    """The table's rows, in the form of `PackedTimeline.numbers`.

    An attempt that was not completed ends as soon as it is known to be over: when the seat is seen doing something
    else, when the task would have been done, or when a meeting, its death or the end of the game interrupts it.
    """
    stations = dict(enumerate(game_map.tasks if game_map else ()))
    stops = [*(meeting.tick for meeting in timeline.meetings), timeline.end]
    cells: list[int] = []
    for slot, attempts in enumerate(by_slot):
        death = timeline.seats[slot].tick
        for attempt in attempts:
            end, interrupted = attempt.end_tick, False
            if not attempt.completed:
                stop = stops[min(bisect_left(stops, attempt.tick), len(stops) - 1)]
                if death is not None and attempt.tick < death < stop:
                    stop = death
                end = max(attempt.tick, min(end, attempt.tick + task_ticks, stop))
                interrupted = end == stop
            task = NULL if attempt.task is None else attempt.task
            x, y = stations.get(task, (NULL, NULL))
            cells += slot, task, attempt.tick, end, attempt.completed, x, y, interrupted
    return array("i", cells).tobytes()
