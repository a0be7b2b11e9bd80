"""A report's episodes as tables with named columns. Records store them, and every figure is computed from them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, compress, pairwise
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args, get_origin

from msgspec import Struct
from msgspec.structs import FieldInfo, astuple, fields, replace

from generator.model import rows
from generator.model.counts import Moment, SeatCounts
from generator.model.episode import Setting
from generator.model.number_table import NULL, NumberTable
from generator.model.rows import EpisodeRow, SeatRow
from generator.model.timeline import GameMap

if TYPE_CHECKING:
    from numpy.typing import NDArray

R = TypeVar("R", bound=Struct)

Columns = dict[str, list[Any]]
"""A table's values by column. A column in which every value is unknown may be left out."""

ROW_TYPES: dict[str, tuple[type[Struct], ...]] = {
    "episodes": (EpisodeRow,),
    "seats": (SeatRow, SeatCounts),
    "kills": (rows.KillRow,),
    "meetings": (rows.MeetingRow,),
    "votes": (rows.VoteRow,),
    "chats": (rows.ChatRow,),
    "tasks": (rows.TaskRow,),
    "rewards": (rows.RewardRow,),
    "moments": (Moment,),
    "own_metrics": (rows.OwnMetricRow,),
    "settings": (rows.SettingRow,),
    "stays": (rows.StayRow,),
    "task_attempts": (rows.TaskAttemptRow,),
    "positions": (rows.PositionRow,),
    "sightings": (rows.SightingRow,),
    "vents": (rows.VentRow,),
}
"""Each table, and the types whose fields are its columns."""
SNAPSHOT_TABLES = ("positions", "sightings", "vents")
"""Those that need events with snapshots. They are stored in a file beside the record."""
NUMBER_TABLES = ("stays", "task_attempts", *SNAPSHOT_TABLES)
"""The long ones, each of which is kept as a `NumberTable`."""
LIST_TABLES = tuple(table for table in ROW_TYPES if table not in ("episodes", "settings", *NUMBER_TABLES))
"""The short ones, whose columns are kept as lists."""


@cache
def columns_of(row_type: type[Struct]) -> dict[str, FieldInfo]:
    """A row type's fields, by the names of their columns."""
    return {each.encode_name: each for each in fields(row_type)}


@cache
def column_names(table: str) -> tuple[str, ...]:
    """A table's columns in order, without the `episode` by which it joins to the others."""
    return tuple(name for row_type in ROW_TYPES[table] for name in columns_of(row_type))


@cache
def column_type(table: str, column: str) -> tuple[type, bool]:
    """Whether a column holds bool, int, float or str, and whether it may be null. Raises KeyError if there is none."""
    if column == "episode" and table != "episodes":
        return int, False
    declared = {name: each.type for row_type in ROW_TYPES[table] for name, each in columns_of(row_type).items()}[column]
    if get_origin(declared) is Annotated:
        declared = get_args(declared)[0]
    options = get_args(declared) or (declared,)
    return next((kind for kind in (bool, int, float) if kind in options), str), type(None) in options


def required_columns(table: str) -> list[str]:
    """The columns that are never null. A record may lack any other, as when it is older than the column."""
    return [name for name in column_names(table) if not column_type(table, name)[1]]


