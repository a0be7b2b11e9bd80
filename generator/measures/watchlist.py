"""Which episodes are flagged, in what order, and which of them get the shortlist and pages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from generator.measures.figures import Flagged
from generator.measures.flags import COMMON, FLAGS, OPERATIONAL, Flag
from generator.measures.outliers import Outliers
from generator.measures.seats import Seats
from generator.measures.story import Seat, failure
from generator.model.episode import Episode
from generator.model.links import offline_link
from generator.stats.estimates import Mask

SHORTLIST, A_FLAG, FAILURE_PAGES = 14, 5, 5


def entry(episode: Episode, row: int, flags: list[str], draft: str, slot: int | None) -> Flagged:
    link = offline_link(episode.coworld_id, episode.replay_url, episode.identity, episode.id)
    return Flagged(episode.source.name, episode.id, flags, draft, link, row, slot)


class Marks:
    """The flags on the chosen seats."""

    def __init__(self, seats: Seats, episodes: Sequence[Episode], among: Mask) -> None:
        self._seats, self._episodes = seats, episodes
        self._odd = Outliers(seats, among)
        known = {"reward": seats["reward"], "events": seats["ticks_alive"]}
        self.counts: dict[str, int | None] = {}
        found: list[tuple[Flag, list[int], list[int]]] = []
        for flag in FLAGS:
            marked = (flag.formula(seats, self._odd) & among).nonzero()[0]
            games, firsts = np.unique(seats.episode[marked], return_index=True)
            found.append((flag, games.tolist(), marked[firsts].tolist()))
            inputs = [seats[column] for column in flag.reads] + ([known[flag.needs]] if flag.needs else [])
            self.counts[flag.key] = None if np.isnan(sum(inputs)).all() else len(games)
        self.by_game: dict[int, list[tuple[Flag, int]]] = {}
        """For each flagged game of the seat table, its flags, rarest first, each with the first seat that has it."""
        for flag, games_, marked_ in sorted(found, key=lambda item: (item[0].common, len(item[1]))):
            for game, seat in zip(games_, marked_, strict=True):
                if not flag.common or game in self.by_game:
                    self.by_game.setdefault(game, []).append((flag, seat))

    def keys(self, game: int) -> list[str]:
        return [flag.key for flag, _ in self.by_game.get(game, ())]

    def why(self, game: int) -> list[tuple[str, str]]:
        marks = ((flag, Seat(self._seats, self._episodes, index)) for flag, index in self.by_game.get(game, ()))
        return [(flag.key, f"{seat.who} {flag.facts(seat, self._odd)}.") for flag, seat in marks]

    def flagged(self, game: int) -> Flagged:
        marks = self.by_game[game]
        seat = Seat(self._seats, self._episodes, marks[0][1])
        told = [flag for flag, index in marks if index == seat.index and not flag.common]
        if len(told) > 1:
            told = [flag for flag in told if all(other.says != flag.key for other in told)][:2]
        facts = ", and it ".join([flag.facts(seat, self._odd) for flag in told])
        draft = f"{seat.who} {facts}. {seat.aftermath(told_tasks=seat.team_tasks in facts)}".rstrip()
        return entry(seat.episode, game, self.keys(game), draft, seat.slot)


def failed(episode: Episode, row: int, subjects: Iterable[str]) -> Flagged:
    own = [slot for slot, policy in enumerate(episode.policies) if policy in subjects]
    slot = next((slot for slot in episode.at_fault if slot in own), [*own, *episode.at_fault][0])
    return entry(episode, row, [OPERATIONAL], failure(episode), slot)


@dataclass(frozen=True)
class Watchlist:
    flagged: list[Flagged]
    counts: dict[str, int | None]


def watchlist(episodes: Sequence[Episode], marks: Marks, subjects: list[str], pages: int) -> Watchlist:
    timeouts = [
        failed(episode, row, subjects)
        for row, episode in enumerate(episodes)
        if episode.cause in ("connect_timeout", "disconnect_timeout")
    ]
    counts = {**marks.counts, OPERATIONAL: len(timeouts)}

    def rank(item: Flagged) -> tuple[int, str, int, int]:
        episode = episodes[item.row]
        # Among timeouts, the subject's own come first, then the games that it sat in.
        concerns = len(item.flags)
        if episode.cause and item.slot is not None:
            concerns = (episode.policies[item.slot] in subjects) * (1 + (item.slot in episode.at_fault))
        return counts[item.flags[0]] or 0, item.flags[0], -concerns, item.row

    ranked = sorted([*(marks.flagged(game) for game in marks.by_game), *timeouts], key=rank)
    shortlist = _shortlist(ranked, min(SHORTLIST, pages))
    for index in _paged(ranked, shortlist, pages):
        item = ranked[index]
        why = marks.why(item.row) if episodes[item.row].cause is None else [(OPERATIONAL, item.draft)]
        place = shortlist.index(index) + 1 if index in shortlist else 0
        ranked[index] = replace(item, why=why, page=True, place=place)
    return Watchlist(ranked, counts)


def _shortlist(ranked: list[Flagged], size: int) -> list[int]:
    """Each flag in turn, rarest first, gives its best episode that keeps every flag within its share."""
    queues: dict[str, list[int]] = {}
    for index, item in enumerate(ranked):
        for flag in item.flags:
            if flag not in COMMON:
                queues.setdefault(flag, []).append(index)
    chosen: list[int] = []
    used: Counter[str] = Counter()
    for turn in range(1, A_FLAG + 1):
        for flag in sorted(queues, key=lambda flag: len(queues[flag])):
            if used[flag] >= turn or len(chosen) == size:
                continue
            for index in queues[flag]:
                flags = [flag for flag in ranked[index].flags if flag not in COMMON]
                if index not in chosen and all(used[flag] < A_FLAG for flag in flags):
                    chosen.append(index)
                    used.update(flags)
                    break
    return sorted(chosen)


def _paged(ranked: list[Flagged], shortlist: list[int], pages: int) -> list[int]:
    chosen = dict.fromkeys(shortlist)
    failures = sum(OPERATIONAL in ranked[index].flags for index in shortlist)
    for index, item in enumerate(ranked):
        if len(chosen) >= pages:
            break
        if index not in chosen and OPERATIONAL in item.flags:
            failures += 1
            if failures > FAILURE_PAGES:
                continue
        chosen[index] = None
    return list(chosen)
