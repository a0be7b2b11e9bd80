"""The counts from events that `query` offers as columns of `seats`, and the table `moments`.

They are worked out from the other tables. Formats 1 and 2 stored them instead of those tables, and for their episodes
the stored ones are given. A new measure needs nothing here.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.measures.needs import COOLDOWN, DETAIL, QUOTA, ROOMS, Needs, Recorded
from generator.measures.play import NOBODY, Acts
from generator.measures.spans import Spans
from generator.model.counts import MomentKind
from generator.model.tables import Columns, column_names
from generator.model.timeline import Role
from generator.stats.estimates import Floats, Indexes, Mask
from generator.text import TICKS_A_SECOND

COUNTED_FROM = ("kills", "meetings", "votes", "chats", "tasks", "rewards", "stays", "settings", "moments")
"""The tables that these read, beside `episodes` and `seats`."""
MOST_MOMENTS = 40
"""In one game."""
_CHASE_TICKS = 5 * TICKS_A_SECOND


class _Count(Struct, frozen=True):
    formula: Callable[[Recorded], Floats]
    needs: Needs = DETAIL
    role: Role | None = None
    """The one role that it applies to. It is 0 in the other."""


def _ticks(seats: Recorded, spans: Spans) -> Floats:
    return seats.play.total(spans.owner, spans.ticks)


def _number(seats: Recorded, acts: Acts, counted: Mask | None = None) -> Floats:
    return seats.play.total(acts.seat, counted)


def _votes(seats: Recorded, *tests: Callable[[Acts], Mask]) -> Floats:
    votes = seats.ballots.every
    return _number(seats, votes, np.all([test(votes) for test in tests], axis=0))


def reward_points(seats: Recorded, reason: str | None = None) -> Floats:
    """Each seat's points in all, or for one of the game's reasons."""
    seat, points = seats.play.seat_in("rewards"), seats.play.read("rewards", "points")
    counted = (seat != NOBODY) & (reason is None or seats.play.read("rewards", "reason") == reason)
    return seats.play.total(seat[counted], points[counted])


def first_victims(seats: Recorded) -> Acts:
    """The first death by a kill in each game. Two who are killed on the same tick are both first."""
    killed = seats.play.deaths[seats.play.deaths.other != NOBODY]
    earliest = np.full(len(seats.tables.episodes), np.iinfo(np.intp).max)
    np.minimum.at(earliest, seats.episode[killed.seat], killed.tick)
    return killed[killed.tick == earliest[seats.episode[killed.seat]]]


def _first_kill_ticks(seats: Recorded) -> Floats:
    ticks, firsts = seats.unknown.copy(), seats.play.kills.firsts()
    ticks[firsts.seat] = seats.play.played(firsts)
    return ticks


def _witnessed(seats: Recorded) -> Acts:
    """The kills with a crewmate in the room, who is `other`."""
    kills = replace(seats.play.kills, other=seats.play.crewmate_in_room(seats.play.kills))
    return kills[kills.other != NOBODY]


# fmt: off
COUNTS: dict[str, _Count] = {
    "ticks_alive": _Count(lambda s: _ticks(s, s.play.alive)),
    "reward": _Count(reward_points),
    "idle_penalty": _Count(lambda s: 0 - reward_points(s, "standing still")),
    "chats": _Count(lambda s: _number(s, s.ballots.messages)),
    "meetings_alive": _Count(lambda s: _number(s, s.ballots.every)),
    "meetings_called": _Count(lambda s: _number(s, s.play.calls)),
    "button_calls": _Count(lambda s: _number(s, s.play.buttons)),
    "right_votes": _Count(lambda s: _votes(s, s.ballots.for_other_side)),
    "wrong_votes": _Count(lambda s: _votes(s, s.ballots.for_own_side)),
    "timed_out_votes": _Count(lambda s: _votes(s, lambda votes: s.ballots.is_kind(votes, "timeout"))),
    "converted_votes": _Count(lambda s: _votes(s, s.ballots.for_other_side, s.ballots.ejecting)),
    "misejections": _Count(lambda s: _number(s, s.ballots.misejections)),
    "first_victim": _Count(lambda s: _number(s, first_victims(s))),
    "tasks_left_at_death": _Count(lambda s: s.play.tasks_left_at_death),
    "ghost_tasks": _Count(lambda s: s.play.ghost_tasks),
    "stall_ticks": _Count(lambda s: _ticks(s, s.play.stalls), ROOMS + QUOTA, "crew"),
    "alone_ticks": _Count(lambda s: _ticks(s, s.play.alone_in_room), ROOMS),
    "bodies_seen": _Count(lambda s: _number(s, s.play.beside_bodies), ROOMS, "crew"),
    "bodies_reported": _Count(lambda s: _number(s, s.play.beside_bodies, s.play.reported(s.play.beside_bodies)),
                              ROOMS, "crew"),
    "first_kill_ticks": _Count(_first_kill_ticks),
    "ready_ticks": _Count(lambda s: _ticks(s, s.play.kill_ready), COOLDOWN, "imposter"),
    "lone_crew_ticks": _Count(lambda s: _ticks(s, s.play.with_lone_crewmate), ROOMS, "imposter"),
    "passed_up_ticks": _Count(lambda s: _ticks(s, s.play.passed_up), ROOMS + COOLDOWN, "imposter"),
    "witnessed_kills": _Count(lambda s: _number(s, _witnessed(s)), ROOMS, "imposter"),
    "room_kills": _Count(lambda s: _number(s, s.play.lingering), ROOMS, "imposter"),
    "linger_ticks": _Count(lambda s: s.play.total(s.play.lingering.seat, s.play.lingering.ticks), ROOMS, "imposter"),
}
"""`SeatCounts` says what each means."""
# fmt: on


def count_column(seats: Recorded, name: str) -> Floats:
    """One of the COUNTS for every seat, with NaN where its files cannot tell."""
    count, column = COUNTS[name], seats.stored(name, float)
    if (full := seats.having(DETAIL)).any():
        worked_out = np.where(seats.having(count.needs), count.formula(seats), np.nan)
        column = np.where(
            full, np.where(seats.playing(count.role), worked_out, 0) if count.role else worked_out, column
        )
    return np.asarray(column)


def chances_passed_up(seats: Recorded) -> tuple[Acts, Mask]:
    """An imposter's times alone with a crewmate, who is `other`, with its kill ready. And which are worth watching.

    A short one that ends in the kill is only the chase.
    """
    play = seats.play
    chances = Acts.during(play.passed_up)
    # On its first tick, the crewmate whose death began it still counts as being there.
    crewmate = play.crewmate_in_room(replace(chances, tick=chances.tick + 1))
    ends_in_kill = (play.killer[crewmate] != NOBODY) & (play.last_tick[crewmate] == chances.tick + chances.ticks)
    worth_watching = chances.ticks >= np.where(ends_in_kill, _CHASE_TICKS, TICKS_A_SECOND)
    return replace(chances, other=crewmate), worth_watching


def _moments_by_kind(seats: Recorded) -> dict[MomentKind, Acts]:
    play = seats.play
    waits, (chances, worth_watching) = play.between_cooldowns, chances_passed_up(seats)
    ready = Acts.of(waits.owner, waits.tick, play.rounds.elapsed(waits.end) - play.rounds.elapsed(waits.start))
    stalls = Acts.during(play.of_seats(play.stalls, seats.having(ROOMS + QUOTA)))
    return {
        "kill_ready": ready[ready.ticks > 0],
        "passed_up": chances[worth_watching],
        "witnessed": _witnessed(seats),
        "linger": play.lingering[play.lingering.ticks >= TICKS_A_SECOND],
        "stall": stalls,
        "body_passed": play.beside_bodies[~play.reported(play.beside_bodies)],
    }


def _rank_within(group: Indexes, *keys: Indexes) -> Indexes:
    """Each item's place in its group, from 0, when the group is sorted by these keys."""
    order = np.lexsort([*keys[::-1], group])
    rank = np.empty(len(group), np.intp)
    rank[order] = np.arange(len(group)) - group[order].searchsorted(group[order])
    return rank


