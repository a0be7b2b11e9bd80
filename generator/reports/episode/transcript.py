"""A meeting in words: who called it, its chat and votes in the order in which they happened, and its outcome."""

from collections import Counter
from typing import NamedTuple

from generator.model.rows import MeetingRow, VoteRow
from generator.reports.episode import story
from generator.reports.episode.game import Game
from generator.text import count, listing

_MESSAGES_RECORDED = 6
_VOTE_WORDS = {"player": "voted for", "skip": "skipped", "timeout": "did not vote in time"}


class Line(NamedTuple):
    """A message or a vote."""

    tick: int | None
    """None for a vote that timed out, and throughout a record from before these times were kept."""
    slot: int
    words: str
    """What the seat did, to follow its name."""
    target: int | None = None
    """The seat that a vote named, whose name follows the words."""


def lines(game: Game, meeting: MeetingRow) -> list[Line]:
    """In order of time. A message comes before a vote on the same tick, and lines without a time come last."""
    chats = [
        Line(chat.tick, chat.slot, f"said “{chat.text}”") for chat in game.chats if chat.meeting == meeting.meeting
    ]
    votes = sorted(_votes(game, meeting), key=lambda vote: (vote.kind == "timeout", vote.voter_slot))
    ballots = [Line(vote.tick, vote.voter_slot, _VOTE_WORDS[vote.kind], vote.target_slot) for vote in votes]
    return sorted(chats + ballots, key=lambda line: (line.tick is None, line.tick or 0))


def sentence(game: Game, line: Line) -> str:
    """A line as plain text, such as `a:v1 (red, imposter) voted for blue`."""
    seat = game.seats[line.slot]
    who = f"{seat.policy} ({game.color(line.slot)}{', imposter' if seat.role == 'imposter' else ''})"
    if line.target is None:
        return f"{who} {line.words}"
    return f"{who} {line.words} {'itself' if line.target == line.slot else game.color(line.target)}"


def opening(game: Game, meeting: MeetingRow) -> str:
    """A sentence on who called a meeting, and why."""
    if meeting.caller_slot is None:
        return "The events do not say who called it."
    return f"{game.name(meeting.caller_slot)} {story.call(game, meeting)}."


def outcome(game: Game, meeting: MeetingRow) -> str:
    """Whom a meeting ejected, and the count of its votes."""
    if not meeting.finished:
        return "The events stop before its outcome."
    votes = _votes(game, meeting)
    named = Counter(vote.target_slot for vote in votes if vote.target_slot is not None).most_common()
    tally = [f"{number} for {game.color(slot)}" for slot, number in named]
    kinds = Counter(vote.kind for vote in votes)
    if kinds["skip"]:
        tally.append(count(kinds["skip"], "skip"))
    if kinds["timeout"]:
        tally.append(f"{kinds['timeout']} missed")
    result = "Nobody was" if meeting.ejected_slot is None else f"{story.side(game, meeting.ejected_slot)}, was"
    return f"{result} ejected." + (f" Votes: {listing(tally)}." if tally else "")


def is_in_order(game: Game) -> bool:
    """False for a record from before the times of votes were kept."""
    return all(vote.tick is not None for vote in game.votes if vote.kind != "timeout")


def may_lack_chat(game: Game) -> bool:
    """Whether some meeting has as many messages as the game records."""
    return max(Counter(chat.meeting for chat in game.chats).values(), default=0) >= _MESSAGES_RECORDED


def _votes(game: Game, meeting: MeetingRow) -> list[VoteRow]:
    return [vote for vote in game.votes if vote.meeting == meeting.meeting]
