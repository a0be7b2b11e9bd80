"""Why an episode is worth watching, in words: the wording of each flag and example, and the draft made from them."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from generator.measures.figures import Example, Figures, Flagged, Mark, MetricInfo
from generator.measures.flags import COMMON, FLAG_BY_KEY
from generator.model.rows import SeatRow
from generator.model.tables import Tables
from generator.reports.episode import story
from generator.reports.episode.chronicle import SeatEvent, chronicle, event_at
from generator.reports.episode.game import Game
from generator.text import clock, count, duration, listing, percent, whole

_MOST_FLAGS_TOLD = 2
_FORMAT_1_ENDING = re.compile(r"(?:\. T|; t)he (?:imposters (?:won|lost)|crew beat|win went to|game was drawn)\b.*")
_FEATURES: dict[str | None, Callable[[float], str]] = {
    "length": lambda ticks: f"{duration(ticks)} of play",
    "ticks_alive": lambda ticks: f"{duration(ticks)} alive",
    "kills": lambda number: count(number, "kill"),
    "bodies": lambda number: count(number, "body", "bodies"),
    "meetings": lambda number: count(number, "meeting"),
    "player_votes": lambda number: f"{count(number, 'vote')} for a player",
    "chat": lambda number: count(number, "chat message"),
}
"""The wording of each feature that can make a game unusual."""


def _nearly_won(game: Game, seat: SeatRow, _: Mark) -> str:
    return f"lost with {story.crew_tasks(game)} done, {seat.tasks or 'none'} of them its own"


def _no_kill(game: Game, seat: SeatRow, _: Mark | None = None) -> str:
    if not game.kills_made:
        return "made no kill"
    partners = story.policies([other for other in game.imposters if other.slot != seat.slot])
    return f"made no kill while {'its other seat' if partners == seat.policy else partners} made {game.kills_made}"


def _missed_votes(_game: Game, seat: SeatRow, _: Mark | None = None) -> str:
    if seat.player_votes is None or seat.skips is None or not seat.missed_votes:
        return f"missed {story.some(seat.missed_votes, 'vote')}"
    return f"missed {story.part_of(seat.missed_votes, seat.missed_votes + seat.player_votes + seat.skips, 'vote')}"


def _odd_reward(game: Game, seat: SeatRow, mark: Mark) -> str:
    result = {"won": "win", "lost": "loss"}.get(game.result(seat.slot), "draw")
    return f"earned a reward of {whole(mark.value or 0)} (its median in a {result} is {whole(mark.median or 0)})"


def _threw_teammate(game: Game, seat: SeatRow, _: Mark) -> str:
    thrown = [slot for slot in game.voted_out_by(seat.slot) if slot != seat.slot and game.seats[slot].role == "crew"]
    return "voted out " + listing([f"crewmate {game.name(slot)} in meeting {game.ejections[slot]}" for slot in thrown])


def _unusual(_game: Game, _: SeatRow, mark: Mark) -> str:
    usual = duration if mark.feature in ("length", "ticks_alive") else whole
    return f"had an unusual game ({_FEATURES[mark.feature](mark.value or 0)}; its median is {usual(mark.median or 0)})"


FLAG_WORDING: dict[str, Callable[[Game, SeatRow, Mark], str]] = {
    "crew_lost_nearly_won": _nearly_won,
    "imposter_no_kills": _no_kill,
    "imposter_won_no_kills": lambda *_: "won although no imposter killed anyone",
    "no_vote_penalty": _missed_votes,
    "penalty_leak": lambda _game, _, mark: f"gave up {whole(mark.value or 0)} points for standing still",
    "score_low": _odd_reward,
    "score_high": _odd_reward,
    "threw_teammate": _threw_teammate,
    "unusual_profile": _unusual,
}
"""For each flag that can list an episode, what the seat did, to follow "crewborg:v70 as crew"."""


def _example_phrase(game: Game, seat: SeatRow, metric: str) -> str | None:
    """What the seat did in one game, in a metric's own terms. None for a metric that is told by its label and value."""
    counts = game.counts[seat.slot]

    def life(ticks: int | None) -> str:
        return f"{percent(ticks / (counts.ticks_alive or 1)) if ticks else 'none'} of its life"

    match metric:
        case "win_rate" | "crew_lost_nearly_won_rate":
            done, noun = (seat.tasks, "task") if seat.role == "crew" else (seat.kills, "kill")
            return game.result(seat.slot) + ("" if done is None else f" with {story.some(done, noun)}")
        case "tasks_mean" | "crew_low_tasks_rate" | "all_tasks_rate":
            return f"did {story.own_tasks(game, seat)}"
        case "kills_mean" | "imposter_no_kills_rate":
            return f"made {count(seat.kills, 'kill')}" if seat.kills else _no_kill(game, seat)
        case "no_vote_rate" | "missed_votes_mean":
            return _missed_votes(game, seat)
        case "missed_vote_rate":
            return f"missed {story.part_of(counts.timed_out_votes, counts.meetings_alive, 'vote')}"
        case "vote_accuracy" | "net_votes_mean" | "vote_coverage" | "right_vote_rate" | "wrong_vote_rate":
            right, wrong = story.some(counts.right_votes, "vote"), counts.wrong_votes or "none"
            meetings = story.some(counts.meetings_alive, "meeting")
            return f"cast {right} for an imposter and {wrong} for a crewmate, in {meetings}"
        case "conversion_rate":
            votes = story.part_of(counts.converted_votes, counts.right_votes, "right vote")
            return f"got an imposter ejected with {votes}"
        case "misejections_mean":
            return f"voted out {story.some(counts.misejections, 'crewmate')}"
        case "killed_rate" | "ejected_rate" | "ticks_alive_mean":
            lived = "lived through" if seat.fate == "survived" else "died after"
            return f"{lived} {duration(counts.ticks_alive or 0)} of play"
        case "first_victim_rate":
            return f"was {'' if counts.first_victim else 'not '}the first victim"
        case "first_kill_ticks_mean":
            return f"made its first kill after {duration(counts.first_kill_ticks or 0)} of play"
        case "kill_ready_share":
            return f"had its kill ready for {life(counts.ready_ticks)}"
        case "idle_penalty_mean":
            return f"gave up {story.some(counts.idle_penalty, 'point')} for standing still"
        case "passed_up_share":
            return f"passed up chances to kill for {life(counts.passed_up_ticks)}"
        case "lone_crew_share":
            return f"was alone with a crewmate for {life(counts.lone_crew_ticks)}"
        case "witnessed_kill_rate" | "ejected_after_witnessed_rate":
            return f"had a witness to {story.part_of(counts.witnessed_kills, seat.kills, 'kill')}"
        case "linger_ticks_mean":
            mean = duration((counts.linger_ticks or 0) / (counts.room_kills or 1))
            return f"stayed by the body for {mean}{' on average' if counts.room_kills != 1 else ''}"
        case "ghost_task_rate":
            return story.as_ghost(game, seat.slot)
        case "stall_share":
            return f"was stalled for {life(counts.stall_ticks)}" if counts.stall_ticks else "never stalled"
        case "report_rate":
            bodies = count(counts.bodies_seen or 0, "body", "bodies")
            return f"shared a room with {bodies}, and reported {counts.bodies_reported or 'none'}"
        case "alone_share":
            return f"was alone in a room for {life(counts.alone_ticks)}"
        case "button_calls_mean":
            return f"called {story.some(counts.button_calls, 'meeting')} with the button"
        case "chats_mean":
            return f"sent {story.some(counts.chats, 'chat message')}"
    return None


