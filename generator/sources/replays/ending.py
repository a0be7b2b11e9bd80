"""Why a game ended. No event says so, but the state of the game on its last tick does."""

from generator.model.timeline import Ending
from generator.sources.replays.game_state import Events


def ending(events: Events, quota: int | None) -> Ending | None:
    """None unless the events are complete and show one of the game's four endings.

    `quota` is the tasks of each crewmate for whom the events list none.
    """
    if not events.complete or events.start is None or not all(seat.role for seat in events.seats):
        return None
    living = [seat.role for seat in events.seats if seat.fate == "survived"]
    if events.winner == "imposter":
        return "imposter_parity"
    if events.winner == "crew" and "imposter" not in living:
        return "imposters_ejected"
    if events.winner == "crew" and _last_task_ended_it(events, quota):
        return "tasks_done"
    # At the limit the crew win, or in older versions nobody does. An aborted game's events are never complete.
    played = events.end - events.start - sum(over - called for called, over in events.meeting_spans())
    return "time_limit" if max(played, 0) >= (events.rule("maxTicks") or 0) else None


def _last_task_ended_it(events: Events, quota: int | None) -> bool:
    crew = [seat for seat in events.seats if seat.role == "crew"]
    if all(seat.tasks_given or quota for seat in crew):
        return all(len(seat.tasks) >= (seat.tasks_given or quota or 0) for seat in crew)
    return len({len(seat.tasks) for seat in crew}) == 1 and any(events.end in seat.tasks for seat in crew)
