"""A game's facts in words. Drafts, pages, charts and the terminal all take their phrases from here."""

from generator.model.episode import CAUSES
from generator.model.rows import MeetingRow, SeatRow
from generator.model.timeline import Ending
from generator.rendering import telling
from generator.rendering.numbers import NONE
from generator.reports.episode.game import Game
from generator.text import TICKS_A_SECOND, clock, count, duration, listing, percent, whole

_CREW_WON_BY: dict[Ending, str] = {
    "tasks_done": "by finishing its tasks",
    "imposters_ejected": "by ejecting every imposter",
    "time_limit": "on the time limit",
}
_REWARD_REASONS = {"completing task": "tasks", "killing": "kills", "failing to vote or skip": "missed votes"}


def some(number: int | None, noun: str) -> str:
    """Such as `2 kills`, or `no kill`."""
    return count(number, noun) if number else f"no {noun}"


def part_of(part: int, total: int, noun: str) -> str:
    """Such as `2 of its 3 kills`, `both of its kills` or `its only kill`."""
    if total == 1 and not part:
        return f"no {noun}"
    return telling.part_of(part, total, "its", noun)


def place(room: str | None) -> str:
    return f"in {room or 'a corridor'}"


def title(game: Game) -> str:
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
    """What became of a seat in a game with events, such as `killed by a:v1 (red) in Med Bay at 6:05`."""
    seat = game.seats[slot]
    if seat.death_tick is not None:
        return f"{death(game, slot)} at {clock(seat.death_tick)}"
    if seat.fate == "survived":
        return "alive at the end"
    return "alive when the events stopped" if game.played else "never in play"


def death(game: Game, slot: int) -> str:
    """How a seat died, to follow "it was"."""
    if kill := game.kills.get(slot):
        killer = "" if kill.killer_slot is None else f" by {game.name(kill.killer_slot)}"
        return f"killed{killer} {place(kill.room)}"
    return f"ejected in meeting {game.ejections[slot]}" if slot in game.ejections else "ejected"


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
    """Who won a clean game and how. Without events it says only what the results allow."""
    return _win(game, tell_tasks) + (f" {_imposters_were(game)}" if name_imposters and game.imposters else "")


def _win(game: Game, tell_tasks: bool) -> str:
    winner, endings = game.row.winner, game.possible_endings()
    done = game.tasks_done if tell_tasks else None
    tasks = "" if done is None else f", with {crew_tasks(game, by_the_crew=winner == 'crew')} done"
    if winner == "imposter":
        return f"The imposter{'s' * (len(game.imposters) > 1)} won{_crew_losses(game)}{tasks}."
    if winner == "draw":
        return f"The game was drawn{' on the time limit' if endings else ''}{tasks}."
    if winner is None:
        return "The results name no winner."
    if endings == ["tasks_done"]:
        return f"The crew won by finishing all {f'{game.tasks_done} of ' if game.tasks_done else ''}its tasks."
    if len(endings) == len(_CREW_WON_BY):
        return f"The crew won{tasks}."
    return f"The crew won {'either ' * (len(endings) > 1)}{' or '.join(_CREW_WON_BY[way] for way in endings)}{tasks}."


def _imposters_were(game: Game) -> str:
    """A sentence that names the imposters' policies, such as `Both imposters were a:v1.`"""
    labels = [seat.policy for seat in game.imposters]
    if len(labels) == 1:
        return f"The imposter was {labels[0]}."
    if len(set(labels)) == 1:
        return f"{'Both' if len(labels) == 2 else 'All the'} imposters were {labels[0]}."
    return f"The imposters were {listing(labels, most=3)}."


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
    if game.row.timeline != "complete":
        return f"Play began at {clock(game.start)} and can be followed up to {clock(game.end)}."
    return (
        f"Play began at {clock(game.start)} and ended at {clock(game.end)}, with {some(len(game.meetings), 'meeting')}."
    )


def what_the_map_lacks(game: Game) -> str:
    """Why a game that was played is not shown with positions. Empty if it is."""
    if game.has_positions:
        return ""
    if not game.stays:
        return "The record keeps no map or chat for this episode. Run the report again with its folder to add them."
    if game.row.snapshots == "skipped":
        return "The map shows only who was in which room. A higher --positions would add where each player stood."
    return "The map shows only who was in which room. Events with snapshots would add where each player stood."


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


def call(game: Game, meeting: MeetingRow) -> str:
    """What the seat that called a meeting did, to follow its name."""
    if meeting.body_slot is None:
        return "pressed the button"
    kill = game.kills.get(meeting.body_slot)
    reported = f"reported the body of {game.name(meeting.body_slot)}{f' {place(kill.room)}' if kill else ''}"
    return f"{reported}, its own kill" if kill and kill.killer_slot == meeting.caller_slot else reported


def in_brief(game: Game, seat: SeatRow) -> str:
    """A seat's role, fate, play and reward in a game with events, to follow its name."""
    play = _as_imposter(game, seat) if seat.role == "imposter" else _as_crew(game, seat) if seat.role else []
    opening = f"{seat.role or 'with no role'} in seat {seat.slot}, was {fate(game, seat.slot)}."
    return " ".join([opening, *play, _reward(game, seat.slot)])


def _as_imposter(game: Game, seat: SeatRow) -> list[str]:
    counts, sentences = game.counts[seat.slot], []
    if seat.kills is not None:
        sentences.append(f"It made {some(seat.kills, 'kill')}.")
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
    counts, sentences = game.counts[seat.slot], []
    if seat.tasks is not None:
        sentences.append(f"It did {own_tasks(game, seat)}.")
    if counts.tasks_left_at_death:
        sentences.append(f"It {as_ghost(game, seat.slot)}.")
    if counts.stall_ticks and counts.ticks_alive:
        share = percent(counts.stall_ticks / counts.ticks_alive)
        sentences.append(f"It was stalled for {duration(counts.stall_ticks)}, or {share} of its time alive.")
    return sentences


def as_ghost(game: Game, slot: int) -> str:
    """What a crewmate did about the tasks that it had left when it died, to follow "it"."""
    left, done = game.counts[slot].tasks_left_at_death or 0, game.counts[slot].ghost_tasks or 0
    died = f"died with {count(left, 'task')} left"
    as_a_ghost = game.time_played(game.end) - game.time_played(game.last_tick(slot))
    if done:
        return f"{died}, and did {f'{done} of them' if done < left else 'it' if left == 1 else 'them all'} as a ghost"
    if not as_a_ghost:
        return f"{died}, as the game ended"
    return f"{died}, and did no task in its {duration(as_a_ghost)} as a ghost"


def _reward(game: Game, slot: int) -> str:
    """A sentence on what a seat's reward came from, such as `It earned 5 reward points for tasks.`"""
    by_reason = game.reward_by_reason(slot)
    clauses: list[str] = []
    for verb, sign in (("earned", 1), ("lost", -1)):
        items: list[str] = []
        for reason, points in sorted(by_reason.items(), key=lambda item: -abs(item[1])):
            if sign * points > 0:
                amount = whole(abs(points)) if clauses or items else count(abs(points), "reward point")
                items.append(f"{amount} for {_REWARD_REASONS.get(reason, reason)}")
        if items:
            clauses.append(f"{verb} {listing(items)}")
    total = f", which makes {whole(sum(by_reason.values()))}" if sum(map(bool, by_reason.values())) > 1 else ""
    opening = "It" if game.row.timeline == "complete" else "By the time the events stop, it had"
    return f"{opening} {', and '.join(clauses) or 'earned no reward points'}{total}."
