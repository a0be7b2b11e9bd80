"""The one rule for "the same game": within a download, between arms, in an update, and across reports.

Ids decide wherever two episodes both have one. An episode without an id is a copy of a game whose id is in its name.
Otherwise it is a copy of a game with equal results, if something else ties the two together as well, because two
real games can end alike: its name, its file, its recording, or that most of the episodes beside it are there twice.

The rule takes episodes that were just read and rows of records alike. Only the first have files to compare.
"""

import contextlib
import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from generator.model.episode import Episode
from generator.model.rows import EpisodeRow
from generator.model.tables import Tables
from generator.sources.folders.backups import times_saved
from generator.sources.folders.names import original_name, short_id, short_ids_in

EpisodeOrRow = Episode | EpisodeRow

_BY_DETAIL = (None, "rewards", "events", "results")
_HEADER_BYTES = 1024
"""A recording no longer than this holds only the settings, which different games share."""


def game_ids(games: Sequence[EpisodeOrRow]) -> list[str]:
    """An id for each episode, equal for those that are one game."""
    return match_games(games)[0]


def match_games(games: Sequence[EpisodeOrRow]) -> tuple[list[str], list[tuple[Episode, Episode]]]:
    """Each episode's game id, and the pairs that were left apart although one may be a copy of the other."""
    # Some files give only the request's id. Another episode may show which game that request played.
    by_request = {game.id: game.identity for game in games if game.id and game.id != game.identity}
    ids = [by_request.get(game.identity, game.identity) for game in games]
    if all(game.id for game in games):
        return ids, []

    named = {name: id for game, id in zip(games, ids, strict=True) for name in _names_holding_its_id(game)}
    ids = [id if game.id else named.get(original_name(game.dir), id) for game, id in zip(games, ids, strict=True)]
    groups = [_mark_plain_copies(games, indexes, ids) for indexes in _equal_results(games)]

    has_doubts = any(doubts for _, doubts in groups)
    saved = times_saved([distinct for distinct, _ in groups if distinct]) if has_doubts else 1
    unsure = []
    for distinct, doubts in groups:
        if saved == 1:
            unsure += [(doubt.episode, doubt.original) for doubt in doubts]
        else:  # in a batch that was saved twice, a result that is there four times belongs to two games
            copies = len(distinct) - max(1, len(distinct) // saved)
            for doubt in doubts[:copies]:
                ids[doubt.place] = doubts[0].original_id
    return ids, unsure


class _Doubt(NamedTuple):
    """An episode without an id that may be a copy, or a game that ended alike."""

    place: int
    episode: Episode
    original_id: str
    original: Episode


def _mark_plain_copies(
    games: Sequence[EpisodeOrRow], indexes: list[int], ids: list[str]
) -> tuple[list[Episode], list[_Doubt]]:
    """Among games with equal results, set in `ids` the id of each that its name, file or recording shows to be a copy.

    Returns the others that were just read, and those of them that may be copies all the same.
    """
    originals, distinct, doubts = _Originals(), [], []
    for index in indexes:
        game = games[index]
        if not game.id and (copied := originals.copied_by(game)):
            ids[index] = copied
            continue
        if isinstance(game, Episode):
            if not game.id and (resembled := originals.resembled_by(game)):
                original_id, original = resembled
                same = _same_recording(game, original)
                if same:
                    ids[index] = original_id
                    continue
                if same is None:
                    doubts.append(_Doubt(index, game, original_id, original))
            distinct.append(game)
        originals.add(game, ids[index])
    return distinct, doubts


def pair_episodes(
    earlier: Tables, numbers: Iterable[int], later: Tables, later_numbers: Iterable[int], *, guess: bool = False
) -> dict[int, int]:
    """For each of these episodes of `earlier` that is among those of `later`, its number there.

    The two are expected to be one download at different times, and that is what ties together the episodes that the
    rule leaves over: they are paired if they alone have the same results. With `guess`, a folder's name is enough for
    an episode that has neither an id nor results.
    """
    before = {number: earlier.episodes[number] for number in numbers}
    after = {number: later.episodes[number] for number in later_numbers}
    pairs = _by_game_id(before, after, guess)

    def pair_by(key_of: Callable[[EpisodeRow], Hashable], fits: Callable[[int, int], bool]) -> None:
        """Pair the leftovers whose keys are equal, where a key has only one on each side."""
        free = _unique(after, set(pairs.values()), key_of)
        for key, number in _unique(before, set(pairs), key_of).items():
            if key in free and fits(number, free[key]):
                pairs[number] = free[key]

    def may_be_one_game(old: int, new: int) -> bool:
        with_ids = bool(before[old].id) + bool(after[new].id)
        if before[old].outcome is None or with_ids == 2:
            return False
        # An episode.json renames the seats. Without one on either side, other names mean another game.
        return with_ids == 1 or earlier.seatings[old] == later.seatings[new]

    if len(pairs) < len(before):
        pair_by(lambda row: row.id, lambda old, _: bool(before[old].id))  # a request whose game was played again
        pair_by(lambda row: (row.dir, row.outcome), may_be_one_game)
        pair_by(lambda row: row.outcome, may_be_one_game)
        if guess:
            pair_by(lambda row: row.dir, lambda old, new: _is_blank(before[old]) or _is_blank(after[new]))
    return pairs


def copy_that_counts(rows: Sequence[EpisodeRow]) -> list[int]:
    """For each row, the index of the copy of its episode that counts.

    That is the one with the latest correction, then the one that says most, and then the first.
    """
    ids = game_ids(rows)
    best: dict[str, int] = {}
    for index, id in enumerate(ids):
        if id not in best or row_detail(rows[index]) > row_detail(rows[best[id]]):
            best[id] = index
    return [best[id] for id in ids]


def result_detail(row: EpisodeRow) -> int:
    """How much the source of its result says: the higher, the more. Results that lack roles settle nothing."""
    return 0 if row.cause == "roles_missing" else _BY_DETAIL.index(row.results_from)


def row_detail(row: EpisodeRow) -> tuple[int, ...]:
    """Orders the copies of a game: the greatest is the one that counts."""
    return (
        row.cause != "duplicate",
        row.revision or 0,
        row.timeline == "complete",
        result_detail(row),
        bool(row.id),
        row.ended_by is not None,  # format 1 has no endings, and its timelines have no counts
        row.detail == "full",
        row.snapshots == "yes",
        bool(row.finished),
    )


def _is_blank(row: EpisodeRow) -> bool:
    """Whether it has neither an id nor results, so that its identity is made from its folder's name alone."""
    return not (row.id or row.results_from)


def _names_holding_its_id(game: EpisodeOrRow) -> list[str]:
    """Its ids, and its folder's name if that holds the start of one. Any download may have an `episode-0001`."""
    if not game.id:
        return []
    ids, name = [game.id, game.identity], original_name(game.dir)
    return [*ids, name] if any(short_id(id) in short_ids_in(name) for id in ids) else ids


def _equal_results(games: Sequence[EpisodeOrRow]) -> list[list[int]]:
    """For each result of an episode without an id, the indexes of all that have it. Those with an id come first."""

    def rank(index: int) -> tuple[bool, bool]:
        game = games[index]
        return not game.id, isinstance(game, Episode) and game.source.loose

    groups: defaultdict[int, list[int]] = defaultdict(list)
    for index in sorted(range(len(games)), key=rank):
        if (outcome := games[index].outcome) is not None:
            groups[outcome].append(index)
    return [indexes for indexes in groups.values() if not games[indexes[-1]].id]


class _Originals:
    """Distinct games with equal results, under everything by which a copy of one may be known."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}
        self._with_files: dict[Hashable, tuple[str, Episode]] = {}

    def add(self, game: EpisodeOrRow, id: str) -> None:
        clues: list[Hashable] = [("identity", game.identity)]
        if game.id:
            clues += ["with an id", ("name", original_name(game.dir))]
            clues += [("short id", short_id(each)) for each in (game.id, game.identity)]
        if isinstance(game, Episode):
            if game.source.results:
                clues.append(("file", _original_file(game.source.results)))
            for key in (game.policies, "with an id") if game.id else (game.policies,):
                self._with_files.setdefault(key, (id, game))
        for clue in clues:
            self._ids.setdefault(clue, id)

    def copied_by(self, game: EpisodeOrRow) -> str | None:
        """The id of the game of which its name or its file shows this episode, which has no id, to be a copy."""
        name = original_name(game.dir)
        clues: list[Hashable] = [("identity", game.identity), ("name", name)]
        clues += [("short id", start) for start in short_ids_in(name)]
        if isinstance(game, Episode):
            if game.source.results:
                clues.append(("file", _original_file(game.source.results)))
            if game.source.loose:  # a bare file is how the results of a game that has an id are saved a second time
                clues.append("with an id")
        return next((self._ids[clue] for clue in clues if clue in self._ids), None)

    def resembled_by(self, episode: Episode) -> tuple[str, Episode] | None:
        """The game that this episode may be a copy of, with its id: one with the same seats, or any with an id."""
        return self._with_files.get(episode.policies) or self._with_files.get("with an id")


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


def _by_game_id(before: dict[int, EpisodeRow], after: dict[int, EpisodeRow], guess: bool) -> dict[int, int]:
    """A copy is paired with the same copy if that is still there, and otherwise with the one that counts."""
    if not before:
        return {}
    ids = game_ids([*before.values(), *after.values()])
    exact = {(row.identity, row.dir, row.cause): number for number, row in after.items()}
    counted: dict[str, int] = {}
    for (number, row), id in zip(after.items(), ids[len(before) :], strict=True):
        if row.cause != "duplicate" and (row.results_from or id not in counted):
            counted[id] = number
    pairs = {}
    for (number, row), id in zip(before.items(), ids, strict=False):
        found = exact.get((row.identity, row.dir, row.cause), counted.get(id))
        if found is not None and (guess or not _is_blank(row)):
            pairs[number] = found
    return pairs


def _unique(
    rows: dict[int, EpisodeRow], taken: set[int], key_of: Callable[[EpisodeRow], Hashable]
) -> dict[Hashable, int]:
    """By key, the numbers of the rows that are neither copies nor `taken`, and that share their key with no other."""
    groups = defaultdict(list)
    for number, row in rows.items():
        if number not in taken and row.cause != "duplicate":
            groups[key_of(row)].append(number)
    return {key: numbers[0] for key, numbers in groups.items() if len(numbers) == 1}
