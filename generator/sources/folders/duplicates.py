"""Which folders and files hold the same game, so that it counts once.

Ids decide wherever two episodes both have one. Without an id there are only the results and the name to go by, and two
real games can end alike, so each such decision is reported.
"""

import contextlib
import filecmp
import os
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec.structs import replace

from generator.errors import Warn, shown
from generator.model.episode import UNKNOWN_POLICY, Episode
from generator.model.rows import EpisodeRow
from generator.sources.folders.backups import times_saved
from generator.sources.folders.names import original_name, short_id, short_ids_in
from generator.text import count

_Likeness = Literal["copy", "unsure"]
_HEADER_BYTES = 1024
"""A recording no longer than this holds only the settings, which different games share."""


def game_ids(episodes: Sequence[Episode]) -> list[str]:
    """An id for each episode, equal for those that are one game."""
    return _match(episodes)[0]


def platform_ids(episodes: Sequence[Episode] | Sequence[EpisodeRow]) -> list[str]:
    """Each episode's identity, with a request's id replaced by its game's where another episode gives both."""
    by_request = {e.id: e.identity for e in episodes if e.id and e.id != e.identity}
    return [by_request.get(episode.identity, episode.identity) for episode in episodes]


def mark_duplicates(episodes: Sequence[Episode], warn: Warn) -> list[Episode]:
    """Of the folders and files that hold one game, count the first that says most about it."""
    ids, unsure = _match(episodes)
    kept = list(episodes)
    holders: defaultdict[str, list[int]] = defaultdict(list)
    if len(set(ids)) < len(ids):
        for index, (episode, game) in enumerate(zip(episodes, ids, strict=True)):
            if episode.id or episode.roles:  # a name alone does not make two empty folders one game
                holders[game].append(index)
    guessed = []
    for indexes in holders.values():
        best = max(indexes, key=lambda index: _detail(episodes[index]))
        for index in indexes:
            copy = episodes[index]
            if index == best:
                continue
            kept[best] = _described_by(kept[best], copy)
            cause = "unreadable" if copy.cause == "unreadable" else "duplicate"
            kept[index] = replace(copy, cause=cause, at_fault=(), finished=True)
            if not (copy.id and episodes[best].id):
                guessed.append((copy, episodes[best]))
    if guessed:
        warn(
            f"{_alike(guessed)}, and so counted once, as a copy. A different game that ended alike counts if it has "
            "its own episode.json, replay or events"
        )
    if unsure:
        warn(
            f"{_alike(unsure)}. Nothing else tells a copy from a game that ended alike, so all are counted. "
            "Delete any duplicates, or they count twice"
        )
    return kept


