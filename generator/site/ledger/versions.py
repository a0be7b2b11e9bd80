"""A policy's version log: a row for each version, with what was tried, decided and written about it."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.measures.figures import Judgement
from generator.measures.played import win_rate
from generator.model.episode import ROLES, policy_name, policy_order
from generator.model.timeline import Role
from generator.rendering import paths
from generator.site.ledger.history import Appearance, History
from generator.site.ledger.result_cache import ResultCache
from generator.site.listed import Listed
from generator.stats.types import Estimate
from generator.text import slug


class LogEntry(NamedTuple):
    """A report in the version log, with its decision if it judged the version, or a probe against it."""

    report: Listed
    judgement: Judgement | None = None

    @property
    def file(self) -> str:
        """The page of the judged candidate's policy."""
        assert self.judgement
        return paths.policy_file(policy_name(self.judgement.policy))

    @property
    def anchor(self) -> str:
        """Where on the report's page to open: a sweep begins with its leader, and has each arm further down."""
        judgements = self.report.judgements
        if self.judgement is None or self.judgement.leads:
            return ""
        return f"#arm-{judgements.index(self.judgement) + 1}"

    def context(self, policy: str) -> str:
        """What it was judged against, and among whom, as in `against v70, the winner of 3`, on this policy's page."""
        assert self.judgement
        baseline = (self.report.baseline or "").removeprefix(f"{policy}:")
        candidates, winner = len(self.report.judgements), self.report.winner
        if candidates == 1:
            return f"against {baseline}"
        if self.judgement.wins:
            return f"against {baseline}, the winner of {candidates}"
        outcome = f"that {winner.removeprefix(f'{policy}:')} won" if winner else "with no winner"
        return f"against {baseline}, in a sweep of {candidates} {outcome}"


class Version(Struct, frozen=True, dict=True):
    label: str
    appearances: list[Appearance]
    """The oldest first."""
    entries: list[LogEntry]
    """The runs that judged it and the other reports on it with a verdict, the latest first. Never empty."""
    probes: list[LogEntry]
    """Candidates under other names that were compared with it, the latest first."""

    @property
    def anchor(self) -> str:
        """The id of its row on the policy's page, such as `version-v70`."""
        return f"version-{slug(self.label.removeprefix(policy_name(self.label)))}".rstrip("-")

    @property
    def games(self) -> int:
        return sum(each.counted.games for each in self.appearances)

    @property
    def crashes(self) -> int:
        return sum(each.counted.crashes for each in self.appearances)

    @cached_property
    def wins(self) -> dict[Role, Estimate]:
        return {role: win_rate(each.counted.wins(role) for each in self.appearances) for role in ROLES}

    @property
    def first(self) -> int | None:
        """The time of its oldest game."""
        return min((each.played.first for each in self.appearances if each.played.first is not None), default=None)


class Policy(Struct, frozen=True, dict=True):
    """All the versions of one name."""

    name: str
    appearances: list[Appearance]
    """The oldest first."""
    listed: Mapping[str, Listed]

    @cached_property
    def game(self) -> str | None:
        """The one game or variant that its episodes name. None if they name none, or several."""
        return self._named_games[0] if len(self._named_games) == 1 else None

    @cached_property
    def by_game(self) -> list["Policy"]:
        """Its history in each game apart, the one played most recently first: a win rate means little across games.

        Episodes that name no game stand apart too, unless the others all name the same one.
        """
        if len(self._named_games) < 2:
            return [self]
        games = dict.fromkeys(each.game for each in reversed(self.appearances))
        return [replace(self, appearances=[each for each in self.appearances if each.game == game]) for game in games]

    @cached_property
    def _named_games(self) -> list[str]:
        return list({each.game for each in self.appearances if each.game})

    @property
    def file(self) -> str:
        return paths.policy_file(self.name)

    @property
    def last_seen(self) -> int | None:
        return self.appearances[-1].played.last

    @cached_property
    def reports(self) -> list[Listed]:
        """The reports that it is in, the latest first."""
        return self._reports_of(self.appearances)

    @cached_property
    def own_reports(self) -> list[Listed]:
        """Those that are about it."""
        return [report for report in self.reports if self.name in map(policy_name, report.card.versions)]

    @property
    def runs(self) -> list[Listed]:
        """The A/B runs in which it is the baseline or a candidate."""
        return [report for report in self.own_reports if report.judgements]

    @cached_property
    def versions(self) -> list[Version]:
        """The highest first."""
        appearances = defaultdict(list)
        for each in self.appearances:
            appearances[each.version].append(each)
        return [self._version(label, appearances[label]) for label in sorted(appearances, key=policy_order)[::-1]]

    @cached_property
    def has_log(self) -> bool:
        """Whether anything was decided or written about it. A rival has only figures."""
        return any(report.judgements or report.verdict for report in self.own_reports)

    def _reports_of(self, appearances: list[Appearance]) -> list[Listed]:
        """The latest first, by these games of its own. Of two on the same games, the one that was judged later."""
        in_order = sorted(appearances, key=lambda each: (each.played.last or 0, each.report.card.sequence))
        return [self.listed[name] for name in dict.fromkeys(each.report.name for each in reversed(in_order))]

    def _version(self, label: str, appearances: list[Appearance]) -> Version:
        reports = self._reports_of(appearances)
        places = {report.head.name: place for place, report in enumerate(reports)}
        about_it = [report for report in reports if label in report.card.versions]
        judged = [(report, judgement) for report in about_it for judgement in report.judgements]
        entries = [
            LogEntry(report, judgement) for report, judgement in judged if label in report.names_of(judgement.policy)
        ]
        entries += [LogEntry(report) for report in about_it if report.verdict and not report.judgements]
        entries.sort(key=lambda entry: places[entry.report.head.name])
        probes = [
            LogEntry(report, judgement)
            for report, judgement in judged
            if report.baseline == label and policy_name(judgement.policy) != self.name
        ]
        return Version(label, appearances, entries or [LogEntry((about_it or reports)[0])], probes)


def all_policies(archive: Archive, listed: Mapping[str, Listed], results: ResultCache) -> list[Policy]:
    """Every policy that is in one of these reports, by name."""
    history = History(archive, results).by_policy([report.head for report in listed.values()])
    return [Policy(name, appearances, listed) for name, appearances in history.items()]
