"""A game's facts in words. Drafts, pages, charts and the terminal all take their phrases from here."""

from generator.model.counts import SeatCounts
from generator.model.episode import CAUSES
from generator.model.rows import SeatRow
from generator.model.seat_events import SeatEvent
from generator.model.timeline import Ending, Meeting, Vote
from generator.rendering.numbers import NONE
from generator.reports.episode.game import Game, WatchedGame
from generator.text import TICKS_A_SECOND, count, duration, listing, moment, percent, whole

_CREW_WON_BY: dict[Ending, str] = {
    "tasks_done": "by finishing its tasks",
    "imposters_ejected": "by ejecting every imposter",
    "time_limit": "on the time limit",
}
_ABSTENTIONS: dict[Vote, str] = {"skip": "Skipped", "timeout": "Timed out"}
_REWARD_REASONS = {"completing task": "tasks", "killing": "kills", "failing to vote or skip": "missed votes"}


def some(number: int | None, noun: str) -> str:
    """Such as `2 kills`, or `no kill`."""
    return count(number, noun) if number else f"no {noun}"


def part_of(part: int | None, total: int | None, noun: str) -> str:
    """Such as `2 of its 3 kills`, `both of its kills` or `its only kill`."""
    if total == 1:
        return f"{'its only' if part else 'no'} {noun}"
    if part == total:
        return f"{'both' if total == 2 else f'all {total}'} of its {noun}s"
    return f"{part or 'none'} of its {total} {noun}s"


def place(room: str | None) -> str:
    return f"in {room or 'a corridor'}"


def title(game: WatchedGame) -> str:
    if game.row.cause or not game.own:
        return f"{'Excluded episode' if game.row.cause else 'Episode'} {game.row.dir}"
    seat = game.own[0]
    return f"{seat.policy} {game.result(seat.slot)} as {seat.role} in {game.row.dir}"


def policies(seats: list[SeatRow]) -> str:
    """Such as `a:v1 and b:v2`, or `2 seats of a:v1`."""
    labels = [seat.policy for seat in seats]
    return f"{len(labels)} seats of {labels[0]}" if len(labels) > len(set(labels)) == 1 else listing(labels, most=3)


def side(game: Game, slot: int) -> str:
    """A seat by its name and its true role, such as `a:v1 (red), an imposter`."""
    role = game.seats[slot].role
    return game.name(slot) + {"crew": ", a crewmate", "imposter": ", an imposter", None: ""}[role]


def fate(game: Game, slot: int) -> str:
    """What became of a seat in a game with events, such as `killed by a:v1 (red) in Med Bay at 6:05 (tick 8763)`."""
    seat = game.seats[slot]
    if seat.death_tick is not None:
        return f"{_death(game, slot)} at {moment(seat.death_tick)}"
    if seat.fate == "survived":
        return "alive at the end"
    return "alive when the events stopped" if game.played else "never in play"


def _death(game: Game, slot: int) -> str:
    if kill := game.kills.get(slot):
        killer = "" if kill.killer_slot is None else f" by {game.name(kill.killer_slot)}"
        return f"killed{killer} {place(kill.room)}"
    return f"ejected by meeting {game.ejections[slot]}" if slot in game.ejections else "ejected"


def outcome(game: Game, seat: SeatRow) -> str:
    """For the table of seats: the most that is known of how a seat's game went."""
    if seat.at_fault:
        return "timed out" if "timeout" in (game.row.cause or "") else "blamed"
    return fate(game, seat.slot) if game.row.timeline else game.result(seat.slot) if game.row.winner else "–"


def seat_figures(seat: SeatRow) -> str:
    """The cells of a seat's results in the table of seats. They hold only numbers, so they need no escaping."""
    values = seat.score, seat.tasks, seat.kills, seat.player_votes, seat.skips, seat.missed_votes
    return "{} | {} | {} | {}, {}, {}".format(*[NONE if value is None else whole(value) for value in values])


