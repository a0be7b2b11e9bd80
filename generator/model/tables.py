"""A report's episodes as tables with named columns. Records store them, and every figure is computed from them."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import FieldInfo, fields

from generator.model.counts import Moment, SeatCounts
from generator.model.episode import Setting
from generator.model.rows import EpisodeRow, KillRow, MeetingRow, OwnMetricRow, RewardRow, SeatRow, TaskRow, VoteRow

R = TypeVar("R", bound=Struct)

Columns = dict[str, list[Any]]
"""A table's values by column. A column in which every value is unknown may be left out."""

ROW_TYPES: dict[str, tuple[type[Struct], ...]] = {
    "episodes": (EpisodeRow,),
    "seats": (SeatRow, SeatCounts),
    "kills": (KillRow,),
    "meetings": (MeetingRow,),
    "votes": (VoteRow,),
    "tasks": (TaskRow,),
    "rewards": (RewardRow,),
    "moments": (Moment,),
    "own_metrics": (OwnMetricRow,),
}
"""Each table, and the types whose fields are its columns."""


@cache
def columns_of(row_type: type[Struct]) -> dict[str, FieldInfo]:
    """A row type's fields, by the names of their columns."""
    return {each.encode_name: each for each in fields(row_type)}


@dataclass(frozen=True)
class Tables:
    episodes: list[EpisodeRow]
    """Every episode that was found, excluded ones too. An episode's place in this list is its *number*."""
    arms: list[list[int]]
    """The numbers of each arm's episodes. A batch is one arm, and an episode may be in several."""
    others: dict[str, Columns]
    """The other tables, by name. Each has the column `episode`, which holds episodes' numbers and is sorted by them."""
    settings: dict[int, Mapping[str, Setting]] = field(default_factory=dict)
    """Each distinct set of game settings once, by the checksum that `EpisodeRow.settings` holds."""
    _seats: dict[int, list[SeatRow]] = field(default_factory=dict, compare=False, repr=False)

    def rows(self, table: str, row_type: type[R], number: int) -> list[R]:
        """One episode's rows of a table."""
        columns = self.others[table]
        start, end = bisect_left(columns["episode"], number), bisect_right(columns["episode"], number)
        unknown = [None] * (end - start)
        values = [columns[name][start:end] if name in columns else unknown for name in columns_of(row_type)]
        return list(map(row_type, *values))

    def seats(self, number: int) -> list[SeatRow]:
        """One episode's seats. They are kept, since its flags, its draft and its line in a list all ask for them."""
        if number not in self._seats:
            self._seats[number] = self.rows("seats", SeatRow, number)
        return self._seats[number]

    def with_episodes(self, episodes: list[EpisodeRow]) -> "Tables":
        """The same tables with other rows for the same episodes."""
        return replace(self, episodes=episodes)

    def settings_of(self, number: int) -> Mapping[str, Setting]:
        """An episode's game settings. Empty when no file gave any, and in formats 1 and 2, which did not keep them."""
        checksum = self.episodes[number].settings
        return {} if checksum is None else self.settings.get(checksum, {})

    def column(self, table: str, name: str) -> list[Any]:
        """One column of one of the `others`, even if it was left out."""
        columns = self.others[table]
        return columns.get(name) or [None] * len(columns["episode"])

    def columns(self, table: str) -> Columns:
        """Any table by column, `episodes` and `settings` too."""
        if table == "settings":
            return self._settings_table()
        if table != "episodes":
            return self.others[table]
        return {name: list(map(attrgetter(each.name), self.episodes)) for name, each in columns_of(EpisodeRow).items()}

    def _settings_table(self) -> Columns:
        """A row for each setting of each episode, with the columns of `SettingRow`."""
        texts = {checksum: list(map(_as_text, each.values())) for checksum, each in self.settings.items()}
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
        return {number: arm for arm, numbers in reversed(list(enumerate(self.arms))) for number in numbers}


def _as_text(setting: Setting) -> str:
    """A setting as a config spells it: `true` and not `True`, `500` and not `500.0`."""
    return str(setting).lower() if isinstance(setting, bool) else str(setting).removesuffix(".0")
