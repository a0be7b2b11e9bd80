"""What is asked of each action: how often, how soon, how far, where, at whom, in whose sight, and what next."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from generator.measures.declaration import Metric, Rows, Words, averaged, per_minute
from generator.measures.figures import Unit
from generator.measures.grammar.actions import CHAT, IN_PLAY, SKIP, TARGETS, VOTE, Action, Target
from generator.measures.grammar.conditions import BY_COOLDOWN, GHOST, WHILE_ALIVE, Condition, generated, shared
from generator.measures.needs import ROOMS, SNAPSHOTS, Needs
from generator.measures.play import NOBODY, NOWHERE, Acts
from generator.measures.seats import Seats
from generator.stats.estimates import Floats, Indexes, Mask
from generator.text import TICKS_A_SECOND, duration, plural

NEXT_TICKS = 5 * TICKS_A_SECOND
"""How long after an act its sequel may come."""
_NEXT = duration(NEXT_TICKS)

Values = Callable[[Seats, Acts], Floats | Indexes | Mask]
"""Gives each act a value, or NaN to leave it out."""


def _mean(
    action: Action,
    key: str,
    label: str,
    values: Values,
    words: Words,
    unit: Unit | None = None,
    needs: Needs = (),
    room: str | None = None,
    *,
    between: bool = False,
) -> Metric:
    """The mean of a value over an action's acts. Without a unit, the value is a condition and the mean is a share.

    A value that lies `between` an act and the one before is watched from that earlier one.
    """

    def rows(s: Seats) -> Rows:
        acts = s.once(action.acts)
        played = s.play.played(acts) if between else acts.ticks
        shown = replace(acts, tick=np.roll(acts.tick, 1), ticks=played - np.roll(played, 1)) if between else acts
        return averaged(shown, values(s, acts))

    key, needs = f"{action.key}_{key}", action.needs + needs
    return generated(
        key,
        label,
        action.roles,
        needs,
        rows,
        words,
        unit,
        rate=not unit,
        about_place=unit == "px" or action.is_movement,
        room=room,
    )


def _words_of_share(figure: str, moment: str) -> Words:
    """Without its figure, `makes {its:kill} in Reactor` is `makes more of its kills in Reactor`."""
    return Words(
        figure, re.sub(r"\{its:(.*?)\}", lambda noun: f"[more|fewer] of its {plural(noun[1])}", figure), moment
    )


def _share_done(
    action: Action, key: str, how: str, values: Values, needs: Needs = (), room: str | None = None
) -> Metric:
    """The share of an action's acts that are done in some way, such as `in view of a crewmate`."""
    words = _words_of_share(f"{action.share} {how}", f"{action.verb}[|, but not] {how}")
    label = f"{plural(action.counted)} {how}"
    return _mean(action, key, label, values, words, needs=needs, room=room)


def _if_alive(s: Seats, acts: Acts, values: Floats | Indexes | Mask) -> Floats:
    """Rooms and line of sight are recorded only for the living."""
    return np.where(acts.tick <= s.play.last_tick[acts.seat], values, np.nan)


def _from_the_last(group: Indexes, values: np.ndarray) -> np.ndarray:
    """Each act's value less that of the act before it, or NaN for the first of its group."""
    return np.append(np.nan, np.where(np.diff(group) == 0, np.diff(values), np.nan))[: len(group)]


def _how_often(action: Action, when: Condition) -> Metric:
    where = "" if action.is_visit else " {where}"
    words = Words(
        f"{action.verb} {{}}{when.phrase}",
        f"{action.verb} [more|less] often{when.phrase}",
        f"[{action.verb}{where}|went {{lasting}} with no {action.counted}]{when.phrase}",
    )
    return generated(
        f"{action.key}_frequency{when.key}",
        f"{plural(action.counted)} per minute{when.phrase}",
        action.roles,
        action.needs,
        lambda s: per_minute(s.once(action.acts), s.once(when.of)),
        words,
        "per minute",
        about_place=action.is_movement,
        when=when,
    )


def _how_soon(action: Action) -> Iterator[Metric]:
    def into_round(s: Seats, acts: Acts) -> Floats:
        round_ = s.play.round_of(acts)
        seconds = (acts.at - s.play.rounds.start[round_]) / TICKS_A_SECOND
        return np.where(np.diff(round_, prepend=-1) != 0, seconds, np.nan)

    def since_last(s: Seats, acts: Acts) -> Floats:
        return _from_the_last(acts.seat, s.play.played(acts) / TICKS_A_SECOND)

    noun, verb = action.noun, action.verb
    words = Words(f"first {verb} {{}} into a round", f"{verb} [later|sooner] in a round", f"{verb} {{}} into the round")
    yield _mean(action, "round_delay", f"time to a round's first {action.counted}", into_round, words, "seconds")
    words = Words(
        f"<takes|took> {{}} from one {noun} to the next",
        f"takes [longer|less time] from one {noun} to the next",
        f"took {{}} from one {noun} to the next",
    )
    yield _mean(
        action, "interval", f"time between {plural(action.counted)}", since_last, words, "seconds", between=True
    )
    if action.is_visit:
        words = Words(
            f"<spends|spent> {{}} on each {noun}",
            f"spends [longer|less time] on each {noun}",
            f"spent {{}} on one {noun}",
        )
        yield _mean(action, "length", f"time per {noun}", lambda _, acts: acts.ticks / TICKS_A_SECOND, words, "seconds")


