"""Each policy's games, wins and crashes: the little that indexes and the ledger need from every report."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from generator.measures.field import Field
from generator.measures.figures import Played, Wins
from generator.measures.seats import Seats
from generator.model.episode import ROLES, UNKNOWN_POLICY, policy_name
from generator.model.tables import Tables
from generator.model.timeline import Role
from generator.stats import estimates
from generator.stats.estimates import Indexes
from generator.stats.types import Estimate


def played_by_arm(seats: Seats) -> list[dict[str, Played]]:
    """What each policy version played in each arm. An episode that several arms hold counts in the first."""
    return [played(seats, numbers) for numbers in episodes_by_first_arm(seats.tables)]


def episodes_by_first_arm(tables: Tables) -> list[list[int]]:
    """The numbers of each arm's episodes, less those that an earlier arm holds."""
    first_arm = tables.first_arm
    return [[n for n in numbers if first_arm[n] == arm] for arm, numbers in enumerate(tables.arms)]


def played(seats: Seats, episodes: Sequence[int]) -> dict[str, Played]:
    """Every policy version that played a clean one of these episodes, or was at fault in an excluded one."""
    among = seats.in_episodes(episodes)
    created = np.array([row.created for row in seats.tables.episodes], float)
    field_of = cache(lambda name: Field(seats, name, among))
    own_seats = {label: own[among[own]] for label, own in seats.by_policy.items() if among[own].any()}
    crashed = crashes(seats.tables, episodes)
    found = {}
    for label in sorted(own_seats.keys() | crashed.keys()):
        own, its_crashes = own_seats.get(label, np.zeros(0, np.intp)), crashed.get(label, [])
        games = seats.games(own)
        times = np.append(created[games], created[its_crashes])
        times = times[~np.isnan(times)]
        first, last = (int(times.min()), int(times.max())) if len(times) else (None, None)
        crew, imposter = (_wins(seats, own, role, field_of(policy_name(label))) for role in ROLES)
        found[label] = Played(len(games), len(its_crashes), first, last, crew, imposter)
    return found


def crashes(tables: Tables, episodes: Iterable[int]) -> dict[str, list[int]]:
    """By policy version, the numbers of those excluded episodes in which its seat timed out or was blamed."""
    found: dict[str, list[int]] = {}
    for number in episodes:
        if tables.episodes[number].cause not in (None, "duplicate"):
            for label in {seat.policy for seat in tables.seats(number) if seat.at_fault} - {UNKNOWN_POLICY}:
                found.setdefault(label, []).append(number)
    return found


def win_rate(wins: Iterable[Wins]) -> Estimate:
    """The win rate over all these games, with the interval that one report on them would give."""
    games = [kind for each in wins for kind in each.games]
    seats, won, times = np.array(games, np.intp).reshape(-1, 3).T
    seats, won = np.repeat(seats, times), np.repeat(won, times)
    return estimates.estimate(estimates.fit(np.arange(len(won)), won.astype(float), seats.astype(float), rate=True))


def _wins(seats: Seats, own: Indexes, role: Role, field: Field) -> Wins:
    def with_result(chosen: Indexes) -> Indexes:
        return chosen[~np.isnan(seats["won"][chosen])]

    own, others = with_result(own[seats.playing(role)[own]]), with_result(field.seats(role, team=True))
    episodes, played_in = seats.episode[own], seats.games(own)
    held, won = np.bincount(episodes)[played_in], np.bincount(episodes, seats["won"][own])[played_in].astype(int)
    times = np.zeros((held.max(initial=0) + 1,) * 2, int)  # of each number of seats held and of seats won
    np.add.at(times, (held, won), 1)
    games = [(its_held, its_won, times.item(its_held, its_won)) for its_held, its_won in np.argwhere(times).tolist()]
    return Wins(games, int(seats["won"][others].sum()), len(others))