class Tables(Struct, frozen=True, dict=True):
    """Every table but `episodes` has the column `episode`, which holds episodes' numbers and is sorted by them.

    Read them with `rows` for one episode, and with `array` or `column` for all.
    """

    episodes: list[EpisodeRow]
    """Every episode that was found, excluded ones too. An episode's place in this list is its *number*."""
    arms: list[list[int]]
    """The numbers of each arm's episodes. A batch is one arm, and an episode may be in several."""
    others: dict[str, Columns]
    """The `LIST_TABLES`, by name."""
    settings: dict[int, Mapping[str, Setting]] = {}
    """Each distinct set of game settings once, by the checksum that `EpisodeRow.settings` holds."""
    maps: dict[int, GameMap] = {}
    """Each distinct map once, by the checksum that `EpisodeRow.map` holds."""
    long: dict[str, NumberTable] = {}
    """The `NUMBER_TABLES`, by name. One that is left out is empty."""

    @cached_property
    def _seats(self) -> dict[int, list[SeatRow]]:
        """What `seats` has given so far."""
        return {}

    @cached_property
    def _arrays(self) -> dict[tuple[str, ...], Any]:
        """What `array` and `codes` have given so far."""
        return {}

    def rows(self, table: str, row_type: type[R], number: int) -> list[R]:
        """One episode's rows of a table."""
        if table in NUMBER_TABLES:
            start, end = self.number_table(table).starts[number : number + 2]
            return list(map(row_type, *(self._decoded(table, name, start, end) for name in columns_of(row_type))))
        columns = self.columns(table)
        start, end = bisect_left(columns["episode"], number), bisect_right(columns["episode"], number)
        unknown = [None] * (end - start)
        values = [columns[name][start:end] if name in columns else unknown for name in columns_of(row_type)]
        return list(map(row_type, *values))

    def seats(self, number: int) -> list[SeatRow]:
        """One episode's seats. They are kept, since its flags, its draft and its line in a list all ask for them."""
        if number not in self._seats:
            self._seats[number] = self.rows("seats", SeatRow, number)
        return self._seats[number]

    @cached_property
    def seatings(self) -> list[tuple[str, ...]]:
        """For each episode, the policy in each seat."""
        policies, numbers = tuple(self.column("seats", "policy")), self.column("seats", "episode")
        starts = [bisect_left(numbers, number) for number in range(len(self.episodes) + 1)]
        return [policies[start:end] for start, end in pairwise(starts)]

    @cached_property
    def at_fault(self) -> list[tuple[int, ...]]:
        """For each episode, the seats that timed out, or the one that the platform blamed for a failure."""
        found: list[tuple[int, ...]] = [()] * len(self.episodes)
        numbers, slots, faults = (self.column("seats", name) for name in ("episode", "slot", "at_fault"))
        for seat in compress(range(len(faults)), faults):
            found[numbers[seat]] += (slots[seat],)
        return found

    def ran(self, number: int) -> bool:
        """Whether an episode counts towards Ops%: it has results or a seat to blame, and is no copy."""
        row = self.episodes[number]
        return row.cause != "duplicate" and bool(row.results_from or self.at_fault[number])

    def settings_of(self, number: int) -> Mapping[str, Setting]:
        """An episode's game settings. Empty when no file gave any, and in formats 1 and 2, which did not keep them."""
        checksum = self.episodes[number].settings
        return {} if checksum is None else self.settings.get(checksum, {})

    def map_of(self, number: int) -> GameMap | None:
        """The map that an episode was played on, if its events give one."""
        checksum = self.episodes[number].map
        return None if checksum is None else self.maps.get(checksum)

    @cached_property
    def commonest_map(self) -> GameMap | None:
        """The map that most episodes were played on."""
        played_on = Counter([row.map for row in self.episodes if row.map is not None]).most_common(1)
        return self.maps.get(played_on[0][0]) if played_on else None

    def known(self, table: str) -> list[bool]:
        """For each episode, whether the table has all of its rows. Elsewhere a lack of rows does not mean "none"."""
        if table in ("episodes", "seats", "own_metrics"):
            return [True] * len(self.episodes)
        if table == "settings":
            return [row.settings in self.settings for row in self.episodes]
        if table in SNAPSHOT_TABLES:
            return [row.timeline == "complete" and row.snapshots == "yes" for row in self.episodes]
        if table in ("chats", "stays", "task_attempts"):
            return [row.timeline == "complete" and row.detail == "full" for row in self.episodes]
        return [row.timeline == "complete" for row in self.episodes]

    def with_episodes(self, episodes: list[EpisodeRow]) -> "Tables":
        """The same tables with other rows for the same episodes."""
        tables = replace(self, episodes=episodes)
        tables._seats.update(self._seats)
        tables._arrays.update({key: array for key, array in self._arrays.items() if key[0] == "seats"})
        return tables

    def array(self, table: str, name: str) -> "NDArray[Any]":
        """A column as a read-only NumPy array.

        Text is an array of objects. A number or a truth value that may be null is a float, and NaN where it is null.
        """
        import numpy as np

        if (table, name) not in self._arrays:
            (kind, nullable), dtype = column_type(table, name), _array_type(table, name)
            array: NDArray[Any]
            if table not in NUMBER_TABLES:
                array = self.compact_array(table, name).astype(dtype, copy=False)
            elif kind is str:
                codes, texts = self.codes(table, name)
                array = np.array([*texts, None], object)[codes]
            else:
                codes = self.number_table(table).codes(name)
                array = np.where(codes == NULL, np.nan, codes) if nullable else codes.astype(dtype)
            array.flags.writeable = False
            self._arrays[table, name] = array
        return self._arrays[table, name]  # type: ignore[no-any-return]

    def compact_array(self, table: str, name: str) -> "NDArray[Any]":
        """`array` for a short table, but in single bytes if the values fit. To choose rows of it copies less."""
        import numpy as np

        if (table, name, "compact") not in self._arrays:
            values, dtype = self.column(table, name), _array_type(table, name)
            array = None
            if dtype is not object:
                with suppress(TypeError, ValueError):  # most columns are small counts
                    array = np.frombuffer(bytearray(values), np.uint8)
            self._arrays[table, name, "compact"] = np.fromiter(values, dtype, len(values)) if array is None else array
        return self._arrays[table, name, "compact"]  # type: ignore[no-any-return]

    def codes(self, table: str, name: str) -> "tuple[NDArray[Any], list[str]]":
        """A column of text as each row's index into the sorted distinct texts, or -1 for null, and those texts."""
        import numpy as np

        if table in NUMBER_TABLES:
            return self.number_table(table).codes(name), self.number_table(table).texts
        if (table, name, "codes") not in self._arrays:
            values = self.column(table, name)
            texts = sorted(set(values) - {None})
            code_of = {None: NULL} | {text: code for code, text in enumerate(texts)}
            codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
            codes.flags.writeable = False
            self._arrays[table, name, "codes"] = codes, texts
        return self._arrays[table, name, "codes"]  # type: ignore[no-any-return]

    def column(self, table: str, name: str) -> list[Any]:
        """A column as a list, even if it was left out. For a long table, `array` is far quicker."""
        if table in NUMBER_TABLES:
            return self._decoded(table, name, 0, self.number_table(table).starts[-1])
        if table == "episodes":
            return self._episodes_table[name]
        columns = self.columns(table)
        return columns.get(name) or [None] * len(columns["episode"])

    def columns(self, table: str) -> Columns:
        """Any table by column."""
        if table == "settings":
            return self._settings_table
        if table in self.others:
            return self.others[table]
        return {name: self.column(table, name) for name in dict.fromkeys(["episode", *column_names(table)])}

    def number_table(self, table: str) -> NumberTable:
        """One of the `NUMBER_TABLES` as it is kept."""
        if table not in self.long:
            self.long[table] = NumberTable([0] * len(self.episodes), {})
        return self.long[table]

    def _decoded(self, table: str, name: str, start: int, end: int) -> list[Any]:
        """These rows' values in a column of one of the `NUMBER_TABLES`."""
        if start == end:
            return []
        kept, (kind, nullable) = self.number_table(table), column_type(table, name)
        codes: list[int] = kept.codes(name)[start:end].tolist()
        if kind is int:
            return [None if code == NULL else code for code in codes] if nullable else codes
        meanings = [False, True, None] if kind is bool else [*kept.texts, None]  # NULL indexes the last
        return [meanings[code] for code in codes]

    @cached_property
    def _episodes_table(self) -> Columns:
        """`episodes` by column. One pass over the rows takes half as long as a pass for each column."""
        return by_column(list(chain.from_iterable(map(astuple, self.episodes))), column_names("episodes"))

    @cached_property
    def _settings_table(self) -> Columns:
        """A row for each setting of each episode, with the columns of `SettingRow`."""
        texts = {checksum: list(map(setting_as_text, each.values())) for checksum, each in self.settings.items()}
        columns: Columns = {"episode": [], "key": [], "value": []}
        for number, row in enumerate(self.episodes):
            if row.settings is not None and row.settings in texts:
                columns["episode"] += [number] * len(texts[row.settings])
                columns["key"] += self.settings[row.settings]
                columns["value"] += texts[row.settings]
        return columns

    @cached_property
    def first_arm(self) -> dict[int, int]:
        """For each episode's number, the first arm that holds it."""
        first: dict[int, int] = {}
        for arm in reversed(range(len(self.arms))):
            first |= dict.fromkeys(self.arms[arm], arm)
        return first


def by_column(cells: list[Any], names: Sequence[str]) -> Columns:
    """Splits values that stand one row after another into columns."""
    return {name: cells[place :: len(names)] for place, name in enumerate(names)}


def setting_as_text(setting: Setting) -> str:
    """A setting as a config spells it: `true` and not `True`, `500` and not `500.0`."""
    return str(setting).lower() if isinstance(setting, bool) else str(setting).removesuffix(".0")


def _array_type(table: str, name: str) -> type:
    kind, nullable = column_type(table, name)
    return object if kind is str else float if nullable else kind
