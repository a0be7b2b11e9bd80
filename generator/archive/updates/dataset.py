"""The episodes that a report is made from, and how those of several arms come together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct
from msgspec.structs import replace

from generator.archive.records.schema import Record, Requests
from generator.model.combining import take, without_events
from generator.model.episode import Episode
from generator.model.tables import Tables
from generator.model.tabulating import tabulate, with_quotas
from generator.sources.sameness import EpisodeOrRow, game_ids, row_detail


class Dataset(Struct, frozen=True):
    """Tables, with what a run knows beside them."""

    tables: Tables
    fresh: list[Episode | None]
    """By number, each episode as this run read it from its files, or None if it came from a record."""
    requests: list[Requests]
    """For each arm, the requests that were downloaded into it."""

    @classmethod
    def of_episodes(cls, arms: Sequence[Sequence[Episode]], requests: Sequence[Requests] = ()) -> "Dataset":
        """Each arm's episodes as they were read. `share_episodes` finds those that several arms hold."""
        episodes = [episode for arm in arms for episode in arm]
        numbers = [list(range(start, end)) for start, end in pairwise([0, *accumulate(map(len, arms))])]
        return cls(tabulate(episodes, numbers), list(episodes), list(requests) or [{} for _ in arms])

    @classmethod
    def of_record(cls, record: Record, arms: Iterable[int] | None = None) -> "Dataset":
        """A stored report's episodes, without what belongs to that report alone. `arms` chooses some of its arms."""
        tables = record.stored.tables
        if record.figures.from_format_1:  # it kept the events of only some episodes, and those are no fair sample
            tables = without_events(tables)
        rows = [replace(row, own_key=None, page=None) for row in tables.episodes]
        if arms is not None:  # restoring that report's side file would not help the one that takes its arms
            rows = [replace(row, snapshots=None) if row.snapshots == "lost" else row for row in rows]
        requests = record.stored.requests or [{} for _ in tables.arms]
        whole = cls(tables.with_episodes(rows), [None] * len(rows), requests)
        if arms is None:
            return whole
        return whole.with_arms([tables.arms[arm] for arm in arms], [requests[arm] for arm in arms])

    @property
    def planned(self) -> list[int | None]:
        """For each arm, how many episodes its requests asked for, where their files say."""
        return [sum(requests.values()) or None for requests in self.requests]

    def with_arms(self, arms: Sequence[Sequence[int]], requests: list[Requests]) -> "Dataset":
        """Only the episodes with these numbers, as these arms. They are numbered again, one arm after another."""
        kept = list(dict.fromkeys([number for arm in arms for number in arm]))
        new_number = {number: place for place, number in enumerate(kept)}
        tables = take([self.tables], kept, [[new_number[number] for number in arm] for arm in arms])
        return Dataset(with_quotas(tables), [self.fresh[number] for number in kept], requests)

    def game_ids(self) -> list[str]:
        """An id for each episode, equal for those that are one game."""
        games: list[EpisodeOrRow] = [
            episode or row for episode, row in zip(self.fresh, self.tables.episodes, strict=True)
        ]
        return game_ids(games)


def side_by_side(parts: Sequence[Dataset]) -> Dataset:
    """The arms of all these datasets, in order."""
    if len(parts) == 1:
        return parts[0]
    starts = [0, *accumulate(len(part.fresh) for part in parts)]
    arms = [[start + n for n in arm] for part, start in zip(parts, starts, strict=False) for arm in part.tables.arms]
    tables = take([part.tables for part in parts], range(starts[-1]), arms)
    fresh = [episode for part in parts for episode in part.fresh]
    return Dataset(tables, fresh, [requests for part in parts for requests in part.requests])


def share_episodes(dataset: Dataset) -> Dataset:
    """An episode that several arms hold is kept once, and is in each of them."""
    rows = dataset.tables.episodes
    if len(dataset.tables.arms) == 1 or len(set(ids := dataset.game_ids())) == len(ids):
        return dataset
    in_earlier_arms: dict[tuple[str, object], int] = {}
    arms = []
    for numbers in dataset.tables.arms:
        keys = [(ids[number], rows[number].cause) for number in numbers]
        arms.append([in_earlier_arms.get(key, number) for key, number in zip(keys, numbers, strict=True)])
        in_earlier_arms |= zip(keys, arms[-1], strict=True)
    return dataset if arms == dataset.tables.arms else dataset.with_arms(arms, dataset.requests)


def regroup(dataset: Dataset, groups: Sequence[Sequence[int]]) -> Dataset:
    """A dataset with an arm for each group of this one's arms. Arms that are in no group are dropped.

    A game that several arms of a group hold counts once, by the copy that says most.
    """
    rows, ids = dataset.tables.episodes, dataset.game_ids()
    arms, requests = [], []
    for group in groups:
        holders: dict[str, tuple[int, int]] = {}  # by game, its best copy's number, and the arm that has that copy
        for arm in group:
            for number in dataset.tables.arms[arm]:
                best = holders.get(ids[number])
                if best is None or row_detail(rows[number]) > row_detail(rows[best[0]]):
                    holders[ids[number]] = number, arm
        kept = [
            number
            for arm in group
            for number in dataset.tables.arms[arm]
            # A name alone does not make two empty folders one game.
            if holders[ids[number]][1] == arm or not (rows[number].id or rows[number].results_from)
        ]
        arms.append(sorted(dict.fromkeys(kept), key=lambda number: rows[number].time_order))
        # Where one folder states its size, the others' episodes are counted too, or they could hide what it lacks.
        is_sized = any(dataset.requests[arm] for arm in group)
        counted = Counter(holder for _, holder in holders.values())
        requests.append(_pooled([dataset.requests[arm] or {"": counted[arm]} for arm in group]) if is_sized else {})
    return dataset.with_arms(arms, requests)


def _pooled(folders: Sequence[Requests]) -> Requests:
    """The requests of several folders. One that two of them name counts once."""
    pooled: Requests = {}
    for requests in folders:
        for request, size in requests.items():
            earlier = pooled.get(request, 0)
            pooled[request] = max(earlier, size) if request else earlier + size
    return pooled