def crew_tasks(game: Game, *, by_the_crew: bool = False) -> str:
    """Such as `40 of the crew's 48 tasks`, or `40 of its 48 tasks` in a sentence whose subject is the crew.

    A quota that no file gives is never stated.
    """
    done, given = game.tasks_done or 0, game.tasks_given
    if not given or done > given:
        return some(done, "task") if by_the_crew else f"{done or 'none'} of the crew's tasks"
    whose = "its" if by_the_crew else "the crew's"
    return f"{done or 'none'} of {whose} {count(given, 'task')}"


def own_tasks(game: Game, seat: SeatRow) -> str:
    """Such as `5 of its 8 tasks`, or `5 tasks` if the quota is not known."""
    done, given = seat.tasks or 0, game.row.tasks_per_player
    return part_of(done, given, "task") if given and done <= given else some(done, "task")


def ending(game: Game, *, name_imposters: bool = False, tell_tasks: bool = True) -> str:
    """A sentence on who won a clean game and how. Without events it says only what the results allow."""
    winner, endings = game.row.winner, game.possible_endings()
    imposters = policies(game.imposters) if name_imposters else ""
    done = game.tasks_done if tell_tasks else None
    tasks = "" if done is None else f", with {crew_tasks(game, by_the_crew=winner == 'crew')} done"
    if winner == "imposter":
        who = f"The imposter{'s' * (len(game.imposters) > 1)}{f' ({imposters})' if imposters else ''}"
        return f"{who} won{_crew_losses(game)}{tasks}."
    if winner == "draw":
        return f"The game was drawn{' on the time limit' if endings else ''}{tasks}."
    if winner is None:
        return "The results name no winner."
    won = f"The crew beat {imposters}" if imposters else "The crew won"
    if endings == ["tasks_done"]:
        return f"{won} by finishing all {f'{game.tasks_done} of ' if game.tasks_done else ''}its tasks."
    if len(endings) == len(_CREW_WON_BY):
        return f"{won}{tasks}."
    return f"{won} {'either ' * (len(endings) > 1)}{' or '.join(_CREW_WON_BY[way] for way in endings)}{tasks}."


def _crew_losses(game: Game) -> str:
    """Such as ` after 3 kills and 1 wrong ejection`. Empty if the kills are not known."""
    kills, ejected = game.kills_made, [seat.fate for seat in game.crew].count("ejected")
    if kills is None:
        return ""
    losses = [count(number, noun) for number, noun in ((kills, "kill"), (ejected, "wrong ejection")) if number]
    return f" after {listing(losses)}" if losses else " without a kill"


def rule_of_ending(game: Game) -> str:
    """A sentence on the rule that ended a clean game, where `ending` leaves a reader wondering."""
    endings = game.possible_endings()
    if endings == ["imposter_parity"]:
        return "The imposters win once the living crew no longer outnumbers them."
    if endings == ["time_limit"] and game.row.winner == "crew":
        return "When time runs out, the crew wins even with tasks left and imposters alive."
    return "Only its events could say how." if len(endings) > 1 else ""


def line_up(game: Game) -> str:
    """A sentence on who the imposters were."""
    names = listing([game.name(seat.slot) for seat in game.imposters])
    # The ending of a game that the imposters won has already counted their kills.
    kills = None if game.row.winner == "imposter" else game.kills_made
    made = "" if kills is None else f" and made {some(kills, 'kill')}"
    return f"{names} played imposter{made}."


def timing(game: Game) -> str:
    """A sentence on when a game with events began and ended."""
    row, meetings = game.row, len(game.timeline.meetings) if game.timeline else 0
    began, end = f"Play began at {moment(row.start_tick or 0)}", moment(row.end_tick or 0)
    if row.timeline != "complete":
        return f"{began} and can be followed up to {end}."
    return f"{began} and ended at {end}, with {some(meetings, 'meeting')}."


def culprits(game: Game) -> str:
    """The seats that broke an excluded episode."""
    return listing([f"{seat.policy} (seat {seat.slot})" for seat in game.seats if seat.at_fault], most=3)