def moments_table(seats: Recorded) -> Columns:
    """The table `moments`, in order of episode and tick.

    A game has at most MOST_MOMENTS. Every seat gives its longest of each kind before any gives its second longest.
    """
    play, by_kind = seats.play, _moments_by_kind(seats)
    kind = np.repeat(np.arange(len(by_kind)), [len(acts) for acts in by_kind.values()])
    seat, tick, ticks, other, at = (
        np.concatenate([getattr(acts, name) for acts in by_kind.values()])
        for name in ("seat", "tick", "ticks", "other", "at")
    )
    episode, full = seats.episode[seat], seats.having(DETAIL)
    place = _rank_within(episode, _rank_within(seat * len(by_kind) + kind, -ticks), -ticks)
    kept = (full[seat] & (place < MOST_MOMENTS)).nonzero()[0]
    kinds, rooms = np.array(list(by_kind), object)[kind], np.array([*play.rooms, None], object)[play.room_at(at)]
    worked_out = {
        "episode": episode,
        "slot": seats.slot[seat],
        "kind": kinds,
        "tick": tick,
        "ticks": ticks,
        "room": np.where(kinds == "kill_ready", np.array(None), rooms),
        "other_slot": np.where(other == NOBODY, np.array(None), seats.slot[other]),
    }
    stored = np.append(seats.has_events & ~full, False)[seats.named_in("moments")]
    table = {
        name: np.append(worked_out[name][kept], np.array(seats.tables.column("moments", name), object)[stored])
        for name in ("episode", *column_names("moments"))
    }
    order = np.lexsort([table[name].astype(np.intp) for name in ("slot", "tick", "episode")])
    return {name: column[order].tolist() for name, column in table.items()}