def _who(seat: SeatRow) -> str:
    return f"{seat.policy} as {seat.role}"


def _marks_sentence(game: Game, marks: list[Mark]) -> str:
    """What one seat did to get these flags."""
    seat = game.seats[marks[0].slot]
    return f"{_who(seat)} {', and it '.join([FLAG_WORDING[mark.flag](game, seat, mark) for mark in marks])}."


def example_sentence(game: Game, example: Example, metrics: Mapping[str, MetricInfo]) -> str:
    """What the example's seat did, on the metric that it shows."""
    seat, info = game.seats[example.slot], metrics[example.metric]
    by_label = f"had {percent(example.value) if info.rate else whole(example.value)} for “{info.label}”"
    return f"{_who(seat)} {_example_phrase(game, seat, example.metric) or by_label}."


def example_event(game: Game, example: Example) -> SeatEvent | None:
    """The event from which to watch an example."""
    if example.moment is None or example.tick is None:
        return None
    return event_at(chronicle(game, example.slot), example.tick, example.moment)


def draft(game: Game, item: Flagged, metrics: Mapping[str, MetricInfo]) -> str:
    """The automatic reason: what the episode was chosen for, what became of the seat, and how the game ended."""
    if game.row.cause:
        return story.failure(game)
    seat, told = game.seats[item.slot or 0], _marks_told(item)
    if item.examples:
        sentences = [example_sentence(game, item.examples[0], metrics)]
        if (event := example_event(game, item.examples[0])) and event.kind != "death":
            sentences.append(f"{'From' if event.ticks else 'At'} {clock(event.tick)} it {event.text}.")
    else:
        sentences = [_marks_sentence(game, told)]
    if seat.fate:
        sentences.append(f"It was {story.fate(game, seat.slot)}.")
    return _with_ending(game, seat, " ".join(sentences))