def failure(game: Game) -> str:
    """A sentence on whose seat broke an excluded episode, and how."""
    if game.row.cause == "connect_timeout":
        return f"{culprits(game)} never connected, so the game never began."
    if game.row.cause == "disconnect_timeout":
        tasks = _known_tasks(game)
        return f"{culprits(game)} disconnected and timed out, which aborted the game{tasks}."
    return f"The platform blamed {culprits(game)} for the failure ({CAUSES[game.row.cause or 'failed_status'][0]})."


def _known_tasks(game: Game) -> str:
    done = [seat.tasks for seat in game.seats if seat.tasks is not None]
    return f" with {count(sum(done), 'task')} done" if done else ""


def describe(game: Game, event: SeatEvent) -> str:
    """What a seat did, to follow "it", such as `stalled for 41 s in Storage Deck`."""
    other = "someone" if event.other_slot is None else game.name(event.other_slot)
    where, lasting = place(event.room), duration(event.ticks)
    match event.kind:
        case "kill":
            return f"killed {other} {where}"
        case "kill_ready":
            return f"had its kill ready for {lasting}"
        case "passed_up":
            return f"passed up a kill for {lasting}, alone with {other} {where}"
        case "witnessed":
            victims = [
                kill.victim_slot
                for kill in game.kills.values()
                if (kill.tick, kill.killer_slot) == (event.tick, event.slot)
            ]
            return f"killed {listing([game.name(slot) for slot in victims])} {where}, with {other} there as a witness"
        case "linger":
            return f"stayed {where} with the body for {lasting}"
        case "stall":
            return f"stalled for {lasting} {where}"
        case "body_passed":
            return f"was {where} with the body of {other} for {lasting}, {_who_reported(game, event)}"
        case "report":
            return f"reported the body of {other} {where}"
        case "button":
            return "pressed the button"
        case "death":
            return f"was {_death(game, event.slot)}"
        case "skip":
            return f"skipped the vote in meeting {event.meeting}"
        case "missed_vote":
            return f"missed the vote in meeting {event.meeting}"
        case _ if event.other_slot is None or event.other_slot == event.slot:
            return f"voted for itself in meeting {event.meeting}"
        case _:
            voted = "voted out" if event.kind == "misejection" else "voted for"
            return f"{voted} {side(game, event.other_slot)}, in meeting {event.meeting}"


def _who_reported(game: Game, event: SeatEvent) -> str:
    """A seat that was beaten to a report did not walk past the body."""
    for called in game.timeline.meetings if game.timeline else ():
        if (called.tick, called.body) == (event.tick + event.ticks, event.other_slot) and called.caller is not None:
            return f"until {game.name(called.caller)} reported it"
    return "and did not report it"


def chronicle(game: Game, slot: int) -> list[tuple[int, str]]:
    """A seat's events in words, each with its tick. A witnessed kill is told once."""
    events = game.events(slot)
    witnessed = {event.tick for event in events if event.kind == "witnessed"}
    return [(e.tick, describe(game, e)) for e in events if e.kind != "kill" or e.tick not in witnessed]


def meeting(game: Game, called: Meeting) -> str:
    """Who called a meeting and why, and whom it ejected."""
    if called.ejected is not None:
        result = f"It ejected {side(game, called.ejected)}, at {moment(called.end)}."
    else:
        result = "Nobody was ejected." if called.finished else "The events stop before its outcome."
    if called.caller is None:
        return result
    events = (event for event in game.events(called.caller) if event.kind in ("report", "button"))
    call = next(event for event in events if event.tick == called.tick)
    return f"{game.name(called.caller)} {describe(game, call)}. {result}"


