"""Everything of note in one seat's game, in words and in order of time.

The page's list of moments, the lanes, the player, drafts and the `episode` command all tell these same events.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from generator.measures.figures import MetricInfo, Occurrence
from generator.measures.occurrences import lane_marks
from generator.model.counts import Moment
from generator.model.rows import VoteRow
from generator.rendering import telling
from generator.reports.episode import story
from generator.reports.episode.game import Game, once_per_seat
from generator.text import listing

_MOST_REPEATS = 5


class SeatEvent(NamedTuple):
    kind: str
    """Such as `kill`, `skip` or `death`, or the key of the measure that it shows."""
    slot: int
    tick: int
    """When it began. A vote with no time of its own, such as a missed one, has that of its meeting."""
    text: str
    """What the seat did, to follow "it"."""
    ticks: int = 0
    """How long it lasted, in ticks of play."""
    lane_name: str = ""
    """For a behaviour, its name in the lanes' legend."""
    meeting: int | None = None
    """For a vote, the number of its meeting."""


def _kills_and_vents(game: Game, slot: int) -> list[SeatEvent]:
    events = []
    for kill in game.kills.values():
        if kill.killer_slot == slot:
            # A kill lies where its victim stood, but who was "in the room" is said of the killer's.
            own_room = game.room_at(slot, kill.tick)
            place = story.place(kill.room) + (f" just outside {own_room}" if own_room not in (None, kill.room) else "")
            events.append(SeatEvent("kill", slot, kill.tick, f"killed {game.name(kill.victim_slot)} {place}"))
    for vent in game.vents:
        if vent.slot == slot:
            events.append(
                SeatEvent("vent", slot, vent.tick, f"used a vent {story.place(game.room_at(slot, vent.tick - 1))}")
            )
    return events


@once_per_seat
def plain_events(game: Game, slot: int) -> Sequence[SeatEvent]:
    """A seat's kills, vents, calls, votes and death, as the tables state them."""
    events = _kills_and_vents(game, slot)
    for meeting in game.meetings:
        if meeting.caller_slot == slot:
            kind = "button" if meeting.body_slot is None else "report"
            events.append(SeatEvent(kind, slot, meeting.tick, story.call(game, meeting)))
    events += [_vote_event(game, vote) for vote in game.votes if vote.voter_slot == slot]
    if (death := game.seats[slot].death_tick) is not None:
        events.append(SeatEvent("death", slot, death, f"was {story.death(game, slot)}"))
    return sorted(events, key=lambda event: event.tick)


def _vote_event(game: Game, vote: VoteRow) -> SeatEvent:
    meeting, voter, target = game.meetings[vote.meeting - 1], vote.voter_slot, vote.target_slot
    if target is None:
        kind, words = ("skip", "skipped the vote") if vote.kind == "skip" else ("missed_vote", "missed the vote")
    elif target == voter:
        kind, words = "wrong_vote", "voted for itself"
    else:
        roles = game.seats[voter].role, game.seats[target].role
        kind = "vote" if None in roles else "wrong_vote" if roles[0] == roles[1] else "right_vote"
        if roles == ("crew", "crew") and target == meeting.ejected_slot:
            kind = "misejection"
        words = f"voted {'out' if target == meeting.ejected_slot else 'for'} {story.side(game, target)},"
    tick = meeting.tick if vote.tick is None else vote.tick
    return SeatEvent(kind, voter, tick, f"{words} in meeting {vote.meeting}", meeting=vote.meeting)


@once_per_seat
def chronicle(game: Game, slot: int) -> list[SeatEvent]:
    """A seat's plain events, and the marks that the measures' declarations put on its lane.

    A mark that tells a plain event again stands in its place, in whichever words say more.
    """
    marks = lane_marks(game.measured, game.number, slot, game.examples, game.metrics) if game.played else []
    plain, behaviours = list(plain_events(game, slot)), []
    for mark in marks:
        behaviour = shown_event(game, slot, mark, game.metrics)
        if same := next((event for event in plain if _is_retold(event, behaviour)), None):
            plain.remove(same)
            behaviour = behaviour._replace(text=max(same.text, behaviour.text, key=len))
        behaviours.append(behaviour)
    return sorted([*plain, *behaviours], key=lambda event: (event.tick, event.ticks))


def _is_retold(event: SeatEvent, behaviour: SeatEvent) -> bool:
    same_words = behaviour.text.startswith(event.text) or event.text.startswith(behaviour.text)
    return same_words and (behaviour.tick, behaviour.ticks) == (event.tick, 0)


def shown_event(game: Game, slot: int, shown: Occurrence, metrics: Mapping[str, MetricInfo]) -> SeatEvent:
    """A row of a measure, in its declaration's words."""
    acts = (event.text for event in _kills_and_vents(game, slot) if event.tick == shown.tick)
    words = telling.at_moment(shown, metrics, game.name, next(acts, ""))
    if shown.tick > game.last_tick(slot) and "ghost" not in words:
        words += ", as a ghost"
    return SeatEvent(shown.metric, slot, shown.tick, words, shown.ticks, telling.lane_name(shown, metrics))


def abridged(events: Sequence[SeatEvent]) -> tuple[list[SeatEvent], str]:
    """The events without a behaviour's later repeats, of which there may be dozens, and a sentence on those."""
    kept, seen = [], Counter[str]()
    for event in events:
        seen[event.lane_name] += 1
        if not event.lane_name or seen[event.lane_name] <= _MOST_REPEATS:
            kept.append(event)
    left_out = [
        f"{number - _MOST_REPEATS} more of “{name}”" for name, number in seen.items() if name and number > _MOST_REPEATS
    ]
    return kept, f"Not listed: {listing(left_out)}." if left_out else ""


def event_at(events: Sequence[SeatEvent], tick: int, kind: str | None) -> SeatEvent | None:
    """The event that begins on this tick. Where several do, one of this kind comes first."""
    return max((event for event in events if event.tick == tick), key=lambda event: event.kind == kind, default=None)


def most_telling(game: Game, slot: int, kinds: Sequence[str]) -> tuple[int, str] | None:
    """The tick and kind of the longest event, or else the earliest, of the first of these kinds that the seat has."""
    events: list[SeatEvent | Moment] = [
        *plain_events(game, slot),
        *(each for each in game.moments if each.slot == slot),
    ]
    for kind in kinds:
        if found := [event for event in events if event.kind == kind]:
            return max(found, key=lambda event: event.ticks).tick, kind
    return None
