"""Why an episode is worth watching, in words: the wording of each flag and example, and the draft made from them."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from generator.measures.figures import Example, Figures, Flagged, MetricInfo, SeatFlag
from generator.measures.flags import COMMON, FLAG_BY_KEY, NOT_SHORTLISTED
from generator.model.rows import SeatRow
from generator.model.tables import Tables
from generator.rendering import telling
from generator.reports.episode import story
from generator.reports.episode.chronicle import SeatEvent, chronicle, event_at, shown_event
from generator.reports.episode.game import Game
from generator.text import clock, count, duration, listing, whole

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


def _nearly_won(game: Game, seat: SeatRow, _: SeatFlag) -> str:
    return f"lost with {story.crew_tasks(game)} done, {seat.tasks or 'none'} of them its own"


def _no_kill(game: Game, seat: SeatRow, _: SeatFlag) -> str:
    if not game.kills_made:
        return "made no kill"
    partners = story.policies([other for other in game.imposters if other.slot != seat.slot])
    return f"made no kill while {'its other seat' if partners == seat.policy else partners} made {game.kills_made}"


def _missed_votes(_game: Game, seat: SeatRow, _: SeatFlag) -> str:
    if seat.player_votes is None or seat.skips is None or not seat.missed_votes:
        return f"missed {story.some(seat.missed_votes, 'vote')}"
    return f"missed {story.part_of(seat.missed_votes, seat.missed_votes + seat.player_votes + seat.skips, 'vote')}"


def _odd_reward(game: Game, seat: SeatRow, mark: SeatFlag) -> str:
    result = {"won": "win", "lost": "loss"}.get(game.result(seat.slot), "draw")
    return f"got a reward of {whole(mark.value or 0)}, against its usual {whole(mark.median or 0)} in a {result}"


def _threw_teammate(game: Game, seat: SeatRow, _: SeatFlag) -> str:
    thrown = [slot for slot in game.voted_out_by(seat.slot) if slot != seat.slot and game.seats[slot].role == "crew"]
    return "voted out " + listing([f"crewmate {game.name(slot)} in meeting {game.ejections[slot]}" for slot in thrown])


def _unusual(_game: Game, _: SeatRow, mark: SeatFlag) -> str:
    usual = duration if mark.feature in ("length", "ticks_alive") else whole
    return (
        f"had an unusual game: {_FEATURES[mark.feature](mark.value or 0)}, against its usual {usual(mark.median or 0)}"
    )


FLAG_WORDING: dict[str, Callable[[Game, SeatRow, SeatFlag], str]] = {
    "crew_lost_nearly_won": _nearly_won,
    "imposter_no_kills": _no_kill,
    "imposter_won_no_kills": lambda *_: "won although no imposter killed anyone",
    "no_vote_penalty": _missed_votes,
    "penalty_leak": lambda _game, _, mark: f"lost {whole(mark.value or 0)} reward points for standing still",
    "score_low": _odd_reward,
    "score_high": _odd_reward,
    "threw_teammate": _threw_teammate,
    "unusual_profile": _unusual,
}
"""For each flag that can list an episode, what the seat did, to follow "crewborg:v70 as crew"."""


def _who(seat: SeatRow) -> str:
    return f"{seat.policy} as {seat.role}"


def _marks_sentence(game: Game, marks: list[SeatFlag]) -> str:
    """What one seat did to get these flags."""
    seat = game.seats[marks[0].slot]
    return f"{_who(seat)} {'. It also '.join([FLAG_WORDING[mark.flag](game, seat, mark) for mark in marks])}."


def example_sentence(game: Game, example: Example, metrics: Mapping[str, MetricInfo]) -> str:
    """What the example's seat did, on the metric that it shows."""
    return f"{_who(game.seats[example.slot])} {telling.in_game(example, metrics[example.metric])}."


def example_event(game: Game, example: Example, metrics: Mapping[str, MetricInfo]) -> SeatEvent | None:
    """The event from which to watch an example."""
    if example.shown:
        return shown_event(game, example.slot, example.shown, metrics)
    if example.moment is None or example.tick is None:
        return None
    return event_at(chronicle(game, example.slot), example.tick, example.moment)


def draft(game: Game, item: Flagged, metrics: Mapping[str, MetricInfo]) -> str:
    """The automatic reason: what the episode was chosen for, what became of the seat, and how the game ended."""
    if game.row.cause:
        return story.failure(game)
    seat, told = game.seats[item.slot or 0], _marks_told(item)
    sentences = [example_sentence(game, item.examples[0], metrics) if item.examples else _marks_sentence(game, told)]
    if seat.fate:
        sentences.append(f"It was {story.fate(game, seat.slot)}.")
    event = example_event(game, item.examples[0], metrics) if item.examples else None
    if event and event.tick != seat.death_tick:
        in_order_of_time = 1 if event.tick <= game.last_tick(seat.slot) else len(sentences)
        sentences.insert(in_order_of_time, f"At {clock(event.tick)} it {event.text}.")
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


def _marks_told(item: Flagged) -> list[SeatFlag]:
    """The rarest flags of the seat that the draft is about, without any that another says, or outweighs."""
    if item.examples:
        return []
    marks = [mark for mark in item.marks if mark.slot == item.slot and mark.flag not in COMMON]
    marks = [mark for mark in marks if mark.flag not in NOT_SHORTLISTED] or marks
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
    opening = f"{_who(game.seats[item.slot or 0])} "
    others = list(dict.fromkeys(sentences))[bool(item.examples) :]
    if sum(seat.policy == game.seats[item.slot or 0].policy for seat in game.seats) > 1:
        return others  # "it" would not say which of its seats
    return [f"It also {text.removeprefix(opening)}" if text.startswith(opening) else text for text in others]


def with_drafts(figures: Figures, tables: Tables) -> Figures:
    """The figures with each listed episode's `draft` filled in, for the programs that read a record."""

    def drafted(items: list[Flagged]) -> list[Flagged]:
        return [replace(item, draft=draft(Game(tables, item.row), item, figures.metrics)) for item in items]

    return replace(figures, flagged=drafted(figures.flagged), unflagged=drafted(figures.unflagged))