def _with_ending(game: Game, seat: SeatRow, text: str) -> str:
    if game.row.winner is None:
        return text
    tell_tasks = "of the crew's" not in text  # a nearly won game has told them already
    return f"{text} {story.ending(game, name_imposters=seat.role == 'crew', tell_tasks=tell_tasks)}"


def draft_of_format_1(game: Game, item: Flagged) -> str:
    """Format 1 stored sentences, and the facts of only a few flags. It does have the facts of how each game ended."""
    flags = [key for key in item.flags if key not in COMMON]
    if game.row.cause or (item.marks and len(flags) == 1 and FLAG_BY_KEY[flags[0]].needs is None):
        return draft(game, item, {})
    return _with_ending(game, game.seats[item.slot or 0], _FORMAT_1_ENDING.sub(".", item.draft))


def _marks_told(item: Flagged) -> list[Mark]:
    """The rarest flags of the seat that the draft is about, without any that another already says."""
    if item.examples:
        return []
    marks = [mark for mark in item.marks if mark.slot == item.slot and mark.flag not in COMMON]
    if "imposter_won_no_kills" in item.flags:
        marks = [mark for mark in marks if mark.flag != "imposter_no_kills"] or marks
    return marks[:_MOST_FLAGS_TOLD]


def beyond_draft(game: Game, item: Flagged, metrics: Mapping[str, MetricInfo]) -> list[str]:
    """A sentence for each example and flag that the draft had no room for."""
    if game.row.cause:
        return []
    told = _marks_told(item)
    marks = [mark for mark in item.marks if mark not in told and mark.flag not in COMMON]
    sentences = [example_sentence(game, example, metrics) for example in item.examples]
    sentences += [_marks_sentence(game, [mark]) for mark in marks]
    return list(dict.fromkeys(sentences))[bool(item.examples) :]


def with_drafts(figures: Figures, tables: Tables) -> Figures:
    """The figures with each listed episode's `draft` filled in, for the programs that read a record."""

    def drafted(items: list[Flagged]) -> list[Flagged]:
        return [replace(item, draft=draft(Game(tables, item.row), item, figures.metrics)) for item in items]

    return replace(figures, flagged=drafted(figures.flagged), unflagged=drafted(figures.unflagged))