def _match(episodes: Sequence[Episode]) -> tuple[list[str], list[tuple[Episode, Episode]]]:
    """Each episode's game id, and the pairs that were left apart although one may be a copy of the other."""
    ids = platform_ids(episodes)
    alike: list[list[Episode]] = []  # for each result, the games with it that nothing shows to be copies
    doubts: list[list[tuple[int, str, Episode]]] = []  # and those of them that may be, each with its original
    for indexes in _equal_results(episodes):
        originals = _Originals()
        alike.append([])
        doubts.append([])
        for index in indexes:
            episode = episodes[index]
            if not episode.id and (found := originals.match(episode)):
                likeness, game, original = found
                if likeness == "copy":
                    ids[index] = game
                    continue
                doubts[-1].append((index, game, original))
            originals.add(episode, ids[index])
            alike[-1].append(episode)

    saved = times_saved(alike) if any(doubts) else 1
    unsure = []
    for games, doubtful in zip(alike, doubts, strict=True):
        # In a batch that was saved twice, a result that is there four times belongs to two games.
        copies = len(games) - max(1, len(games) // saved)
        for index, _, _ in doubtful[:copies]:
            ids[index] = doubtful[0][1]
        unsure += [(episodes[index], original) for index, _, original in doubtful[copies:] if saved == 1]
    return ids, unsure


def _equal_results(episodes: Sequence[Episode]) -> list[list[int]]:
    """For each result of an episode without an id, the indexes of all that have it. Those with an id come first."""
    if all(episode.id for episode in episodes):
        return []
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, episode in sorted(enumerate(episodes), key=lambda pair: (not pair[1].id, pair[1].source.loose)):
        if episode.roles:
            # Scores are left out, since results that were rebuilt from events may be scored in another scheme.
            groups[episode.roles, episode.wins, replace(episode.results, scores=())].append(index)
    return [indexes for indexes in groups.values() if not episodes[indexes[-1]].id]


class _Originals:
    """Distinct games with equal results, under everything by which a copy of one may be known."""

    def __init__(self) -> None:
        self._games: dict[Hashable, tuple[str, Episode]] = {}

    def add(self, episode: Episode, game: str) -> None:
        source = episode.source
        keys: list[Hashable] = [("identity", episode.identity), ("seating", episode.policies)]
        if episode.id:
            keys += ["with an id", ("name", original_name(source.name))]
            keys += [("short id", short_id(id)) for id in (episode.id, episode.identity)]
        if source.results:
            keys.append(("file", _original_file(source.results)))
        for key in keys:
            self._games.setdefault(key, (game, episode))

    def match(self, episode: Episode) -> tuple[_Likeness, str, Episode] | None:
        """The game of which this episode, which has no id, is or may be a copy."""
        source, name = episode.source, original_name(episode.source.name)
        keys: list[Hashable] = [("identity", episode.identity), ("name", name)]
        keys += [("short id", start) for start in short_ids_in(name)]
        if source.results:
            keys.append(("file", _original_file(source.results)))
        if source.loose:  # a bare file is how the results of a game that has an id are saved a second time
            keys.append("with an id")
        for key in keys:
            if key in self._games:
                return "copy", *self._games[key]
        for key in (("seating", episode.policies), "with an id"):
            if key in self._games:
                game, original = self._games[key]
                same = _same_recording(episode, original)
                return None if same is False else ("copy" if same else "unsure", game, original)
        return None


def _original_file(path: str) -> str:
    """`dir/results` for both `dir/results.json` and `dir/results (1).json`."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.join(folder, original_name(name))


def _same_recording(a: Episode, b: Episode) -> bool | None:
    """Whether the two have the same replay, or else the same events. None if they have neither in common."""
    for first, second in ((a.source.replay, b.source.replay), (a.source.events, b.source.events)):
        with contextlib.suppress(OSError):
            if first and second and min(os.path.getsize(first), os.path.getsize(second)) > _HEADER_BYTES:
                return filecmp.cmp(first, second, shallow=False)
    return None


def _detail(episode: Episode) -> tuple[bool, ...]:
    """Orders the copies of a game by how much they say about it."""
    source = episode.source
    return (
        episode.results_from in ("results", "events"),
        episode.ran,
        episode.cause != "unreadable",
        episode.finished,
        source.request is not None,
        bool(episode.packed_timeline or source.events or source.replay),
        bool(episode.id),
        original_name(source.name) == source.name,
    )


def _described_by(episode: Episode, copy: Episode) -> Episode:
    """Bare results take their seats' policies, their date and their links from an episode.json saved elsewhere."""
    if episode.source.request or not copy.source.request or copy.cause == "unreadable":
        return episode
    seats_known = len(copy.policies) == len(episode.policies) and UNKNOWN_POLICY not in copy.policies
    return replace(
        episode,
        identity=copy.identity,
        id=copy.id,
        created=copy.created,
        policies=copy.policies if seats_known else episode.policies,
        tasks_per_player=episode.tasks_per_player or copy.tasks_per_player,
        packed_settings=copy.packed_settings or episode.packed_settings,
        settings_from_events=episode.settings_from_events and not copy.packed_settings,
        coworld_id=copy.coworld_id,
        game_version=copy.game_version,
        replay_url=copy.replay_url,
        request_id=copy.request_id,
    )


def _alike(pairs: list[tuple[Episode, Episode]]) -> str:
    first, second = (shown((e.source.results if e.source.loose else None) or e.source.folder) for e in pairs[0])
    return f"{count(len(pairs), 'episode')} with no id had the same results as another, such as {first} and {second}"