def _how_far(action: Action) -> Iterator[Metric]:
    """Within a round, since a meeting moves everyone back to the start."""

    def straight(s: Seats, acts: Acts) -> Floats:
        if action.at_a_task:
            places = (s.play.read("task_attempts", "x") + 1j * s.play.read("task_attempts", "y"))[acts.row]
        else:
            places = s.movement.place_at(acts.at)
        return np.asarray(np.abs(_from_the_last(s.play.round_of(acts), places)))

    def walked(s: Seats, acts: Acts) -> Floats:
        return _from_the_last(s.play.round_of(acts), s.movement.walked(acts.at - acts.tick, acts.at))

    def same_room(s: Seats, acts: Acts) -> Floats:
        assert action.room_of
        room = action.room_of(s, acts)
        moved = _from_the_last(s.play.round_of(acts), np.where(room == NOWHERE, np.nan, room))
        return _if_alive(s, acts, np.where(np.isnan(moved), np.nan, moved == 0))

    noun = action.noun
    words = Words(
        f"<goes|went> {{}} from one {noun} to the next, as the crow flies",
        f"goes [farther|less far] from one {noun} to the next",
        f"went {{}} from one {noun} to the next",
    )
    needs = () if action.at_a_task else SNAPSHOTS
    yield _mean(
        action, "distance", f"distance between {plural(action.counted)}", straight, words, "px", needs, between=True
    )
    words = Words(
        f"<walks|walked> {{}} from one {noun} to the next",
        f"walks [farther|less far] from one {noun} to the next",
        f"walked {{}} from one {noun} to the next",
    )
    yield _mean(action, "walk", f"walk between {plural(action.counted)}", walked, words, "px", SNAPSHOTS, between=True)
    yield _share_done(action, "same_room_rate", "in the same room as the one before", same_room, ROOMS)


def _in_whose_sight(action: Action) -> Iterator[Metric]:
    def seen_by(side: str) -> Values:
        return lambda s, acts: _if_alive(s, acts, s.movement.witness(acts, getattr(s, side)) != NOBODY)

    def in_company(s: Seats, acts: Acts) -> Floats:
        return _if_alive(s, acts, s.play.crewmate_in_room(acts) != NOBODY)

    guess = _share_done(action, "company_rate", "with another crewmate in the room", in_company, ROOMS)
    seen = _share_done(action, "seen_by_crewmate_rate", "in view of a crewmate", seen_by("crew"), SNAPSHOTS)
    yield from (guess, replace(seen, replaces=guess.key))
    yield _share_done(action, "seen_by_imposter_rate", "in view of an imposter", seen_by("imposter"), SNAPSHOTS)


def _followed_by(action: Action, sequel: Action) -> Metric:
    def follows(s: Seats, acts: Acts) -> Mask:
        later = s.once(sequel.acts).at
        # Another kind of act may follow on the same tick, as a report does a kill.
        first = later.searchsorted(acts.at, "right" if sequel is action else "left")
        return np.asarray(np.append(later, np.iinfo(np.intp).max)[first] <= acts.at + NEXT_TICKS)

    part, again = f"{{its:{action.counted}}}", " again" * (sequel is action)
    one_more = "another" if sequel is action else _a(sequel.counted)
    words = Words(
        f"{sequel.verb}{again} within {_NEXT} after {part}",
        f"follows {_a(action.counted)} straight away with {one_more} [more|less] often",
        f"{action.verb}[, and {sequel.verb}{again} within {_NEXT}|, with no {sequel.counted} soon after]",
    )
    label = f"{plural(action.counted)} followed by {one_more}"
    found = _mean(action, f"then_{sequel.key}_rate", label, follows, words, needs=sequel.needs)
    return replace(found, roles=shared(action.roles, sequel.roles), narrows=f"{sequel.key}_frequency")


def _what_next(action: Action) -> Iterator[Metric]:
    def moved(s: Seats, acts: Acts) -> Floats:
        later, place_at = acts.at + NEXT_TICKS, s.movement.place_at
        uninterrupted = later < s.play.rounds.end[s.play.round_of(acts)]
        return np.where(uninterrupted, np.abs(place_at(later) - place_at(acts.at)), np.nan)

    words = Words(
        f"<moves|moved> {{}} in the {_NEXT} after {_a(action.counted)}",
        f"moves [farther|less far] right after {_a(action.counted)}",
        f"{action.verb}, and was {{}} away {_NEXT} later",
    )
    yield _mean(action, "then_distance", f"distance moved after {_a(action.counted)}", moved, words, "px", SNAPSHOTS)
    for sequel in IN_PLAY:
        if shared(action.roles, sequel.roles):
            yield _followed_by(action, sequel)


