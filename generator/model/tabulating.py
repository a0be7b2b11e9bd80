"""Episodes to tables."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter, itemgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from generator.model.counts import Moment, SeatCounts
from generator.model.episode import ROLE_OF, Episode, settings_checksum
from generator.model.links import is_public
from generator.model.rows import (
    EpisodeRow,
    KillRow,
    MeetingRow,
    OwnMetricRow,
    RewardRow,
    TimelineState,
    VoteRow,
    Winner,
)
from generator.model.tables import Columns, Tables, columns_of
from generator.model.timeline import Role, SeatStory, Timeline

USUAL_QUOTAS = (1, 2, 4, 8, 12)
"""The tasks for each crewmate in the game's shipped variants."""
LEAGUE_QUOTA = 8
_GAMES_TO_SHOW_QUOTA = 5
"""Fewer games than this are no evidence that the quota is under the league's."""
RESULT_COLUMNS = {
    "score": "scores",
    "tasks": "tasks",
    "kills": "kills",
    "player_votes": "vote_players",
    "skips": "vote_skip",
    "missed_votes": "vote_timeout",
}
"""The columns of `seats` that are arrays of results.json, and their names there."""
WON_OF = {"1": True, "0": False, "?": None}
"""The letters of `Episode.wins`."""

_Numbered = Sequence[tuple[int, Timeline]]


def tabulate(episodes: Sequence[Episode], arms: list[list[int]] | None = None) -> Tables:
    """The tables of these episodes. Without `arms` they are all one arm."""
    quota = _likely_quota(episodes)
    timelines = [(number, episode.timeline) for number, episode in enumerate(episodes) if episode.timeline]
    others = {
        "seats": _seat_results(episodes) | (_seat_stories(episodes) if timelines else {}),
        "kills": _table(KillRow, [(number, _kills(timeline)) for number, timeline in timelines]),
        "meetings": _table(MeetingRow, [(number, _meetings(timeline)) for number, timeline in timelines]),
        "votes": _table(VoteRow, [(number, _votes(timeline)) for number, timeline in timelines]),
        "tasks": _tasks(timelines),
        "rewards": _table(RewardRow, [(number, _rewards(timeline)) for number, timeline in timelines]),
        "moments": _table(Moment, [(number, list(map(astuple, timeline.moments))) for number, timeline in timelines]),
        "own_metrics": _table(OwnMetricRow, []),  # filled once it is known which metrics are declared
    }
    return Tables([_episode_row(e, quota) for e in episodes], arms or [list(range(len(episodes)))], others)


def _likely_quota(episodes: Sequence[Episode]) -> int:
    """For the episodes whose files give no quota. In a batch, somebody nearly always finishes every task."""
    games = [e.results.tasks for e in episodes if e.tasks_per_player is None and e.cause is None and e.results.tasks]
    least = 1 if len(games) >= _GAMES_TO_SHOW_QUOTA else LEAGUE_QUOTA
    most = max(least, *filter(None, set(chain.from_iterable(games))), 0)
    return next((quota for quota in USUAL_QUOTAS if quota >= most), most)


def _episode_row(episode: Episode, likely_quota: int) -> EpisodeRow:
    timeline = episode.timeline
    public = episode.coworld_id and episode.replay_url and is_public(episode.replay_url)
    return EpisodeRow(
        identity=episode.identity,
        dir=episode.source.name,
        id=episode.id,
        created=episode.created,
        cause=episode.cause,
        winner=None if episode.cause else _winner(episode.roles, episode.wins),
        ended_by=timeline.ended_by if timeline and not episode.cause else None,
        results_from=episode.results_from,
        finished=episode.finished,
        timeline=_state(timeline) if timeline else None,
        start_tick=timeline.start if timeline else None,
        end_tick=timeline.end if timeline else None,
        tasks_per_player=episode.tasks_per_player,
        quota=episode.tasks_per_player or likely_quota,
        game_version=episode.game_version,
        coworld_id=episode.coworld_id if public else None,
        replay_url=episode.replay_url if public else None,
        request_id=episode.request_id,
        settings=settings_checksum(episode.packed_settings) if episode.packed_settings else None,
    )


@lru_cache(maxsize=4096)
def _winner(roles: str, wins: str) -> Winner | None:
    if "1" in wins:
        return ROLE_OF[roles[wins.index("1")]]
    return None if "?" in wins or not wins else "draw"


def _state(timeline: Timeline) -> TimelineState:
    return "complete" if timeline.complete else "hash_failed" if timeline.hash_failed else "partial"


