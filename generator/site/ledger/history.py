"""Where each policy version played, across all the reports. An episode counts once, however many of them hold it.

Cards say nearly everything. Records are opened only for reports that share episodes or mix games, and for format 1.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.records import storage
from generator.archive.records.building import crash_checksums
from generator.archive.records.schema import Head
from generator.measures.figures import Played
from generator.measures.played import episodes_by_first_arm, played, played_by_arm, win_rate
from generator.measures.seats import Seats
from generator.model.episode import policy_name
from generator.model.rows import EpisodeRow
from generator.model.timeline import Role
from generator.site.ledger.result_cache import ResultCache
from generator.site.listed import named_games
from generator.sources.sameness import copy_that_counts
from generator.stats.types import Estimate

_NOTHING = Played()


class Appearance(Struct, frozen=True):
    """One version in one batch, or in one arm of an A/B run. A report that mixes games has one for each game."""

    report: Head
    arm: int
    version: str
    played: Played
    """As the report has it."""
    counted: Played
    """`played`, less the episodes that count in another report."""
    left_out: list[int]
    """The numbers of the report's episodes that count in another report, or are of another game."""
    game: str | None
    """The game or variant, if its episodes name one."""

    def win_rate(self, role: Role) -> Estimate:
        """As the report has it."""
        return win_rate([self.played.wins(role)])


class _Share(Struct, frozen=True):
    """What counts of a report that has episodes in common with others."""

    repeats: list[int]
    """The numbers of its episodes that count in another."""
    counted: list[dict[str, Played]]


class History:
    """The appearances of every policy in an archive's reports."""

    def __init__(self, archive: Archive, results: ResultCache) -> None:
        self._archive, self._results = archive, results

    def by_policy(self, reports: Sequence[Head]) -> dict[str, list[Appearance]]:
        """By policy name, in the order in which the games were played."""
        oldest_first = sorted(map(self._completed, reports), key=lambda h: (h.card.last or 0, h.card.clean, h.name))
        sharing = _may_share_episodes(oldest_first)
        names = [head.name for head in sharing]
        shares = self._results.recall("shares", names, list[_Share], lambda: self._shares(sharing)) if sharing else []
        share_of = dict(zip(names, shares, strict=True))
        found = defaultdict(list)
        for head in oldest_first:
            share = share_of.get(head.name) or _Share([], head.card.played)
            for appearance in self._appearances(head, share):
                found[policy_name(appearance.version)].append(appearance)
            # A subject with no game of its own yet, such as one whose crashes nobody was blamed for.
            for version in dict.fromkeys(head.card.versions):
                if not any(version in everyone for everyone in head.card.played):
                    idle = Played(first=head.card.first, last=head.card.last)
                    game = next(iter(named_games(head.card)), None)
                    found[policy_name(version)].append(Appearance(head, 0, version, idle, idle, [], game))
        return {name: sorted(found[name], key=lambda each: each.played.last or 0) for name in sorted(found)}

    def _appearances(self, head: Head, share: _Share) -> Iterator[Appearance]:
        games = named_games(head.card)
        if len(games) < 2:
            parts = [(next(iter(games), None), head.card.played, share.counted, share.repeats)]
        else:
            parts, rows = [], self._episodes(head)
            for game in dict.fromkeys(row.game for row in rows):
                others = [number for number, row in enumerate(rows) if row.game != game]
                left_out = sorted({*others, *share.repeats})
                parts.append((game, self._without(head, others), self._without(head, left_out), left_out))
        for game, whole, counted, left_out in parts:
            for arm, everyone in enumerate(whole):
                for version, own in everyone.items():
                    yield Appearance(head, arm, version, own, counted[arm].get(version, _NOTHING), left_out, game)

    def _completed(self, head: Head) -> Head:
        """A format 1 card lacks what its policies played, but its record has the seats to work that out from."""
        if head.card.played:
            return head

        def from_seats() -> tuple[list[dict[str, Played]], list[int]]:
            seats = self._seats(head)
            return played_by_arm(seats), crash_checksums(seats.tables)

        arms, crashed = self._results.recall("card", [head.name], tuple[list[dict[str, Played]], list[int]], from_seats)
        return replace(head, card=replace(head.card, played=arms, crash_checksums=crashed))

    def _shares(self, reports: Sequence[Head]) -> list[_Share]:
        episodes = [self._episodes(head) for head in reports]
        counts_as = copy_that_counts([row for rows in episodes for row in rows])
        shares = []
        for head, rows, start in zip(reports, episodes, accumulate(map(len, episodes), initial=0), strict=False):
            repeats = [
                n for n, row in enumerate(rows) if counts_as[start + n] != start + n and row.cause != "duplicate"
            ]
            shares.append(_Share(repeats, self._without(head, repeats) if repeats else head.card.played))
        return shares

    def _episodes(self, head: Head) -> list[EpisodeRow]:
        path = self._archive.record_path(head.name)
        return self._results.recall(
            "episodes", [head.name], list[EpisodeRow], lambda: storage.load_tables(path, []).episodes
        )

    def _without(self, head: Head, left_out: list[int]) -> list[dict[str, Played]]:
        def from_seats() -> list[dict[str, Played]]:
            seats = self._seats(head)
            return [played(seats, sorted(set(arm) - set(left_out))) for arm in episodes_by_first_arm(seats.tables)]

        return self._results.recall(("without", left_out), [head.name], list[dict[str, Played]], from_seats)

    def _seats(self, head: Head) -> Seats:
        return Seats(storage.load_tables(self._archive.record_path(head.name), ["seats"]))


def _may_share_episodes(reports: Sequence[Head]) -> list[Head]:
    """The reports with a checksum of an episode that another has too, in their order."""
    holder: dict[int, str] = {}
    sharing: set[str] = set()
    for head in reports:
        checksums = dict.fromkeys(head.card.id_checksums + head.card.crash_checksums, head.name)
        if shared := holder.keys() & checksums.keys():
            sharing |= {head.name, *(holder[checksum] for checksum in shared)}
        holder |= checksums
    return [head for head in reports if head.name in sharing]
