"""A comparison as its templates see it."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from msgspec.structs import replace

from generator.experiment.results import BehaviourChange, Candidate, Delta, MetricRole, Sample
from generator.measures.figures import Figures, Spread
from generator.model.episode import policy_name
from generator.rendering import numbers, paths
from generator.rendering.spreadsheet import Cells
from generator.reports.comparison import advice, balance_wording, chart_data, check_wording, gate_wording, wording
from generator.reports.comparison.play_wording import change_in_play
from generator.reports.comparison.schema import ComparisonFigures
from generator.reports.episode.entry import Entry
from generator.reports.view import Report

_MOST_COLUMNS = 8
"""In the table of arms by metrics."""
_USUAL_TARGETS = ("win_rate", "tasks_mean", "kills_mean")
_COLUMNS = "metric role base cand n_base n_cand change low high p_raw p effect verdict candidate"


class ComparisonReport(Report, frozen=True):
    templates: ClassVar[str] = "comparison"
    charts = chart_data
    wording = wording
    advice = advice
    check_wording = check_wording
    gate_wording = gate_wording
    balance_wording = balance_wording

    @property
    def figures(self) -> ComparisonFigures:
        assert isinstance(self.record.figures, ComparisonFigures)
        return self.record.figures

    @property
    def is_sweep(self) -> bool:
        return len(self.figures.arms) > 1

    @staticmethod
    def headlines_of(figures: Figures) -> list[str]:
        assert isinstance(figures, ComparisonFigures)
        return wording.headlines(figures)

    @property
    def notes(self) -> list[str]:
        """Those on the leading candidate. In a sweep, each other arm's are beside its own decision."""
        absent = [
            f"{arm.policy or arm.folder} is left out, since none of its episodes was played."
            for arm in self.figures.left_out
        ]
        return absent + gate_wording.cautions(self.figures, self.figures.leader)

    def subjects_in(self, arm: int) -> list[str]:
        sample = self.figures.samples[arm]
        return [sample.policy, *sample.other_names]

    def name_of(self, arm: Candidate) -> str:
        return wording.arm_name(self.figures, arm)

    def policy_page(self, sample: Sample) -> str:
        """The address of its policy's page from the report's."""
        return f"../../policies/{paths.policy_file(policy_name(sample.policy))}"

    def headline_deltas(self, arm: Candidate) -> list[Delta]:
        """The primary metrics, or the win rates when there are none."""
        played = [delta for delta in arm.deltas if delta.n_base or delta.n_cand]
        return [d for d in arm.deltas if d.target] or [d for d in played if d.metric_role in self.figures.focus]

    def tested(self, arm: Candidate, role: str) -> list[Delta]:
        """The metrics in this role whose verdict could have been `regressed`, which is all that decide."""
        return [delta for delta in arm.deltas if delta.role == role and delta.verdict != "n/a"]

    def tested_behaviours(self, arm: Candidate) -> list[Delta]:
        metrics = self.figures.metrics
        return [delta for delta in arm.deltas if delta.p is not None and metrics[delta.metric].family == "behaviour"]

    def change_in_play(self, arm: Candidate, moved: BehaviourChange) -> tuple[str, str]:
        return change_in_play(arm, moved, self.figures.metrics)

    def notable(self, arm: Candidate) -> list[tuple[str, Delta]]:
        """What the terminal lists, each under a word for it: harms, unchecked targets, gains and possible harms."""
        unchecked = [] if self.figures.plan else [delta for delta in arm.deltas if delta.target]
        kinds = {
            "Regressed": [delta for delta in arm.deltas if delta.verdict == "regressed"],
            "Target": [d for d in unchecked if d.verdict != "regressed" and d.change is not None],
            "Improved": [delta for delta in arm.deltas if delta.verdict == "improved" and not delta.target],
            "Possible harm": [delta for delta in arm.deltas if delta.watch and delta not in unchecked],
        }
        return [(kind, delta) for kind, deltas in kinds.items() for delta in deltas]

    def tone(self, arm: Candidate, delta: Delta) -> str:
        """`good` for a gain, and `bad` for a regression or a failed guard."""
        guards = [c for c in arm.checks if c.kind == "guard" and (c.metric, c.role) == delta.metric_role and c.measured]
        if delta.verdict == "regressed" or not all(guard.passed for guard in guards):
            return "bad"
        return "good" if delta.verdict == "improved" else ""

    def has_setback(self, arm: Candidate, role: str) -> bool:
        """Whether anything regressed in this role, or a guard on it failed."""
        harms = [d.role for d in arm.deltas if d.verdict == "regressed"] + [r.role for r in arm.rosters if r.regressed]
        return role in harms or any(check.failed and check.role == role for check in arm.checks_of("guard"))

    def powered(self, arm: Candidate) -> list[Delta]:
        """The rows of the table of what the run could detect."""
        rows = [delta for delta in arm.deltas if delta.detectable and (delta.target or delta.metric in _USUAL_TARGETS)]
        return sorted(rows, key=lambda delta: not delta.target)

    @property
    def sweep_columns(self) -> list[MetricRole]:
        """The metrics that are checked, then those that regressed in some arm, then the win rates."""
        deltas = [delta for arm in self.figures.arms for delta in arm.deltas if delta.n_base or delta.n_cand]
        checked = [(check.metric, check.role) for arm in self.figures.arms for check in arm.checks]
        regressed = [delta.metric_role for delta in deltas if delta.verdict == "regressed"]
        wins = [delta.metric_role for delta in deltas if delta.metric == "win_rate"]
        columns = list(dict.fromkeys([*checked, *regressed, *(wins or self.figures.focus)]))
        return columns[: max(_MOST_COLUMNS, len(set(checked)))]

    @property
    def ranked_by(self) -> list[MetricRole]:
        """The metric on which a sweep's arms are ranked, in each role that has a figure."""
        metric = self.figures.focus[0][0]
        measured = {d.metric_role for arm in self.figures.arms for d in arm.deltas if d.change is not None}
        return [each for each in self.figures.focus if each[0] == metric and each in measured]

    def shown_spread(self, metric: str, spread: Spread) -> Spread:
        """In the unit that the page gives the metric in."""
        info = self.figures.metrics[metric]
        amounts = ("low", "q1", "median", "q3", "high", "mean", "first", "width")
        return replace(spread, **{key: numbers.in_shown_unit(info, getattr(spread, key)) for key in amounts})

    def baseline_delta(self, metric_role: MetricRole) -> Delta | None:
        """Any candidate's delta on this metric, for the baseline's figures in it."""
        return next(filter(None, (arm.delta(*metric_role) for arm in self.figures.arms)), None)

    @property
    def side_by_side(self) -> list[tuple[str, tuple[Entry | None, ...]]]:
        """The shortlist in pairs by what they were chosen as: the baseline's, then a candidate's.

        The games that show a behaviour are in the section on behaviours, and here only if someone wrote about them.
        """
        picks: dict[str, tuple[list[Entry], list[Entry]]] = {}
        for entry in self.shortlist:
            if entry.reason or not (entry.flagged and entry.flagged.pick == "changed"):
                picks.setdefault(entry.pick_label or "Written about", ([], []))[entry.arm > 0].append(entry)
        return [(pick, pair) for pick, arms in picks.items() for pair in zip_longest(*arms)]

    def spreadsheet(self) -> Iterator[Cells]:
        yield _COLUMNS.split()
        for arm in self.figures.arms:
            for d in arm.deltas:
                values = d.base, d.cand, d.n_base, d.n_cand, d.change, *(d.ci or (None, None))
                yield [d.metric, d.role, *values, d.p_raw, d.p, d.effect, d.verdict, arm.policy]
