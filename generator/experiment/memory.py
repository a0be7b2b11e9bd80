"""What the archive's reports have seen of an arm's episodes, whatever the folders and the reports are called now."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from zlib import crc32

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from generator.experiment.looks import Look, SeenRun
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.stats.estimates import Floats, Indexes, Mask

SEEN = np.dtype([("id", "<u8"), ("identity", "<u8"), ("pool", "<u2"), ("hour", "<u4"), ("clean", "?")])
"""An episode as it is remembered. Either of the first two checksums tells it, since it may gain the game's own id
only when it ends. `pool` is a checksum of its request or download. `hour` counts from 1970, and is 0 without a date.
"""
Seen = NDArray[np.void]

WINDOW_GAP_HOURS = 24
_MOST_FORMER_RUNS = 40
"""How many runs a report remembers that `--replace` has taken out of it."""


class Recalled(Struct, frozen=True):
    """What the archive knows of one arm."""

    present: Seen
    """The episodes that the arm has now."""
    gone: Seen
    """Those that a report saw in the same run, and that the arm lacks."""
    has_shrunk: bool = False
    """Whether it lacks anything that was seen with it, even a whole other day or request."""
    requested: int = 0
    """This and the next three are as in `SeenRun`."""
    cancelled: int = 0
    planned: int = 0
    looks: tuple[Look, ...] = ()
    reports: frozenset[str] = frozenset()
    """Those that have seen any of its episodes, named as in `Look.report`."""

    @property
    def sample(self) -> str:
        """A checksum of which episodes the arm has now."""
        return _sample(self.present)

    @property
    def clean_sample(self) -> str:
        """A checksum of which of them are clean."""
        return _sample(self.present[self.present["clean"]])


class Memory:
    """The runs that the archive's reports remember, and those that the report being made will."""

    def __init__(self, runs: Mapping[str, Sequence[SeenRun]] | None = None, own_name: str | None = None) -> None:
        """`runs` are by report. `own_name` is the report that is being updated or replaced, if any."""
        self._runs, self._own_name = runs or {}, own_name
        self.noted: list[SeenRun] = []

    def recall(self, policies: Sequence[str], rows: Sequence[EpisodeRow], *, as_candidate: bool = False) -> Recalled:
        """All that is known of the run to which these episodes of this version belong."""
        present = as_seen(rows)
        related = [
            (report, run)
            for report, runs in self._runs.items()
            for run in runs
            if not set(run.policies).isdisjoint(policies) and _among(_unpacked(run), present).any()
        ]
        # An arm that was accounted for as it stands does not lose what another experiment added to its folder later.
        sample = _sample(present)
        runs = [run for _, run in related if run.sample == sample] or [run for _, run in related]
        gone, has_shrunk, whole = np.zeros(0, SEEN), False, []
        for run in runs:
            seen = _unpacked(run)
            is_here = _among(seen, present)
            set_aside = _set_aside(seen, is_here, may_be_a_request=not (as_candidate and run.looks))
            gone = np.concatenate([gone, seen[~is_here & ~set_aside & ~_among(seen, gone)]])
            has_shrunk |= not is_here.all()
            if not set_aside.any():
                whole.append(run)
        return Recalled(
            present,
            gone,
            has_shrunk,
            requested=max((run.requested for run in whole), default=0),
            cancelled=max((run.cancelled for run in whole), default=0),
            planned=max((run.planned for run in whole), default=0),
            looks=self._distinct_looks(related),
            reports=frozenset("" if report == self._own_name else report for report, _ in related),
        )

    def _distinct_looks(self, related: Iterable[tuple[str, SeenRun]]) -> tuple[Look, ...]:
        """Each look once, under the name of the report that made it. Smaller runs were judged before larger ones."""
        found: dict[Look, str] = {}
        for report, run in sorted(related, key=lambda pair: (pair[0] != self._own_name, pair[0])):
            for look in run.looks:
                found.setdefault(replace(look, report=""), look.report or report)
        looks = [replace(look, report="" if name == self._own_name else name) for look, name in found.items()]
        return tuple(sorted(looks, key=lambda look: (look.second, look.episodes)))

    def note(
        self,
        policies: Sequence[str],
        recalled: Recalled,
        leave_out: Mask | None = None,
        *,
        requested: int = 0,
        cancelled: int = 0,
        planned: int = 0,
        looks: tuple[Look, ...] | None = None,
        own_look: Look | None = None,
    ) -> None:
        """Remember a run: what was `recalled` of it, without the present episodes that `leave_out` marks."""
        seen = np.concatenate([recalled.present if leave_out is None else recalled.present[~leave_out], recalled.gone])
        seen = seen[np.argsort(seen["id"], kind="stable")]
        cancelled, planned = (cancelled, planned) if cancelled else (recalled.cancelled, recalled.planned)
        looks = recalled.looks if looks is None else looks
        judged = next((place for place, look in enumerate(looks) if look.is_same(own_look)), None)
        run = SeenRun(tuple(policies), seen.tobytes(), recalled.sample, requested, cancelled, planned, looks, judged)
        self.noted.append(run)

    def note_batch(self, tables: Tables, versions: Iterable[str]) -> None:
        """Remember the episodes of these versions, so that a comparison misses any of them that go."""
        for version in versions:
            played = zip(tables.episodes, tables.seatings, strict=True)
            rows = [row for row, policies in played if version in policies and row.cause != "duplicate"]
            self.note([version], self.recall([version], rows))

    def to_store(self) -> list[SeenRun]:
        """The runs that were noted, and then those of the earlier report that they do not take in."""
        former = [
            replace(run, judged=None)
            for run in self._runs.get(self._own_name or "", ())
            if not any(run.policies == new.policies and _is_within(run, new) for new in self.noted)
        ]
        return [*self.noted, *former[:_MOST_FORMER_RUNS]]


