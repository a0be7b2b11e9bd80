"""One version of the subject: against the field, and broken down by seat, partner, kills and room."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from generator.measures.columns import Column
from generator.measures.seats import Seats
from generator.model.episode import ROLES, Episode
from generator.model.timeline import CORRIDORS
from generator.reports.batch.policies import NOBODY, ops_rate, role_figures
from generator.reports.batch.schema import Claim, Place, SeatFigures, SubjectFigures
from generator.stats import comparisons
from generator.stats import estimates as stats
from generator.stats.estimates import Indexes, Mask
from generator.stats.types import Estimate

_EXAMPLES = 3


@dataclass(frozen=True)
class Standing:
    episodes: Sequence[Episode]
    seats: Seats
    columns: Mapping[str, Column]
    field: Mask
    paged: Collection[int]

    def of(self, policy: str) -> SubjectFigures:
        seats, own = self.seats, self.seats.of([policy])
        field = {
            role: role_figures(self.columns, role, (self.field & seats.playing(role)).nonzero()[0]) for role in ROLES
        }
        killers = own & seats.imposter & ~np.isnan(seats["kills"])
        by_kills = seats.groups(np.nan_to_num(seats["kills"]).astype(np.intp), killers)
        return SubjectFigures(
            policy,
            field,
            self._claims(own),
            self._by_seat(policy, own),
            self._by_partner(own),
            [(kills, self._estimate("win_rate", group)) for kills, group in by_kills.items()],
            self._places(own),
        )

    def _estimate(self, metric: str, chosen: Indexes) -> Estimate:
        return stats.estimate(self.columns[metric].fit(chosen))

    def _claims(self, own: Mask) -> list[Claim]:
        """Differences from the field that hold under Holm's correction, the largest first."""
        tests = []
        for role in ROLES:
            mine, theirs = ((among & self.seats.playing(role)).nonzero()[0] for among in (own, self.field))
            for column in self.columns.values():
                if (
                    role in column.metric.roles
                    and column.metric.better
                    and column.metric.family in ("core", "exploratory")
                ):
                    fits = column.fit(theirs), column.fit(mine)
                    if gap := comparisons.difference(*fits, paired=True):
                        tests.append((column, role, mine, fits, gap))
        claims = []
        for (column, role, mine, fits, gap), p in zip(
            tests, comparisons.holm([test[-1].p for test in tests]), strict=True
        ):
            field, value = map(stats.estimate, fits)
            change = (value.value or 0) - (field.value or 0)
            # A small sample's shrunken centre can lie on the other side of the field from the figure shown.
            if p < comparisons.ALPHA and change * gap.direction > 0:
                strength = gap.direction == column.metric.sign
                examples = self._examples(column, mine, gap.direction, field.value or 0)
                size = abs(change) / gap.sd if gap.sd else np.inf
                claims.append((size, Claim(column.metric.key, role, strength, value, field, gap.ci, examples)))
        return [claim for _, claim in sorted(claims, key=lambda pair: -pair[0])]

    def _examples(self, column: Column, chosen: Indexes, direction: int, field: float) -> list[int]:
        """Games in which the subject lay on the claimed side of the field: those with pages, then the most extreme."""
        chosen, values = column.values(chosen)
        beyond = direction * (values - field)
        rows = self.seats.episode[chosen]
        order = np.lexsort((-beyond, ~np.isin(rows, list(self.paged))))
        return list(dict.fromkeys(rows[order[beyond[order] > 0]].tolist()))[:_EXAMPLES]

    def _by_seat(self, policy: str, own: Mask) -> list[SeatFigures]:
        seats = self.seats
        clean = seats.groups(seats.slot, own)
        broken = [
            (slot, slot in episode.at_fault)
            for episode in self.episodes
            if episode.cause and episode.ran
            for slot, label in enumerate(episode.policies)
            if label == policy
        ]
        ran, failures = Counter(slot for slot, _ in broken), Counter(slot for slot, failed in broken if failed)
        figures = []
        for slot in sorted(clean.keys() | ran.keys()):
            chosen = clean.get(slot, NOBODY)
            crew, imposter = chosen[seats.crew[chosen]], chosen[seats.imposter[chosen]]
            figures.append(
                SeatFigures(
                    slot,
                    ops_rate(failures[slot], ran[slot] + len(chosen)),
                    self._estimate("win_rate", crew),
                    self._estimate("tasks_mean", crew),
                    self._estimate("win_rate", imposter),
                    self._estimate("kills_mean", imposter),
                )
            )
        return figures

    def _by_partner(self, own: Mask) -> list[tuple[str, Estimate]]:
        """Counted in games: the subject's first imposter seat stands for the side."""
        seats = self.seats
        mine = (own & seats.imposter).nonzero()[0]
        games, firsts = np.unique(seats.episode[mine], return_index=True)
        partners = defaultdict(list)
        for game, seat in zip(games.tolist(), mine[firsts].tolist(), strict=True):
            episode, slot = self.episodes[game], seats.slot.item(seat)
            for label in {episode.policies[s] for s, role in enumerate(episode.roles) if role == "i" and s != slot}:
                partners[label].append(seat)
        return [(label, self._estimate("win_rate", np.array(partners[label]))) for label in sorted(partners)]

    def _places(self, own: Mask) -> list[Place]:
        deaths: Counter[str] = Counter()
        kills: Counter[str] = Counter()
        for seat in (own & ~np.isnan(self.seats["ticks_alive"])).nonzero()[0].tolist():
            timeline, slot = self.episodes[self.seats.episode.item(seat)].timeline, self.seats.slot.item(seat)
            assert timeline is not None
            for victim, story in enumerate(timeline.seats):
                if story.fate == "killed" and slot in (victim, story.killer):
                    (deaths if victim == slot else kills)[story.room or CORRIDORS] += 1
        rooms = sorted(deaths.keys() | kills.keys(), key=lambda room: (-deaths[room] - kills[room], room))
        return [Place(room, deaths[room], kills[room]) for room in rooms]
