"""The things that a player can do, and the players that it can do them to."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.measures.declaration import BOTH, CREW, IMPOSTER
from generator.measures.figures import Scope
from generator.measures.needs import DETAIL, ROOMS, SNAPSHOTS, TASK_STARTS, Needs
from generator.measures.play import NOBODY, NOWHERE, Acts, one_each
from generator.measures.seats import Seats
from generator.measures.spans import points
from generator.stats.estimates import Floats, Indexes, Mask


class Action(Struct, frozen=True):
    key: str
    noun: str
    """One of them, such as `kill`."""
    verb: str
    """Such as `<starts|started> a task`."""
    share: str
    """A part of them, such as `<starts|started> {its:task}`."""
    acts: Callable[[Seats], Acts]
    roles: tuple[Scope, ...]
    needs: Needs
    of_ghosts: bool = False
    """Whether the dead do it too."""
    at_a_task: bool = False
    """Whether its acts are task attempts, whose places are known without snapshots."""
    is_visit: bool = False
    """Whether it is a stay in a room, which has a length and is made *to* its place."""
    ends_round: bool = False
    room_of: Callable[[Seats, Acts], Indexes] | None = lambda s, acts: s.play.room_at(acts.at)
    """None if it can be done in only one place."""

    @property
    def is_movement(self) -> bool:
        """Whether it is a part of walking about, so that a map of the seat's routes bears on it."""
        return self.key in ("visit", "turn")

    @property
    def counted(self) -> str:
        """The noun where it stands by itself, as in a label. There a "task" would be taken for a completed one."""
        return "task start" if self.key == "task_start" else self.noun


def _ended(attempts: Acts, chosen: Mask) -> Acts:
    """The moments at which some of these task attempts ended."""
    return replace(attempts, tick=attempts.tick + attempts.ticks, ticks=0 * attempts.ticks)[chosen]


def _room_visits(s: Seats) -> Acts:
    """Being put in the meeting room when a round begins is no visit."""
    stays = s.play.stays
    return Acts.during(stays[(s.play.stay_room != NOWHERE) & s.play.rounds.holds(stays.start - 1)])


def _bodies_found(s: Seats) -> Acts:
    """A killer does not find its own victim."""
    seen = s.movement.bodies_in_view
    return seen[s.play.killer[seen.other] != seen.seat]


# fmt: off
IN_PLAY = (
    Action("task_start", "task", "<starts|started> a task", "<starts|started> {its:task}",
           lambda s: s.play.attempts, CREW, TASK_STARTS, of_ghosts=True, at_a_task=True),
    Action("task_drop", "abandoned task", "<abandons|abandoned> a task", "<gives|gave> up {its:abandoned task}",
           lambda s: _ended(s.play.attempts, s.play.abandoned(s.play.attempts)), CREW, TASK_STARTS,
           of_ghosts=True, at_a_task=True),
    Action("task", "completed task", "<completes|completed> a task", "<completes|completed> {its:task}",
           lambda s: _ended(s.play.attempts, s.play.completed(s.play.attempts)), CREW, TASK_STARTS,
           of_ghosts=True, at_a_task=True),
    Action("visit", "room visit", "<enters|entered> a room", "<makes|made> {its:room visit}",
           _room_visits, BOTH, ROOMS, is_visit=True),
    Action("kill", "kill", "<makes|made> a kill", "<makes|made> {its:kill}",
           lambda s: s.play.kills, IMPOSTER, DETAIL, room_of=lambda s, acts: s.play.rooms_in("kills")[acts.row]),
    Action("report", "report", "<reports|reported> a body", "<makes|made> {its:report}",
           lambda s: s.play.reports, BOTH, DETAIL, ends_round=True),
    Action("button", "button press", "<presses|pressed> the button", "<makes|made> {its:button press}",
           lambda s: s.play.buttons, BOTH, DETAIL, ends_round=True, room_of=None),
    Action("vent", "vent jump", "<uses|used> a vent", "<makes|made> {its:vent jump}",
           lambda s: s.movement.vents, IMPOSTER, SNAPSHOTS, room_of=lambda s, acts: s.play.room_at(acts.at - 1)),
    Action("body_find", "body sighting", "<comes|came> across a body", "<has|had> {its:body sighting}",
           _bodies_found, BOTH, SNAPSHOTS),
    Action("turn", "U-turn", "<turns|turned> back", "<makes|made> {its:U-turn}",
           lambda s: s.movement.turns_back, BOTH, SNAPSHOTS, of_ghosts=True),
)
VOTE = Action("vote", "vote", "<votes|voted> for a player", "<casts|cast> {its:vote}",
              lambda s: s.ballots.named, BOTH, DETAIL)
