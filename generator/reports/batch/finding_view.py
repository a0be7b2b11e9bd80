"""One finding as a template sees it."""

from functools import cached_property

from msgspec import Struct

from generator.measures.declaration import Metric
from generator.measures.figures import Example, MetricInfo
from generator.measures.metrics import built_in
from generator.model.episode import policy_name
from generator.model.timeline import GameMap
from generator.rendering import numbers, telling
from generator.rendering.chart_data import Drawing
from generator.reports.batch import chart_data, wording
from generator.reports.batch.schema import BatchFigures, Finding
from generator.stats.types import FEWEST_TO_TEST, Estimate
from generator.text import count, listing, percent

MOST_CHARTED = 12
"""Policies in a finding's chart."""


class RoomMap(Struct, frozen=True):
    drawing: Drawing
    caption: str


class FindingView(Struct, frozen=True, dict=True):
    figures: BatchFigures
    """Of the game that it was found in."""
    finding: Finding
    number: int
    """Its place in the JSON's `findings`, from 1. `plan --finding` takes it."""

    @property
    def info(self) -> MetricInfo:
        return self.figures.metrics[self.finding.metric]

    @property
    def examples(self) -> list[Example]:
        return self.figures.illustration(self.finding).examples

    @property
    def worth_watching(self) -> list[Example]:
        """The examples that a headline links to. A game shows little of a win rate, or of a fault that is absent."""
        if self.finding.metric == "win_rate":
            return []
        return [example for example in self.examples if example.is_timed or not self.finding.good]

    @property
    def tone(self) -> str:
        return self.finding.tone

    @property
    def sign(self) -> str:
        return wording.SIGNS[self.tone]

    @property
    def title(self) -> str:
        """Such as `As crew: time stalled`, with the version and the game if the batch has several."""
        finding = self.finding
        name = numbers.name(self.info, "all")
        title = "Wins over both roles" if finding.role == "all" else f"As {finding.role}: {name}"
        which = ", ".join(filter(None, [finding.policy * (len(self.figures.versions) > 1), finding.game]))
        return f"{title} ({which})" if which else title

    @property
    def sentence(self) -> str:
        told = wording.told(self.figures, self.finding, self.finding.policy)
        return told.opening + told.stressed + told.rest

    @property
    def related(self) -> list[str]:
        """The behaviours that move with it, by their labels."""
        return [numbers.name(telling.info_of(key, self.figures.metrics), "all") for key in self.finding.related]

    @property
    def _metric(self) -> Metric | None:
        return None if self.info.own else built_in(self.finding.metric, [self.info.room])

    @property
    def contested(self) -> bool:
        """Whether teammates, who are part of the field, compete for the metric."""
        return bool(self._metric and self._metric.contested)

    @property
    def about_place(self) -> bool:
        """Whether a map of where the subject goes helps to show it."""
        return bool(self._metric and self._metric.about_place)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The metric for each policy that has a value: the best first, or else the highest."""
        finding, policies = self.finding, self.figures.policies
        found = {label: policy.role(finding.role).metrics[finding.metric] for label, policy in policies.items()}
        known = [(label, estimate) for label, estimate in found.items() if estimate.episodes]
        sign = 1 if self.info.better == "lower" else -1
        return dict(sorted(known, key=lambda pair: (sign * (pair[1].value or 0), -pair[1].episodes)))

    @cached_property
    def best_rival(self) -> str | None:
        """The other policy that does best on the metric, leaving out those with far too few games."""
        if self.info.better is None or len(self.estimates) <= 2:  # a sole rival is the field
            return None
        name = policy_name(self.finding.policy)
        games = {label: found.episodes for label, found in self.estimates.items() if policy_name(label) != name}
        enough = min(FEWEST_TO_TEST, max(games.values(), default=0) / 2)
        return next((label for label in games if games[label] >= enough), None)

    @property
    def chart(self) -> Drawing:
        """The subject, its best rival and the policies with the most games."""
        named, estimates = (self.finding.policy, self.best_rival), self.estimates
        shown = sorted(estimates, key=lambda label: (label not in named, -estimates[label].episodes))[:MOST_CHARTED]
        rows = {label: estimate for label, estimate in estimates.items() if label in shown}
        return chart_data.among_policies(self.figures, self.finding, rows)

    @property
    def caption(self) -> str:
        total = len(self.estimates)
        which = "each policy" if total <= MOST_CHARTED else f"{MOST_CHARTED} of {total:,} policies"
        unit = ", in seconds," if self.info.unit in ("ticks", "seconds") else ""
        first = "best" if self.info.better else "highest"
        return f"{self.info.label}{unit} for {which}, the {first} first, with 95% intervals."

    def room_map(self, game_map: GameMap | None) -> RoomMap | None:
        """Where it happens, for the metrics in which place matters."""
        finding = self.finding
        if rooms := self.figures.illustration(finding).rooms:
            rows = [
                (r.room, r.own, percent(r.own), f"{percent(r.own)} of its life, against the field's {percent(r.field)}")
                for r in rooms
            ]
            top = listing([f"{r.room} {percent(r.own)} (the field {percent(r.field)})" for r in rooms[:2]])
            return RoomMap(chart_data.rooms(game_map, rows), f"{self.info.label}, by room: {top}.")
        if finding.metric == "killed_rate" and not finding.good and not finding.game:
            return places_map(self.figures, finding.policy, "deaths", game_map)
        return None


def places_map(figures: BatchFigures, policy: str, what: str, game_map: GameMap | None) -> RoomMap | None:
    """A version's `deaths` or `kills` by room, or None if it has none."""
    counts = [(place.room, number) for place in figures.version(policy).places if (number := getattr(place, what))]
    counts.sort(key=lambda pair: -pair[1])
    if not counts:
        return None
    rows = [(room, number, f"{number:,}", count(number, what.removesuffix("s"))) for room, number in counts]
    where = "Where it was killed" if what == "deaths" else "Where it killed"
    return RoomMap(chart_data.rooms(game_map, rows), f"{where}: {listing([f'{r} ({n:,})' for r, n in counts], 8)}.")
