"""Keeps a timeline small, however long the game was."""

from itertools import pairwise

import msgspec
from msgspec.structs import replace

from generator.model.timeline import SeatStory, Timeline, unpack_track

MOVES_IN_MEMORY = 1_000
"""For one seat."""
STORED_BYTES = 11_000
"""Leaves room, within 12 KB, for the timeline's key and a map."""

Moves = list[tuple[int, int]]
"""(tick, room), in order."""


def _pack_track(moves: Moves) -> tuple[int, ...]:
    """Moves as `SeatStory.track`."""
    return tuple(x for (before, _), (tick, room) in pairwise([(0, 0), *moves]) for x in (tick - before, room))


def _thin_moves(moves: Moves) -> Moves:
    """Drop the briefest third of the stays. The first and the last one stay."""
    inner = sorted(range(1, len(moves) - 1), key=lambda index: moves[index + 1][0] - moves[index][0])
    dropped = set(inner[: len(inner) // 3 + 1])
    return [move for index, move in enumerate(moves) if index not in dropped]


def within_memory(timeline: Timeline) -> Timeline:
    """With at most MOVES_IN_MEMORY moves in any seat's track."""
    while any(len(seat.track) > 2 * MOVES_IN_MEMORY for seat in timeline.seats):
        seats = tuple(_thinner(seat) if len(seat.track) > 2 * MOVES_IN_MEMORY else seat for seat in timeline.seats)
        timeline = replace(timeline, seats=seats, thinned=True)
    return timeline


def fit(timeline: Timeline) -> Timeline | None:
    """Within STORED_BYTES, by giving up brief visits and then the ends of chat lines.

    None when the rest is still too large: a timeline that lacked some tasks or votes would tell a false story.
    """
    # The ticks of votes only place log lines, which no page has.
    timeline = replace(
        timeline, meetings=tuple(replace(meeting, cast=(), chat_ticks=()) for meeting in timeline.meetings)
    )
    length = 128
    while len(msgspec.json.encode(replace(timeline, counts=(), moments=()))) > STORED_BYTES:
        longest = max((len(seat.track) for seat in timeline.seats), default=0)
        if longest > 60 or (longest > 4 and not length):
            timeline = replace(timeline, seats=tuple(map(_thinner, timeline.seats)), thinned=True)
        elif length:
            length = length // 2 if length > 16 else 0
            meetings = tuple(
                replace(meeting, chat=tuple((slot, _cut(text, length)) for slot, text in meeting.chat if length))
                for meeting in timeline.meetings
            )
            timeline = replace(timeline, meetings=meetings, thinned=True)
        else:
            return None
    return timeline


def _thinner(seat: SeatStory) -> SeatStory:
    return replace(seat, track=_pack_track(_thin_moves(unpack_track(seat.track))))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