SKIP = Action("skip", "skip", "<skips|skipped> a vote", "<casts|cast> {its:skip}",
              lambda s: s.ballots.cast[s.ballots.cast.other == NOBODY], BOTH, DETAIL)
CHAT = Action("chat", "chat message", "<sends|sent> a message", "<sends|sent> {its:chat message}",
              lambda s: s.ballots.chats, BOTH, DETAIL)
# fmt: on


class Target(Struct, frozen=True):
    """A way to describe the player that an act is aimed at."""

    key: str
    phrase: str
    fits: Callable[[Seats, Acts], Mask | Floats]
    """Whether each act was aimed at such a player, or NaN where it could not have been."""
    actions: tuple[str, ...]
    roles: tuple[Scope, ...] = BOTH
    needs: Needs = ()


def _at_an_end(s: Seats, acts: Acts, *, first: bool) -> Mask:
    """Whether the target had the lowest or the highest seat of the living, leaving out an imposter's partner."""
    which, other = s.play.others(acts)
    open_to_it = (s.crew[acts.seat[which]] | s.crew[other]) & (s.play.last_tick[other] >= acts.tick[which])
    order = slice(None, None, 1 if first else -1)
    return np.asarray(one_each(len(acts), which[order], other[order], open_to_it[order]) == acts.other)


def _in_seat(slot: int) -> Callable[[Seats, Acts], Floats]:
    """That seat's own acts are left out, or a policy that always has it would seem to spare it."""
    return lambda s, acts: np.where(s.slot[acts.seat] == slot, np.nan, s.slot[acts.other] == slot)


def _same_as_before(_: Seats, acts: Acts) -> Mask:
    return np.append(False, (np.diff(acts.seat) == 0) & (np.diff(acts.other) == 0))[: len(acts)]


def _had_voted_for_it(s: Seats, acts: Acts) -> Mask:
    """Whether the target had voted for the seat at any earlier time in the game."""
    votes = s.ballots.named
    votes = votes.firsts(votes.seat * len(s) + votes.other)
    cast_at = dict(zip(zip(votes.seat.tolist(), votes.other.tolist(), strict=True), votes.tick.tolist(), strict=True))
    each = zip(acts.other.tolist(), acts.seat.tolist(), acts.tick.tolist(), strict=True)
    return np.array([cast_at.get((target, seat), tick) < tick for target, seat, tick in each], bool)


def _was_at_a_task(s: Seats, acts: Acts) -> Mask:
    attempts, at = s.play.attempts, points(acts.other, acts.tick)
    latest = attempts.at.searchsorted(at) - 1
    return np.asarray(at <= np.append(attempts.at + attempts.ticks, -1)[latest])


def _last_in_view(s: Seats, acts: Acts) -> Mask:
    return np.asarray(s.movement.last_seen(acts) == acts.other)


_AIMED = ("vote", "chat", "kill")
_USUAL_SEATS = range(8)

# fmt: off
TARGETS = (
    Target("imposter", "an imposter", lambda s, acts: s.imposter[acts.other], ("vote", "chat")),
    Target("itself", "itself", lambda _, acts: acts.other == acts.seat, ("vote",)),
    Target("first_seat", "the living player with the lowest seat number",
           lambda s, acts: _at_an_end(s, acts, first=True), _AIMED),
    Target("last_seat", "the living player with the highest seat number",
           lambda s, acts: _at_an_end(s, acts, first=False), _AIMED),
    *(Target(f"seat_{slot}", f"the player in seat {slot}", _in_seat(slot), ("vote", "kill")) for slot in _USUAL_SEATS),
    Target("same_again", "the same player as the time before", _same_as_before, ("vote", "chat")),
    Target("its_accuser", "a player who <has|had> voted for it", _had_voted_for_it, _AIMED),
    Target("last_seen", "the player that it saw last", _last_in_view, ("vote", "chat"), needs=SNAPSHOTS),
    Target("caller", "the player who called the meeting",
           lambda s, acts: s.ballots.caller(acts) == acts.other, ("vote",)),
    Target("others_choice", "a player whom others <have|had> already voted for",
           lambda s, acts: s.ballots.count_others(acts, when=-1, same=True) > 0, ("vote",)),
    Target("accused", "a player whom somebody else <has|had> named in chat",
           lambda s, acts: s.ballots.follows_chat(acts, own=False), ("vote",)),
    Target("own_accused", "a player whom it <has|had> named in chat",
           lambda s, acts: s.ballots.follows_chat(acts, own=True), ("vote",)),
    Target("busy", "a crewmate who <is|was> at a task", _was_at_a_task, ("kill",), needs=TASK_STARTS),
    Target("own_victim", "its own victim",
           lambda s, acts: s.play.killer[acts.other] == acts.seat, ("report",), IMPOSTER),
)
# fmt: on
