"""Finding an episode in the archive by any name or id that a report gives it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from generator.archive.layout import Archive
from generator.archive.reasons.keys import KeyFinder
from generator.archive.records.schema import Record
from generator.errors import BadFile, CrewriftError, Warn
from generator.model.rows import EpisodeRow
from generator.reports.kinds import load_record
from generator.text import listing

_SHORTEST_PART = 6
"""Characters of a name or an id that may stand for the whole."""


class StoredEpisode(NamedTuple):
    record: Record
    number: int

    @property
    def row(self) -> EpisodeRow:
        return self.record.stored.rows[self.number]


def find_episode(archive: Archive, name: str, warn: Warn) -> StoredEpisode | None:
    """The episode with this folder name, key or id, or else the only one whose name or id contains it.

    Of several reports that hold the game, the latest that has its events is taken. Raises CrewriftError if the name
    could mean more than one game.
    """
    name = name.removesuffix("…")  # a summary may cut a long name short
    records = []
    for path in archive.record_paths():
        try:
            if _may_hold(path, name):
                records.append(load_record(path))
        except BadFile as error:
            warn(str(error))
    found = _matches(records, lambda record: KeyFinder(record.stored).matches(name, outside=True))
    if not found and len(name) >= _SHORTEST_PART:
        found = _matches(records, lambda record: _containing(record, name))
    games = {each.row.identity: each for each in found}
    if len(games) > 1:
        choices = [f"{identity} (in {each.record.head.name})" for identity, each in games.items()]
        raise CrewriftError(f"{name} could mean {len(games):,} episodes. Give one of {listing(choices, most=5)}.")
    return max(found, key=lambda each: (each.row.timeline is not None, each.record.head.card.last or 0), default=None)


def _may_hold(path: Path, name: str) -> bool:
    """Searching a record's text is far quicker than loading it. JSON may spell unusual characters in other ways."""
    spelt_as_is = name.isascii() and name.isprintable() and not {'"', "\\"} & set(name)
    return not spelt_as_is or name.encode() in path.read_bytes()


def _matches(records: list[Record], numbers_in: Callable[[Record], list[int]]) -> list[StoredEpisode]:
    return [StoredEpisode(record, number) for record in records for number in numbers_in(record)]


def _containing(record: Record, part: str) -> list[int]:
    rows = enumerate(record.stored.rows)
    return [n for n, row in rows if row.cause != "duplicate" and part in f"{row.key}\n{row.identity}\n{row.id or ''}"]
