"""What events say of a game's results: rebuilding those that are missing, and checking those that are there."""

from contextlib import suppress

from generator.errors import BadFile
from generator.model.episode import ROLE_OF, UNKNOWN_POLICY, Episode, Results, Scores
from generator.sources.folders.rewards import read_rewards
from generator.sources.replays.game_state import Events


def needs_rebuilding(episode: Episode) -> bool:
    """Whether its events can say more about how the game went than its other files do."""
    return episode.cause in ("no_results", "no_winner") or episode.results_from == "rewards" or _has_no_roles(episode)


def _has_no_roles(episode: Episode) -> bool:
    """The game wipes the roles, wins and scores from its results when every player quits on the game-over screen."""
    return episode.cause == "roles_missing" and set(episode.roles) == {"?"}


def rebuilt_results(episode: Episode, events: Events) -> Results | None:
    """The results that the game would have written; None when the events do not tell how it went."""
    if events.complete and events.start is None:
        return _never_began(episode, events)
    if not events.ended_by:
        return None
    seats = events.seats
    votes = [[meeting.votes.get(seat.slot) for meeting in events.meetings] for seat in seats]
    return Results(
        scores=_scores(episode, events),
        names=tuple(seat.name for seat in seats),
        win=_wins(events),
        imposter=tuple(seat.role == "imposter" for seat in seats),
        tasks=_tasks(events),
        kills=_kills(events),
        vote_players=tuple(sum(isinstance(vote, int) for vote in own) for own in votes),
        vote_skip=tuple(own.count("skip") for own in votes),
        vote_timeout=tuple(own.count("timeout") for own in votes),
    )


def _scores(episode: Episode, events: Events) -> Scores:
    """Events do not name the score scheme, so only the episode's other files can give the scores."""
    scores, seats = episode.results.scores, len(events.seats)
    if not scores and episode.source.request:
        with suppress(BadFile):
            rewards = read_rewards(episode.source, seats)
            scores = rewards.by_seat if rewards else ()
    were_wiped = events.winner and not any(scores)
    return scores if len(scores) == seats and not were_wiped else (None,) * seats


def _never_began(episode: Episode, events: Events) -> Results | None:
    """A game that ended in the lobby timed out waiting for the seats that never joined."""
    joined = tuple(seat.joined for seat in events.seats)
    if all(joined) and episode.policies:
        return None
    if all(joined):  # nothing gives the number of seats, but there was at least one more
        joined += (False,)
    zeros = (0,) * len(joined)
    return Results(
        scores=(None,) * len(joined),
        names=tuple(events.seats[slot].name if there else UNKNOWN_POLICY for slot, there in enumerate(joined)),
        win=zeros,
        tasks=zeros,
        kills=zeros,
        connect_timeout=tuple(not there for there in joined),
    )


def disagreement(episode: Episode, events: Events) -> str | None:
    """What shows that the events are of another game than the episode's results, such as "other kills"; else None.

    The counts must be equal when both cover one whole game. Otherwise the events may have fewer, but never more.
    """
    results = episode.results
    if episode.results_from == "rewards" and results.scores == tuple(sum(seat.score.values()) for seat in events.seats):
        return None  # the same game, even where large penalties or many kills made the rewards suggest other winners
    clean = episode.cause is None
    if clean and any(seat.role != ROLE_OF[letter] for seat, letter in zip(events.seats, episode.roles, strict=True)):
        return "other roles"
    whole = events.complete and (clean or _has_no_roles(episode))
    if whole and (events.winner or events.drawn) and (clean or "1" in episode.wins):
        for won, letter in zip(_wins(events), episode.wins, strict=True):
            if letter != "?" and won != (letter == "1"):
                return "another winner"
    for name, count, stated in ("kills", _kills, results.kills), ("tasks", _tasks, results.tasks):
        for seen, known in zip(count(events), stated or (), strict=False):
            if known is not None and (seen != known if whole else seen > known):
                return f"other {name}"
    return None


def _wins(events: Events) -> tuple[bool, ...]:
    """The dead win with their side."""
    return tuple([seat.role == events.winner for seat in events.seats])


def _tasks(events: Events) -> tuple[int, ...]:
    return tuple([len(seat.tasks) for seat in events.seats])


def _kills(events: Events) -> tuple[int, ...]:
    killers = [seat.killer for seat in events.seats]
    return tuple(map(killers.count, range(len(killers))))