def _seat_results(episodes: Sequence[Episode]) -> Columns:
    """Built a column at a time, because a large batch has hundreds of thousands of seats."""
    sizes = [len(episode.policies) for episode in episodes]

    def joined(arrays: Iterable[Sequence[Any] | None]) -> list[Any]:
        return list(chain.from_iterable([array or (None,) * size for array, size in zip(arrays, sizes, strict=True)]))

    columns = {
        "episode": list(chain.from_iterable(map(repeat, range(len(episodes)), sizes))),
        "slot": joined(map(range, sizes)),
        "policy": joined(map(attrgetter("policies"), episodes)),
        "role": joined(map(_roles, episodes)),
        "won": list(map(WON_OF.get, joined(map(attrgetter("wins"), episodes)))),
        "at_fault": joined(
            [slot in e.at_fault or None for slot in range(len(e.policies))] if e.at_fault else None for e in episodes
        ),
    }
    for column, array in RESULT_COLUMNS.items():
        columns[column] = joined(map(attrgetter(f"results.{array}"), episodes))
    return columns


@lru_cache(maxsize=4096)
def _spelled_out(roles: str) -> tuple[Role | None, ...]:
    return tuple(ROLE_OF[letter] for letter in roles)


def _roles(episode: Episode) -> Sequence[Role | None]:
    # When a game never began, its results call everyone crew.
    by_results = () if episode.cause == "connect_timeout" else _spelled_out(episode.roles)
    if episode.cause is None or episode.timeline is None:
        return by_results
    # The events come first, because the results of several games have the roles of the last one.
    return [
        seat.role or role for seat, role in zip(episode.timeline.seats, chain(by_results, repeat(None)), strict=False)
    ]


def _seat_stories(episodes: Sequence[Episode]) -> Columns:
    """What events add to each seat. The counts of a partial timeline would mislead, so they stay unknown."""
    no_story, no_counts = SeatStory("unknown"), SeatCounts()
    stories: list[SeatStory] = []
    counts: list[SeatCounts] = []
    for episode in episodes:
        timeline, size = episode.timeline, len(episode.policies)
        stories += timeline.seats if timeline else [no_story] * size
        counts += timeline.counts if timeline and timeline.complete and timeline.counts else [no_counts] * size
    return {
        "color": [story.color for story in stories],
        "fate": [None if story.fate == "unknown" else story.fate for story in stories],
        "death_tick": [story.tick for story in stories],
        **{name: list(map(attrgetter(name), counts)) for name in columns_of(SeatCounts)},
    }


def _table(row_type: type[Struct], rows_by_episode: Sequence[tuple[int, Sequence[tuple[Any, ...]]]]) -> Columns:
    """Each row is a tuple of values, in the order of the row type's fields."""
    rows = list(chain.from_iterable(own for _, own in rows_by_episode))
    return {
        "episode": list(chain.from_iterable(repeat(number, len(own)) for number, own in rows_by_episode)),
        **{name: list(map(itemgetter(index), rows)) for index, name in enumerate(columns_of(row_type))},
    }


def _kills(timeline: Timeline) -> list[tuple[Any, ...]]:
    seats = timeline.seats
    return [(tick, seats[victim].killer, victim, seats[victim].room) for tick, victim in timeline.kills()]


def _meetings(timeline: Timeline) -> list[tuple[Any, ...]]:
    return [
        (number, meeting.tick, meeting.end, meeting.caller, meeting.body, meeting.ejected, meeting.finished)
        for number, meeting in enumerate(timeline.meetings, 1)
    ]


def _votes(timeline: Timeline) -> list[tuple[Any, ...]]:
    return [
        (number, voter, None, vote) if isinstance(vote, str) else (number, voter, vote, "player")
        for number, meeting in enumerate(timeline.meetings, 1)
        for voter, vote in meeting.votes
    ]


def _rewards(timeline: Timeline) -> list[tuple[Any, ...]]:
    return [(slot, reason, points) for slot, seat in enumerate(timeline.seats) for reason, points in seat.score.items()]


def _tasks(timelines: _Numbered) -> Columns:
    """The longest table by far, so no tuple is made for a row."""
    columns: Columns = {"episode": [], "slot": [], "tick": []}
    for number, timeline in timelines:
        for slot, seat in enumerate(timeline.seats):
            columns["episode"] += [number] * len(seat.tasks)
            columns["slot"] += [slot] * len(seat.tasks)
            columns["tick"] += seat.tasks
    return columns
