"""Who sat where: the seats of a report's clean episodes, as NumPy arrays with an item for each seat."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any

import numpy as np

from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.model.timeline import Role
from generator.stats.estimates import Floats, Indexes, Mask


class Seating:
    """The seats are in order of episode and slot. Elsewhere a seat is an index into these arrays."""

    def __init__(self, tables: Tables, only: Collection[int] | None = None) -> None:
        """With `only`, it has the seats of the episodes with those numbers, in place of every clean one's."""
        self.tables = tables
        if only is None:
            included = np.array([row.cause is None for row in tables.episodes], bool)
        else:
            included = np.isin(np.arange(len(tables.episodes)), list(only))
        episode = tables.array("seats", "episode")
        self._kept: Indexes = included[episode].nonzero()[0]
        self.clean: Indexes = included.nonzero()[0]
        """The numbers of its episodes."""
        self.episode: Indexes = np.asarray(episode[self._kept], np.intp)
        """Each seat's episode, by its number in the tables."""
        self.first_seat: Indexes = self.episode.searchsorted(np.arange(len(included) + 1))
        """By an episode's number, its first seat. Its seats end where the next episode's begin."""
        self.slot: Indexes = self.stored("slot", np.intp)
        every_code, every_label = tables.codes("seats", "policy")
        codes = self.of_rows(every_code)
        is_seated = np.bincount(codes, minlength=len(every_label)) > 0
        self.labels: list[str] = list(compress(every_label, is_seated))
        self._codes = {label: code for code, label in enumerate(self.labels)}
        self.policy: Indexes = (is_seated.cumsum() - 1)[codes]
        """Each seat's policy, as an index into `labels`."""
        self.imposter: Mask = self.has_text("role", "imposter")
        self.crew: Mask = ~self.imposter
        self._episode_fields: dict[tuple[str, type | str], Any] = {}

    def __len__(self) -> int:
        return len(self.episode)

    def stored(self, name: str, dtype: type) -> Any:
        """A column of the table `seats`, as the record has it."""
        if name not in self.tables.others["seats"]:
            return self.unknown if dtype is float else np.full(len(self), None, dtype)
        return self.of_rows(self.tables.compact_array("seats", name)).astype(dtype, copy=False)

    def has_text(self, name: str, text: str) -> Mask:
        """Whether each seat has this text in a column of the table `seats`."""
        codes, texts = self.tables.codes("seats", name)
        return np.asarray(self.of_rows(codes == texts.index(text)) if text in texts else np.zeros(len(self), bool))

    def of_rows(self, column: np.ndarray) -> Any:
        """These seats' items of a whole column of the table `seats`."""
        return column.take(self._kept, axis=0)

    def of_episode(self, field: str, dtype: type = float) -> Any:
        """For each seat, a field of its episode's row."""
        if (field, dtype) not in self._episode_fields:
            values = list(map(attrgetter(field), self._episode_rows))
            self._episode_fields[field, dtype] = self._for_each_seat(np.array(values, dtype))
        return self._episode_fields[field, dtype]

    def in_episodes_with(self, field: str, text: str) -> Mask:
        """For each seat, whether this field of its episode's row has this text."""
        if (field, text) not in self._episode_fields:
            values = [value == text for value in map(attrgetter(field), self._episode_rows)]
            self._episode_fields[field, text] = self._for_each_seat(np.array(values, bool))
        return np.asarray(self._episode_fields[field, text])

    @cached_property
    def _episode_rows(self) -> list[EpisodeRow]:
        return [self.tables.episodes[number] for number in self.clean.tolist()]

    def setting(self, name: str) -> Mask:
        """For each seat, whether a setting of its game is on."""
        values = [bool(self.tables.settings_of(number).get(name)) for number in self.clean.tolist()]
        return np.asarray(self._for_each_seat(np.array(values, bool)))

    def _for_each_seat(self, by_episode: np.ndarray) -> np.ndarray:
        return np.repeat(by_episode, np.diff(self.first_seat)[self.clean])

    def at(self, episode: Indexes, slot: Floats | Indexes) -> Indexes:
        """The seat in each of these slots of these episodes, or -1 where there is none."""
        seat = self.first_seat[episode] + slot
        return np.where((slot >= 0) & (seat < self.first_seat[episode + 1]), seat, -1).astype(np.intp, copy=False)

    def named_in(self, table: str, slot_column: str = "slot") -> Indexes:
        """Joins another table to the seats: for each of its rows, the seat that this column names, or -1 for none."""
        return self.at(self.tables.array(table, "episode"), self.tables.array(table, slot_column))

    def of(self, labels: Iterable[str]) -> Mask:
        """The seats of these policies."""
        codes = [self._codes[label] for label in labels if label in self._codes]
        return _is_among(self.policy, codes, len(self.labels))

    def in_episodes(self, numbers: Sequence[int] | Indexes) -> Mask:
        """The seats of the episodes with these numbers."""
        return _is_among(self.episode, numbers, len(self.tables.episodes))

    def playing(self, role: Role) -> Mask:
        return self.crew if role == "crew" else self.imposter

    def per_episode(self, column: Floats | Mask) -> Floats:
        """The column's sum in each episode, by the episode's number."""
        return np.bincount(self.episode, column, len(self.tables.episodes)).astype(float, copy=False)

    def episode_total(self, column: Floats | Mask) -> Floats:
        """For each seat, the column's sum over its episode."""
        return self.per_episode(column)[self.episode]

    def groups(self, keys: Indexes, among: Mask) -> dict[int, Indexes]:
        """The chosen seats, split by a key of 0 or more."""
        chosen = among.nonzero()[0]
        keys = keys.astype(np.min_scalar_type(keys.max(initial=0)))  # NumPy sorts the smaller types in linear time
        chosen = chosen[np.argsort(keys[chosen], kind="stable")]
        values, firsts = np.unique(keys[chosen], return_index=True)
        return dict(zip(values.tolist(), np.split(chosen, firsts[1:]), strict=False))

    @cached_property
    def by_policy(self) -> dict[str, Indexes]:
        return {self.labels[code]: group for code, group in self.groups(self.policy, np.ones(len(self), bool)).items()}

    def games(self, chosen: Indexes) -> Indexes:
        """The numbers of the episodes that these seats were in. The seats must be in order."""
        episodes = self.episode[chosen]
        return np.append(episodes[:1], episodes[1:][episodes[1:] != episodes[:-1]])

    @cached_property
    def unknown(self) -> Floats:
        """A read-only column in which no value is known. It takes no memory."""
        return np.broadcast_to(np.nan, len(self))

    @cached_property
    def has_events(self) -> Mask:
        """Whether the seat's episode has a complete timeline."""
        return self.in_episodes_with("timeline", "complete")


def _is_among(codes: Indexes, chosen: Sequence[int] | Indexes, size: int) -> Mask:
    """`np.isin` for codes from 0 to `size` - 1, which need only a lookup."""
    is_chosen = np.zeros(size, bool)
    is_chosen[np.asarray(chosen, np.intp)] = True
    return is_chosen.take(codes)
