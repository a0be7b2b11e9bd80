"""Everything of note in one seat's game, in words and in order of time.

The page's list of moments, the lanes, the player, drafts and the `episode` command all tell these same events.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generator.model.counts import Moment
from generator.model.rows import VoteRow
from generator.reports.episode import story
from generator.reports.episode.game import Game
from generator.text import duration


class SeatEvent(NamedTuple):
    kind: str
    """One of `EventKind`, `vent`, or the key of the measure that it shows."""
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


def plain_events(game: Game, slot: int) -> list[SeatEvent]:
    """A seat's kills, vents, calls, votes and death, as the tables state them."""
    events = [
        SeatEvent("kill", slot, kill.tick, f"killed {game.name(kill.victim_slot)} {story.place(kill.room)}")
        for kill in game.kills.values()
        if kill.killer_slot == slot
    ]
    for vent in game.vents:
        if vent.slot == slot:
            events.append(
                SeatEvent("vent", slot, vent.tick, f"used a vent {story.place(game.room_at(slot, vent.tick - 1))}")
            )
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


def chronicle(game: Game, slot: int) -> list[SeatEvent]:
    """A seat's plain events and the behaviours that it showed. A behaviour at a kill says more, so it stands for it."""
    behaviours = list(_behaviours(game, slot))
    retold = {event.tick for event in behaviours if not event.ticks}
    plain = [event for event in plain_events(game, slot) if event.kind != "kill" or event.tick not in retold]
    return sorted([*plain, *behaviours], key=lambda event: (event.tick, event.ticks))


def _behaviours(game: Game, slot: int) -> Iterator[SeatEvent]:
    names = {"kill_ready": "kill ready", "passed_up": "chance passed up", "stall": "stalled"}
    names |= {"witnessed": "kill in company", "body_passed": "body not reported"}
    for moment in game.moments:
        if moment.slot == slot:
            words = _describe(game, moment)
            yield SeatEvent(moment.kind, slot, moment.tick, words, moment.ticks, names.get(moment.kind, ""))


def _describe(game: Game, moment: Moment) -> str:
    other = "someone" if moment.other_slot is None else game.name(moment.other_slot)
    where, lasting = story.place(moment.room), duration(moment.ticks)
    match moment.kind:
        case "kill_ready":
            return f"had its kill ready for {lasting}"
        case "passed_up":
            return f"passed up a kill for {lasting}, alone with {other} {where}"
        case "witnessed":
            kills = (
                each for each in plain_events(game, moment.slot) if (each.kind, each.tick) == ("kill", moment.tick)
            )
            return f"{next(kills).text}, with {other} in the room"
        case "linger":
            return f"stayed near the body for {lasting}"
        case "stall":
            return f"stalled for {lasting} {where}"
        case "body_passed":
            return f"was {where} with the body of {other} for {lasting}, and did not report it"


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