def ballots(game: Game, called: Meeting) -> list[str]:
    """A line for each choice in a meeting, with who made it: the players with most votes first."""
    voters: dict[Vote, list[SeatRow]] = {}
    for voter, vote in sorted(called.votes, key=lambda pair: pair[0]):
        voters.setdefault(vote, []).append(game.seats[voter])
    lines = []
    for vote, seats in sorted(voters.items(), key=lambda item: (_ABSTENTIONS.get(item[0], ""), -len(item[1]))):
        crew = [game.name(seat.slot) for seat in seats if seat.role != "imposter"]
        imposters = [game.name(seat.slot) for seat in seats if seat.role == "imposter"]
        sides = listing(crew), f"imposter{'s' * (len(imposters) > 1)} {listing(imposters)}" if imposters else ""
        choice = f"For {side(game, vote)}" if isinstance(vote, int) else _ABSTENTIONS[vote]
        lines.append(f"{choice} ({len(seats)}): {'; '.join(filter(None, sides))}")
    return lines


def in_brief(game: Game, seat: SeatRow) -> str:
    """A seat's role, fate, play and reward in a game with events, to follow its name."""
    play = _as_imposter(game, seat) if seat.role == "imposter" else _as_crew(game, seat) if seat.role else []
    opening = f"{seat.role or 'with no role'} in seat {seat.slot}, was {fate(game, seat.slot)}."
    return " ".join([opening, *play, _reward(game, seat.slot)])


def _as_imposter(game: Game, seat: SeatRow) -> list[str]:
    counts, sentences = game.counts(seat.slot), []
    if seat.kills is not None:
        seen = counts.witnessed_kills
        witnessed = (
            f", {'' if seat.kills == 1 else 'each ' if seen == seat.kills else f'{seen} '}with a witness"
            if seen
            else ""
        )
        sentences.append(f"It made {some(seat.kills, 'kill')}{witnessed}.")
    if counts.ready_ticks is None or not counts.ticks_alive:
        return sentences
    life = f"{duration(counts.ticks_alive)} in play"
    if not counts.ready_ticks:
        return sentences if seat.kills else [*sentences, f"Its kill was never ready in its {life}."]
    ready = f"Its kill was ready for {duration(counts.ready_ticks)} of its {life}"
    if (counts.passed_up_ticks or 0) >= (TICKS_A_SECOND if seat.kills else 1):  # a kill takes a moment alone
        ready += f", and for {duration(counts.passed_up_ticks or 0)} of that it was alone in a room with a crewmate"
    elif counts.passed_up_ticks == 0 and not seat.kills:
        ready += ", but in that time it was never alone in a room with a crewmate"
    return [*sentences, f"{ready}."]


def _as_crew(game: Game, seat: SeatRow) -> list[str]:
    counts, sentences = game.counts(seat.slot), []
    if seat.tasks is not None:
        sentences.append(f"It did {own_tasks(game, seat)}.")
    if counts.tasks_left_at_death:
        sentences.append(f"It {as_ghost(counts)}.")
    if counts.stall_ticks and counts.ticks_alive:
        share = percent(counts.stall_ticks / counts.ticks_alive)
        sentences.append(f"It was stalled for {duration(counts.stall_ticks)}, which is {share} of its life.")
    return sentences


def as_ghost(counts: SeatCounts) -> str:
    """What a crewmate did about the tasks that it had left when it died, to follow "it"."""
    left, done = counts.tasks_left_at_death or 0, counts.ghost_tasks
    did = "finished" if done == left else f"did {done} of them" if done else "did no task"
    return f"died with {count(left, 'task')} left, and {did} as a ghost"


def _reward(game: Game, slot: int) -> str:
    """A sentence that itemises a seat's reward from its events."""
    if game.timeline is None:
        return ""
    story = game.timeline.seats[slot]
    items = [
        f"{points:+} for {_REWARD_REASONS.get(reason, reason)}"
        for reason, points in sorted(story.score.items(), key=lambda item: -item[1])
        if points
    ]
    total = f"Its reward{'' if game.timeline.complete else ' so far'} was {story.reward}"
    return f"{total}{': ' if items else ''}{listing(items)}.".replace(" -", " −")