def as_seen(rows: Sequence[EpisodeRow]) -> Seen:
    """These episodes as they are remembered. Games without ids may have equal results, so repeats are numbered."""
    identities = [row.identity for row in rows]
    if len(set(identities)) < len(identities):
        so_far: Counter[str] = Counter()
        for place, identity in enumerate(identities):
            identities[place] += f" {so_far[identity]}" if so_far[identity] else ""
            so_far[identity] += 1
    seen = np.zeros(len(rows), SEEN)
    seen["identity"] = _checksums(identities)
    seen["id"] = _checksums([row.id or identity for row, identity in zip(rows, identities, strict=True)])
    seen["hour"] = [max(row.created or 0, 0) // 3600 for row in rows]
    pools = {pool: crc32(str(pool).encode()) & 0xFFFF for pool in {row.pool for row in rows}}
    seen["pool"] = [pools[row.pool] for row in rows]
    seen["clean"] = [row.cause is None for row in rows]
    return seen


def _set_aside(seen: Seen, is_here: Mask, *, may_be_a_request: bool) -> Mask:
    """Which of a run's episodes an arm may go without: all those of another day, or all of another request.

    A request that mostly failed was lost and not set aside. Nor may a candidate drop one that it was judged on.
    """
    windows = time_windows(np.where(seen["hour"] > 0, seen["hour"], np.nan))
    other_day = (windows >= 0) & ~np.isin(windows, windows[is_here]) & (windows[is_here] >= 0).any()
    pools = np.unique(seen["pool"], return_inverse=True)[1]
    is_sound = 2 * np.bincount(pools, seen["clean"]) > np.bincount(pools)
    return np.asarray(other_day | (may_be_a_request & is_sound[pools] & ~np.isin(pools, pools[is_here])))


def time_windows(hours: Floats) -> Indexes:
    """Sorts these times and cuts them at each gap of over a day. Gives the number of each one's part, or -1 for NaN."""
    known = np.unique(hours[~np.isnan(hours)])
    starts = known[np.diff(known, prepend=-np.inf) > WINDOW_GAP_HOURS]
    return np.where(np.isnan(hours), -1, np.searchsorted(starts, hours, side="right") - 1)


def checksum(text: str | bytes) -> str:
    """Twelve hex digits. Records store them, so they must never change."""
    return blake2b(text.encode(errors="replace") if isinstance(text, str) else text, digest_size=6).hexdigest()


def _checksums(names: Sequence[str]) -> NDArray[np.uint64]:
    """64 bits each, so that two large runs never seem to share an episode by chance."""
    blank, digests = blake2b(digest_size=8), bytearray()
    for name in names:
        hashed = blank.copy()  # quicker than setting up a new one
        hashed.update(name.encode())
        digests += hashed.digest()
    return np.frombuffer(digests, "<u8")


def _sample(seen: Seen) -> str:
    return checksum(np.sort(seen["id"]).tobytes())


def _unpacked(run: SeenRun) -> Seen:
    return np.frombuffer(run.seen, SEEN, len(run.seen) // SEEN.itemsize)


def _among(seen: Seen, others: Seen) -> Mask:
    """Whether each of these episodes is one of the others."""
    names = np.concatenate([others["id"], others["identity"]])
    return np.isin(seen["id"], names) | np.isin(seen["identity"], names)


def _is_within(run: SeenRun, other: SeenRun) -> bool:
    """Whether the other run has seen every episode that this one has."""
    return bool(_among(_unpacked(run), _unpacked(other)).all())
