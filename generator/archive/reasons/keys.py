"""How a reasons file names an episode."""

import difflib
import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from generator.archive.records.schema import Stored
from generator.model.rows import EpisodeRow

REPORT_KEYS = ("title", "summary", "verdict", "finding")
_SUGGESTIONS = 20
"""Each takes a search of every name, so a file of wrong keys gets only so many."""


def with_keys(rows: Sequence[EpisodeRow], earlier: Mapping[int, str], in_use: Iterable[str]) -> list[EpisodeRow]:
    """A key is the folder's name, with a short identity where that could mean another game. `earlier` keys stay."""
    folders = Counter([row.dir.lower() for row in rows if row.cause != "duplicate"])
    taken = {*REPORT_KEYS, *earlier.values(), *in_use}
    keyed = list(rows)
    for index, row in enumerate(rows):
        key = row.dir
        if index in earlier:
            key = earlier[index]
        elif (
            row.id is None or row.cause == "duplicate" or key in taken or key != key.strip() or folders[key.lower()] > 1
        ):
            key = next(key for key in _suffixed(row, index) if key not in taken)
            taken.add(key)
        if key != row.dir:
            keyed[index] = replace(row, own_key=key)
    return keyed


def _suffixed(row: EpisodeRow, index: int) -> Iterator[str]:
    key = f"{row.dir.strip()}@{hashlib.sha256(row.identity.encode()).hexdigest()[:6]}"
    yield key
    yield from (f"{key}-{number}" for number in count(index))


def _counts(row: EpisodeRow) -> bool:
    return row.results_from is not None and row.cause != "duplicate"


class KeyFinder:
    """Finds the episode of a report that a key of its reasons file names."""

    def __init__(self, stored: Stored) -> None:
        self._rows, self._aliases = stored.rows, stored.aliases
        self._suggestions = 0

    @cached_property
    def _holders(self) -> dict[str | None, int]:
        """For each identity and id, the row that says most: one with results that is no duplicate, if any."""
        rows = sorted(enumerate(self._rows), key=lambda pair: _counts(pair[1]))
        return {name: index for index, row in rows for name in (row.id, row.identity)}

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {row.key: index for index, row in enumerate(self._rows)} | self._aliases

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        names: dict[str, list[int]] = {}
        for index, row in enumerate(self._rows):
            for name in dict.fromkeys((row.dir, row.identity, row.id or row.identity)):
                names.setdefault(name, []).append(index)
        return names

    def counted(self, index: int) -> int:
        """The row that stands for this one's episode, of which it may be a copy."""
        row = self._rows[index]
        if _counts(row):
            return index
        holders = [self._holders[name] for name in (row.identity, row.id) if name]
        return next((holder for holder in holders if _counts(self._rows[holder])), holders[0])

    def matches(self, key: str, *, outside: bool = False) -> list[int]:
        """The rows that a key could mean: none, one, or several when it is a folder name that repeats.

        In the reasons file a key keeps the episode that it first had. A key from `outside` has no such past.
        """
        key = unicodedata.normalize("NFC", key)
        if key in REPORT_KEYS:
            return []
        found = [self._exact[key]] if key in self._exact else []
        if outside or not found:
            found += self._loose.get(key, [])
        return sorted(set(map(self.counted, found)))

    def row(self, key: str, *, outside: bool = False) -> int | None:
        """The number of the one episode that a key names. None if it names none, or several."""
        found = self.matches(key, outside=outside)
        return found[0] if len(found) == 1 else None

    def complaint(self, key: str, *, outside: bool = False) -> str | None:
        """Why a key names no one episode, with what was probably meant."""
        found = [self._rows[index] for index in self.matches(key, outside=outside)]
        if len(found) == 1 or key in REPORT_KEYS:
            return None
        if found:
            names = [row.identity if row.key == key else row.key for row in found[:5]]
            return f'"{key}" names {len(found)} episodes; use one of {", ".join(names)}'
        self._suggestions += 1
        known = [*REPORT_KEYS, *self._exact, *self._loose] if self._suggestions <= _SUGGESTIONS else []
        near = [name for name in known if len(key) >= 6 and key in name] or difflib.get_close_matches(
            key[:100], known, 1
        )
        return f'"{key}" matches no episode' + (f'; did you mean "{near[0]}"?' if near else " of this report")
