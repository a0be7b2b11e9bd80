"""The subject's results cut by seat, partner, kills, room and ending."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from generator.measures.field import NO_SEATS
from generator.measures.lineups import Lineups, lineups
from generator.model.rows import Winner
from generator.model.timeline import CORRIDORS, Ending, Role
from generator.reports.batch.schema import Cut, EndingCount, RoomCount, SeatFigures, SubjectFigures
from generator.reports.evidence import Evidence
from generator.stats import estimates
from generator.stats.comparisons import ALPHA, agreement, holm
from generator.stats.estimates import Fit, Indexes


def endings(evidence: Evidence, versions: Sequence[str]) -> list[EndingCount]:
    """How each version's games ended in each role, and how the games without any of them did."""
    own, games = set(versions), Counter[tuple[str | None, Role | None, Ending, Winner]]()
    tables = evidence.tables
    sides_in: dict[int, dict[tuple[str, Role], None]] = {}
    for number, label, side in zip(
        *(tables.column("seats", name) for name in ("episode", "policy", "role")), strict=True
    ):
        if label in own:
            sides_in.setdefault(number, {})[label, side] = None
    for number, row in enumerate(tables.episodes):
        if row.ended_by and row.winner:
            for policy, role in sides_in.get(number) or [(None, None)]:
                games[policy, role, row.ended_by, row.winner] += 1
    return [EndingCount(*ending, number) for ending, number in games.items()]


class Breakdowns:
    """Cuts of the results of the subject's versions."""

    def __init__(self, evidence: Evidence, versions: Sequence[str]) -> None:
        self._evidence, self._seats, self._versions = evidence, evidence.seats, versions

    def of(self, policy: str) -> SubjectFigures:
        """One version's cuts."""
        by_seat, by_partner = self._fits_by_seat(policy), self._wins_by_partner(policy)
        cuts: dict[Cut, Iterable[Sequence[Fit | None]]] = {
            "seat": zip(*by_seat.values(), strict=True),
            "partner": [list(by_partner.values())],
        }
        return SubjectFigures(
            policy,
            by_seat=[SeatFigures(slot, *map(estimates.estimate, fits)) for slot, fits in by_seat.items()],
            by_partner=[(partner, estimates.estimate(wins)) for partner, wins in by_partner.items()],
            by_kills=[(kills, estimates.estimate(wins)) for kills, wins in self._wins_by_kills(policy).items()],
            places=self._places(policy),
            uneven=[cut for cut, columns in cuts.items() if _rows_differ(columns)],
        )

    def _fit(self, metric: str, chosen: Indexes) -> Fit | None:
        return self._evidence.columns[metric].fit(chosen)

    def _fits_by_seat(self, policy: str) -> dict[int, list[Fit | None]]:
        """For each slot, the metrics of `SeatFigures`, in its order."""
        seats = self._seats
        clean = seats.groups(seats.slot, seats.of([policy]))
        broken, failures = self._broken_seats
        fits = {}
        for slot in sorted({*clean, *(slot for label, slot in broken if label == policy)}):
            chosen = clean.get(slot, NO_SEATS)
            crew, imposter = chosen[seats.crew[chosen]], chosen[seats.imposter[chosen]]
            fits[slot] = [
                estimates.share(failures[policy, slot], broken[policy, slot] + len(chosen)),
                self._fit("win_rate", crew),
                self._fit("tasks_mean", crew),
                self._fit("win_rate", imposter),
                self._fit("kills_mean", imposter),
            ]
        return fits

    @cached_property
    def _broken_seats(self) -> tuple[Counter[tuple[str, int]], Counter[tuple[str, int]]]:
        """By policy and slot, its seats in excluded episodes that ran, and those of them that were at fault."""
        tables = self._evidence.tables
        broken = [number for number, row in enumerate(tables.episodes) if row.cause and tables.ran(number)]
        return (
            Counter((label, slot) for number in broken for slot, label in enumerate(tables.seatings[number])),
            Counter((tables.seatings[number][slot], slot) for number in broken for slot in tables.at_fault[number]),
        )

    def _wins_by_partner(self, policy: str) -> dict[str, Fit | None]:
        """Counted in games, however many imposter seats the policy had in one."""
        seats = self._seats
        own = (seats.of([policy]) & seats.imposter).nonzero()[0]
        games, firsts = np.unique(seats.episode[own], return_index=True)
        partners = self._imposters[games] - (np.array(seats.labels) == policy)
        return {
            partner: self._fit("win_rate", own[firsts][together])
            for partner, together in zip(seats.labels, partners.T > 0, strict=True)
            if together.any()
        }

    @cached_property
    def _imposters(self) -> Lineups:
        return lineups(self._seats, "imposter")

    def _wins_by_kills(self, policy: str) -> dict[int, Fit | None]:
        seats = self._seats
        counted = seats.of([policy]) & seats.imposter & ~np.isnan(seats["kills"])
        groups = seats.groups(np.nan_to_num(seats["kills"]).astype(np.intp), counted)
        return {kills: self._fit("win_rate", group) for kills, group in groups.items()}

    def _places(self, policy: str) -> list[RoomCount]:
        """Its deaths and kills by room, the busiest room first."""
        own = (self._seats.of([policy]) & self._seats.has_events).nonzero()[0]
        rooms, victims, killers = self._kills
        deaths, kills = (Counter(rooms[np.isin(seat, own)].tolist()) for seat in (victims, killers))
        places = [RoomCount(room, deaths[room], kills[room]) for room in sorted(deaths + kills)]
        return sorted(places, key=lambda place: -place.deaths - place.kills)

    @cached_property
    def _kills(self) -> tuple[NDArray[np.object_], Indexes, Indexes]:
        """Each kill's room, its victim's seat and its killer's."""
        rooms = np.array([room or CORRIDORS for room in self._evidence.tables.column("kills", "room")], object)
        return rooms, self._seats.named_in("kills", "victim_slot"), self._seats.named_in("kills", "killer_slot")


def _rows_differ(columns: Iterable[Sequence[Fit | None]]) -> bool:
    """Whether the rows of a cut differ beyond chance in any of its columns."""
    p_values = [p for p in map(agreement, columns) if p is not None]
    return min(holm(p_values), default=1) < ALPHA
