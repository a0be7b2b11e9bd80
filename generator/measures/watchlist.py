"""Which episodes a report lists, in what order, and which of them get the shortlist and pages."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from generator.measures.figures import Example, Flagged, SeatFlag
from generator.measures.flags import FLAGS, NOT_SHORTLISTED, OPERATIONAL
from generator.measures.outliers import Outliers
from generator.measures.seats import Seats
from generator.model.tables import Tables
from generator.stats.estimates import Mask

SHORTLIST_SIZE = 14
MAX_EXAMPLES_SHORTLISTED = 9
"""The rest of the shortlist is left for flags, which show what no finding does, such as a crash."""
MAX_PER_FLAG = 5
MAX_FAILURE_PAGES = 5


class FlagsByEpisode:
    """The flags on a set of seats."""

    def __init__(self, seats: Seats, among: Mask) -> None:
        self._tables = seats.tables
        outliers = Outliers(seats, among)
        needed = {"reward": "reward", "events": "ticks_alive"}
        self.counts: dict[str, int | None] = {}
        """The episodes with each flag; None where no episode has what the flag needs."""
        marked = {}
        for flag in FLAGS:
            marked[flag.key] = (flag.formula(seats, outliers) & among).nonzero()[0]
            inputs = [seats[column] for column in (*flag.reads, *([needed[flag.needs]] if flag.needs else []))]
            self.counts[flag.key] = None if np.isnan(sum(inputs)).all() else len(seats.games(marked[flag.key]))

        self.by_episode: dict[int, list[SeatFlag]] = {}
        """For each flagged episode, its flags, rarest first, each on the first seat that has it."""
        for flag in sorted(FLAGS, key=lambda flag: (flag.common, self.counts[flag.key] or 0)):
            numbers, firsts = np.unique(seats.episode[marked[flag.key]], return_index=True)
            chosen = marked[flag.key][firsts]
            for number, seat, slot in zip(numbers.tolist(), chosen.tolist(), seats.slot[chosen].tolist(), strict=True):
                if not flag.common or number in self.by_episode:
                    mark = SeatFlag(flag.key, slot, *(flag.measure(seats, outliers, seat) if flag.measure else ()))
                    self.by_episode.setdefault(number, []).append(mark)

    def rarest_first(self) -> list[int]:
        """The numbers of the flagged episodes, in the order of their rarest flags."""
        return list(self.by_episode)

    def entry(self, number: int, examples: Sequence[Example] = ()) -> Flagged:
        """An episode with its flags. It is about the seat of its first example, or else of its rarest flag."""
        return _entry(self._tables, number, self.by_episode.get(number, []), list(examples))


def _entry(tables: Tables, number: int, marks: list[SeatFlag], examples: list[Example]) -> Flagged:
    row, slot = tables.episodes[number], (examples or marks)[0].slot
    return Flagged(row.dir, row.id, [mark.flag for mark in marks], "", row.link, number, slot, marks, examples)


def failed(tables: Tables, number: int, subjects: Collection[str]) -> Flagged:
    """An episode that a seat broke. It is about the subject's seat, if it had one, and otherwise the culprit's."""
    return _failed(tables, number, subjects)[0]


def _failed(tables: Tables, number: int, subjects: Collection[str]) -> tuple[Flagged, int]:
    """Also its concern: 2 for the subject's own timeout, 1 for another in a game that it sat in, and otherwise 0."""
    seat = max(tables.seats(number), key=lambda seat: (seat.policy in subjects, bool(seat.at_fault)))
    concern = (seat.policy in subjects) * (1 + bool(seat.at_fault))
    return _entry(tables, number, [SeatFlag(OPERATIONAL, seat.slot)], []), concern


class Watchlist(Struct, frozen=True):
    flagged: list[Flagged]
    unflagged: list[Flagged]
    """The examples that have no flag."""
    counts: dict[str, int | None]


def watchlist(
    seats: Seats, among: Mask, subjects: Collection[str], pages: int, examples: Sequence[Example] = ()
) -> Watchlist:
    """The examples' episodes in the order given, then the other episodes in which one of these seats has a flag.

    Up to `pages` of them get pages, the examples before any other.
    """
    tables, marks = seats.tables, FlagsByEpisode(seats, among)
    shown: dict[int, list[Example]] = {}
    for example in examples:
        shown.setdefault(example.row, []).append(example)
    timeouts = [
        _failed(tables, number, subjects)
        for number, row in enumerate(tables.episodes)
        if row.cause in ("connect_timeout", "disconnect_timeout")
    ]
    counts = {**marks.counts, OPERATIONAL: len(timeouts)}

    first = [marks.entry(number, its_examples) for number, its_examples in shown.items()]
    others = [(marks.entry(number), len(its)) for number, its in marks.by_episode.items() if number not in shown]
    others += timeouts
    # By the rarest flag, then by concern, which for a clean episode is its number of flags, then by time.
    others.sort(key=lambda pair: (counts[pair[0].flags[0]] or 0, pair[0].flags[0], -pair[1], pair[0].row))
    ranked = [item for item, _ in others]
    shortlist = first[: min(MAX_EXAMPLES_SHORTLISTED, pages)]
    shortlist += _varied(ranked, min(SHORTLIST_SIZE - len(shortlist), pages - len(first)))
    places = {item.row: place for place, item in enumerate(shortlist, 1)}
    paged = _paged([*shortlist, *first, *ranked], pages)
    listed = [
        replace(item, page=True, place=places.get(item.row, 0)) if item.row in paged else item
        for item in (*first, *ranked)
    ]
    return Watchlist([item for item in listed if item.flags], [item for item in listed if not item.flags], counts)


def _varied(ranked: list[Flagged], size: int) -> list[Flagged]:
    """Pick up to `size` episodes round-robin over the flags, rarest flag first, with at most MAX_PER_FLAG a flag."""
    queues: dict[str, list[int]] = {}
    for index, item in enumerate(ranked):
        for flag in item.flags:
            if flag not in NOT_SHORTLISTED:
                queues.setdefault(flag, []).append(index)
    chosen: list[int] = []
    used: Counter[str] = Counter()
    for turn in range(1, MAX_PER_FLAG + 1):
        for flag in sorted(queues, key=lambda flag: len(queues[flag])):
            if used[flag] >= turn or len(chosen) >= size:
                continue
            for index in queues[flag]:
                flags = [flag for flag in ranked[index].flags if flag not in NOT_SHORTLISTED]
                if index not in chosen and all(used[flag] < MAX_PER_FLAG for flag in flags):
                    chosen.append(index)
                    used.update(flags)
                    break
    return [ranked[index] for index in sorted(chosen)]


def _paged(candidates: list[Flagged], pages: int) -> set[int]:
    """The numbers of the first `pages` episodes, with at most MAX_FAILURE_PAGES timeouts among them."""
    chosen: set[int] = set()
    failures = 0
    for item in candidates:
        if len(chosen) >= pages:
            break
        is_failure = OPERATIONAL in item.flags
        if item.row not in chosen and not (is_failure and failures == MAX_FAILURE_PAGES):
            chosen.add(item.row)
            failures += is_failure
    return chosen
