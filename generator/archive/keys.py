"""How a reasons file names an episode."""

import difflib
import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from generator.archive.record import Row

REPORT_KEYS = ("title", "summary", "verdict", "finding")


def with_keys(rows: Sequence[Row], earlier: Mapping[int, str]) -> list[Row]:
    """A key is the folder's name, with a short identity where that could mean another game. `earlier` keys stay."""
    folders = Counter([row.dir.lower() for row in rows if row.cause != "duplicate"])
    taken = {*REPORT_KEYS, *earlier.values()}
    keyed = list(rows)
    for index, row in enumerate(rows):
        key = row.dir
        if index in earlier:
            key = earlier[index]
        elif (
            row.own_id is None
            or row.cause == "duplicate"
            or key in taken
            or key != key.strip()
            or folders[key.lower()] > 1
        ):
            key = next(key for key in _suffixed(row, index) if key not in taken)
            taken.add(key)
        if key != row.dir:
            keyed[index] = replace(row, own_key=key)
    return keyed


def _suffixed(row: Row, index: int) -> Iterator[str]:
    key = f"{row.dir.strip()}@{hashlib.sha256(row.identity.encode()).hexdigest()[:6]}"
    yield key
    yield from (f"{key}-{number}" for number in count(index))


class Keys:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    @cached_property
    def _counted(self) -> dict[str, int]:
        """For each identity, the row that counts: one with results that is no duplicate, where there is one."""
        everything = {row.identity: index for index, row in enumerate(self._rows)}
        return everything | {
            r.identity: index for index, r in enumerate(self._rows) if r.roles and r.cause != "duplicate"
        }

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {row.key: index for index, row in enumerate(self._rows)}

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        names: dict[str, list[int]] = {}
        for index, row in enumerate(self._rows):
            for name in {row.dir, row.identity, row.id or row.identity}:
                names.setdefault(name, []).append(index)
        return names

    def matches(self, key: str) -> list[int]:
        """The rows that a key could mean: none, one, or several when it is a folder name that repeats."""
        key = unicodedata.normalize("NFC", key)
        if key in REPORT_KEYS:
            return []
        found = [self._exact[key]] if key in self._exact else self._loose.get(key, [])
        return sorted(
            {index if self._rows[index].cause is None else self._counted[self._rows[index].identity] for index in found}
        )

    def row(self, key: str) -> int | None:
        found = self.matches(key)
        return found[0] if len(found) == 1 else None

    def complaint(self, key: str) -> str | None:
        """Why a key names no one episode, with what was probably meant."""
        found = self.matches(key)
        if len(found) == 1 or key in REPORT_KEYS:
            return None
        if found:
            return f'"{key}" names {len(found)} episodes; use one of {", ".join(self._rows[i].key for i in found[:5])}'
        known = [*REPORT_KEYS, *self._exact, *self._loose]
        near = [name for name in known if len(key) >= 6 and key in name] or difflib.get_close_matches(
            key[:100], known, 1
        )
        return f'"{key}" matches no episode' + (f'; did you mean "{near[0]}"?' if near else " of this report")
