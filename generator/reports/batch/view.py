"""A batch report as its templates see it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from msgspec import Struct

from generator.measures.figures import RATING_GAMES, Figures, MetricInfo
from generator.model.episode import ROLES
from generator.model.timeline import GameMap, Role
from generator.rendering.spreadsheet import Cells
from generator.reports.batch import chart_data, notes, wording
from generator.reports.batch.finding_view import FindingView, RoomMap, places_map
from generator.reports.batch.par import Par
from generator.reports.batch.schema import BatchFigures, Finding, SubjectFigures, by_importance
from generator.reports.episode.entry import Entry
from generator.reports.view import Report
from generator.text import slug

MOST_POLICIES = 24
"""In a chart, or in a table that is not folded."""
MOST_POLICIES_IN_SMALL_BATCH = 14
"""With under RATING_GAMES games, in which the rarer policies have too few games to be worth the room."""
OPEN_ON_SHORTLIST = 3
FINDINGS_IN_DETAIL = 8
"""The rest are only rows of a table."""

_IN_POLICY_TABLE = (
    "win_rate",
    "score_mean",
    "kills_mean",
    "tasks_mean",
    "votes_mean",
    "skips_mean",
    "missed_votes_mean",
)


class EndingsRow(Struct, frozen=True):
    """How one group of games ended. Its policy and role are None for the games without the subject."""

    policy: str | None
    role: Role | None
    games: Counter[tuple[str, str]]
    """By winner and ending."""


class BatchReport(Report, frozen=True):
    templates: ClassVar[str] = "batch"
    charts = chart_data
    findings_in_detail = FINDINGS_IN_DETAIL

    @property
    def figures(self) -> BatchFigures:
        assert isinstance(self.record.figures, BatchFigures)
        return self.record.figures

    @cached_property
    def lead(self) -> list[wording.Headline]:
        """The headlines, each with the finding that it opens with."""
        return wording.headlines(self.figures)

    @staticmethod
    def headlines_of(figures: Figures) -> list[str]:
        assert isinstance(figures, BatchFigures)
        return [headline.text for headline in wording.headlines(figures)]

    @property
    def notes(self) -> list[str]:
        return notes.notes(self.figures)

    def finding(self, finding: Finding) -> FindingView:
        return FindingView(self.figures.in_game(finding.game), finding, self.figures.findings.index(finding) + 1)

    @cached_property
    def findings(self) -> list[FindingView]:
        """The most important first."""
        return list(map(self.finding, by_importance(self.figures.findings)))

    @cached_property
    def finding_tones(self) -> dict[tuple[str, str, str], str]:
        """`good` or `bad`, by policy, role and metric."""
        return {(f.policy, f.role, f.metric): f.tone for f in self.figures.findings if not f.game}

    @cached_property
    def versions(self) -> list[SubjectFigures]:
        """The subject's versions, the most important first."""
        return wording.versions_by_importance(self.figures)

    @cached_property
    def par(self) -> Par:
        return Par(self.figures)

    @cached_property
    def ranked(self) -> list[str]:
        """Every policy, by its overall win rate."""
        policies = self.figures.policies
        return sorted(policies, key=lambda label: -(policies[label].both.metrics["win_rate"].value or 0))

    def foremost(self, most: int | None = None) -> list[str]:
        """At most so many policies, by win rate: the subject's versions, and then those with the most games."""
        most = most or (MOST_POLICIES if self.figures.episodes.clean >= RATING_GAMES else MOST_POLICIES_IN_SMALL_BATCH)
        own, policies = [version.policy for version in self.versions], self.figures.policies
        others = sorted(policies.keys() - set(own), key=lambda label: (-policies[label].both.seats, label))
        half = max(most // 2, 1)  # a subject with many versions leaves room for its rivals
        chosen = set([*own[:half], *others, *own[half:]][:most])
        return [label for label in self.ranked if label in chosen]

    @property
    def shortlist_in_two(self) -> tuple[list[Entry], list[Entry]]:
        """The shortlist's first episodes with every one that has a written reason, and the rest, which are folded.

        One that a finding lists is not listed again, unless somebody has written about it.
        """
        under_findings = {example.row for view in self.findings[:FINDINGS_IN_DETAIL] for example in view.examples}
        entries = [entry for entry in self.shortlist if entry.reason or entry.index not in under_findings]
        first = [entry for place, entry in enumerate(entries) if place < OPEN_ON_SHORTLIST or entry.reason]
        return first, [entry for entry in entries[OPEN_ON_SHORTLIST:] if not entry.reason]

    @cached_property
    def by_game(self) -> list[tuple[str, BatchFigures, Par]]:
        """The name, figures and par of each game or variant. A batch of one game has one part, with no name."""
        parts = [(game.name, self.figures.in_game(game.name)) for game in self.figures.games] or [("", self.figures)]
        return [(name, figures, Par(figures)) for name, figures in parts]

    @property
    def lacks_snapshots(self) -> str:
        return notes.lacks_snapshots(self.figures)

    def measured(self, role: Role) -> list[dict[str, MetricInfo]]:
        """A role's behaviours and then its outcomes, less those without a value and those in the policy table."""
        sides = [policy.role(role) for policy in self.figures.policies.values()]
        behaviours: dict[str, MetricInfo] = {}
        outcomes: dict[str, MetricInfo] = {}
        for key, info in self.figures.metrics.items():
            if role in info.roles and key not in _IN_POLICY_TABLE and any(side.metrics[key].episodes for side in sides):
                (behaviours if info.family == "behaviour" else outcomes)[key] = info
        return [group for group in (behaviours, outcomes) if group]

    @cached_property
    def endings(self) -> list[EndingsRow]:
        """A row for each version and role, then one for the games without the subject."""
        groups = [*((version.policy, role) for version in self.versions for role in ROLES), (None, None)]
        rows = {group: EndingsRow(*group, Counter()) for group in groups}
        for ending in self.figures.endings:
            rows[ending.policy, ending.role].games[ending.winner, ending.ended_by] += ending.games
        return [row for row in rows.values() if row.games]

    @property
    def ending_kinds(self) -> list[tuple[str, str]]:
        """Each winner and ending that occurred."""
        return sorted({kind for row in self.endings for kind in row.games})

    @property
    def game_map(self) -> GameMap | None:
        """The map of most of its episodes."""
        return self.record.stored.tables.commonest_map

    def places_map(self, policy: str, what: str) -> RoomMap | None:
        return places_map(self.figures, policy, what, self.game_map)

    @property
    def in_nearly_every_game(self) -> list[str]:
        return notes.in_nearly_every_game(self.figures)

    @property
    def is_rated(self) -> bool:
        return any(policy.crew.rating or policy.imposter.rating for policy in self.figures.policies.values())

    @property
    def plan_command(self) -> str:
        """The command that starts a plan to test the first finding."""
        name = slug(self.findings[0].finding.metric).replace("_", "-") or "finding"
        return f"crewrift-gen plan {name} --from {self.record.head.name} --finding {self.findings[0].number}"

    def spreadsheet(self) -> Iterator[Cells]:
        figures = self.figures
        measures = [(role, key) for role in ROLES for key, info in figures.metrics.items() if role in info.roles]
        counts = "policy seats crew_seats crew_wins imposter_seats imposter_wins win_rate ops_fail_rate"
        headings = [*counts.split(), *(f"{role}_{key}{end}" for role, key in measures for end in ("", "_low", "_high"))]
        yield [*headings, "game"] if figures.games else headings
        for game, part, _ in self.by_game:
            for label, policy in part.policies.items():
                crew, imposter = policy.crew, policy.imposter
                cells: list[object] = [label, policy.both.seats, crew.seats, crew.wins, imposter.seats, imposter.wins]
                cells += [policy.both.metrics["win_rate"].value, policy.ops.value]
                for role, key in measures:
                    estimate = policy.role(role).metrics[key]
                    cells += [estimate.value, *(estimate.ci or (None, None))]
                yield [*cells, game] if figures.games else cells
