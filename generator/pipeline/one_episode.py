"""The game that the `episode` command tells: from its files where they are at hand, and otherwise from the archive."""

from pathlib import Path
from typing import NamedTuple

from generator.archive.layout import Archive
from generator.errors import CrewriftError, Warn, shown
from generator.measures.subject import Wanted, own_slots
from generator.model.episode import Source
from generator.model.tables import Tables
from generator.model.tabulating import tabulate
from generator.reports.episode.game import Game
from generator.reports.episode.lookup import StoredEpisode, find_episode
from generator.sources.folders.discovery import find_episodes, one_source
from generator.sources.loading import load_one
from generator.sources.replays.expander import Expander


class OpenedEpisode(NamedTuple):
    game: Game
    source: Source | None
    """Its files, if they were found."""
    report: str | None
    """The report in which it was found, if it was asked for by name."""


def open_episode(
    archive: Archive, given: Path, policy: str | None, expander: Expander | None, warn: Warn
) -> OpenedEpisode:
    """`given` is a path, or it ends in a name or an id. Raises CrewriftError if that leads to no one episode."""
    try:
        source = one_source(given, warn)
    except CrewriftError:
        if given.exists():
            raise
        return _open_stored(archive, given, policy, expander, warn)
    tables = tabulate([load_one(source, expander, warn)])
    return OpenedEpisode(_game(tables, 0, Wanted(policy, None, archive.config.settings.policy)), source, None)


def _open_stored(
    archive: Archive, given: Path, policy: str | None, expander: Expander | None, warn: Warn
) -> OpenedEpisode:
    stored = find_episode(archive, given.name, warn)
    if stored is None:
        if archive.record_path(given.name).is_file():
            raise CrewriftError(f"{given.name} is a report. `crewrift-gen show {given.name}` lists episodes of it.")
        where = f"no report in {shown(archive.root)} has" if archive.exists else "there is no archive here to look for"
        raise CrewriftError(f"{shown(given)} does not exist, and {where} an episode of that name or id.")
    head, tables, number = stored.record.head, stored.record.stored.tables, stored.number
    seated = {seat.policy for seat in tables.seats(number)}
    subjects = [version for version in head.card.versions if version in seated]
    wanted = Wanted(policy, None, subjects[-1] if subjects else archive.config.settings.policy)
    source = _files_of(stored, [given.parent, archive.root, archive.root.parent])
    if source and stored.row.timeline is None:  # its files may have events that the report was made without
        tables, number = tabulate([load_one(source, expander, warn)]), 0
    elif stored.record.stored.problem:
        warn(str(stored.record.stored.problem))
    return OpenedEpisode(_game(tables, number, wanted), source, head.name)


def _files_of(stored: StoredEpisode, places: list[Path]) -> Source | None:
    """A record keeps the names of its folders and not their paths, so they are looked for in these places."""
    folders = [place / name for place in places for name in stored.record.head.card.folders]
    if places[0].name:
        folders.insert(0, places[0])
    for folder in dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()):
        for source in find_episodes([folder], lambda _: None).sources:
            if source.name == stored.row.dir and load_one(source, None, lambda _: None).identity == stored.row.identity:
                return source
    return None


def _game(tables: Tables, number: int, wanted: Wanted) -> Game:
    return Game(tables, number, own_slots([seat.policy for seat in tables.seats(number)], wanted))