def _at_whom(action: Action, target: Target) -> Metric:
    def fits(s: Seats, acts: Acts) -> Floats:
        return np.where(acts.other == NOBODY, np.nan, target.fits(s, acts))

    figure, verb = {
        "vote": ("<gives|gave> {its:vote} to %s", "<votes|voted> for"),
        "chat": ("<names|named> %s in {its:message} about a player", "<names|named>"),
        "kill": ("<aims|aimed> {its:kill} at %s", "<kills|killed>"),
        "report": ("<reports|reported> %s in {its:report}", "<reports|reported>"),
    }[action.key]
    words = _words_of_share(figure % target.phrase, f"{verb} {{other}}[, {target.phrase}|]")
    found = _mean(action, f"at_{target.key}_rate", f"{verb} {target.phrase}", fits, words, needs=target.needs)
    return replace(found, roles=shared(action.roles, target.roles), in_meetings=action not in IN_PLAY)


def _in_meetings() -> Iterator[Metric]:
    def vote_delay(s: Seats, votes: Acts) -> Floats:
        return s.ballots.delay(votes) / TICKS_A_SECOND

    def chat_delay(s: Seats, chats: Acts) -> Floats:
        return s.ballots.chat_delay(chats) / TICKS_A_SECOND

    def is_last(s: Seats, votes: Acts) -> Mask:
        return np.asarray(s.ballots.count_others(votes, when=1) == 0)

    def names_a_player(_: Seats, chats: Acts) -> Mask:
        return np.asarray(chats.other != NOBODY)

    def repeats(s: Seats, chats: Acts) -> Floats:
        changed = _from_the_last(chats.seat, s.ballots.chat_text(chats))
        return np.where(np.isnan(changed), np.nan, changed == 0)

    for action, delay in ((VOTE, vote_delay), (SKIP, vote_delay), (CHAT, chat_delay)):
        verb = action.verb
        words = Words(f"{verb} {{}} into a meeting", f"{verb} [later|sooner]", f"{verb} {{}} into the meeting")
        yield _mean(action, "meeting_delay", f"time to {_a(action.noun)}", delay, words, "seconds")
    for action in (VOTE, SKIP):
        yield _share_done(action, "last_rate", "after everyone else", is_last)
    yield _share_done(CHAT, "naming_rate", "about another player", names_a_player)
    yield _share_done(CHAT, "repeat_rate", "in the same words as the one before", repeats)
    yield _followed_by(CHAT, VOTE)
    yield _followed_by(CHAT, SKIP)
    yield _followed_by(VOTE, CHAT)
    words = Words(
        "<speaks|spoke> in {its:meeting}", "speaks in [more|fewer] meetings", "[spoke|said nothing] in a meeting"
    )
    yield generated(
        "chat_meeting_rate",
        "meetings in which it speaks",
        CHAT.roles,
        CHAT.needs,
        lambda s: averaged(s.ballots.every, s.ballots.spoke(s.ballots.every)),
        words,
        rate=True,
    )


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def action_measures() -> Iterator[Metric]:
    """Those that name no room."""
    for action in IN_PLAY:
        for when in (*WHILE_ALIVE, GHOST) if action.of_ghosts else WHILE_ALIVE:
            # A kill is made only when it is ready, often on that very tick.
            if shared(action.roles, when.roles) and not (action.key == "kill" and when in BY_COOLDOWN):
                yield _how_often(action, when)
        yield from _how_soon(action)
        yield from _in_whose_sight(action)
        if action.room_of and not action.is_visit:
            yield _in_room(action, "_in_corridors", None, ROOMS)
        if not action.ends_round:
            yield from _how_far(action)
            yield from _what_next(action)
    yield from (replace(metric, in_meetings=True) for metric in _in_meetings())
    by_key = {action.key: action for action in (*IN_PLAY, VOTE, CHAT)}
    for target in TARGETS:
        for key in target.actions:
            yield _at_whom(by_key[key], target)


def _in_room(action: Action, ending: str, room: str | None, needs: Needs) -> Metric:
    def there(s: Seats, acts: Acts) -> Floats:
        assert action.room_of
        return _if_alive(s, acts, action.room_of(s, acts) == (NOWHERE if room is None else s.play.rooms.index(room)))

    how = "to {room}" if action.is_visit else "in {room}" if room else "in the corridors"
    found = _share_done(action, f"share{ending}", how, there, needs, room)
    if action.is_visit and found.words:
        return replace(found, words=replace(found.words, moment="entered [{room}|a room other than {room}]"))
    return found


def room_action_measures(room: str, ending: str, has_room: Needs) -> Iterator[Metric]:
    """The share of each action that is done in one room. Their keys have this `ending`."""
    for action in IN_PLAY:
        if action.room_of:
            yield _in_room(action, ending, room, has_room)
