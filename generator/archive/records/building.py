"""Episodes and their figures to a record."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from zlib import crc32

from msgspec.structs import replace

from generator.archive.records.schema import FORMAT, Card, Head, Record, Row, Stored, Told
from generator.measures.figures import AbFigures, BatchFigures
from generator.measures.tally import tally
from generator.model.episode import Episode
from generator.model.links import is_public
from generator.model.timeline import GameMap
from generator.text import day, slug


def new_record(
    figures: BatchFigures | AbFigures, episodes: Sequence[Episode], folders: list[str], in_first_arm: int
) -> Record:
    """A record under its default name, so far without keys, timelines or minted links."""
    stored = seat_table(episodes, in_first_arm)
    card = _card(figures, stored, folders)
    head = Head(FORMAT, "ab" if isinstance(figures, AbFigures) else "batch", _default_name(card, stored.rows), card)
    return Record(head, figures, stored)


def seat_table(episodes: Sequence[Episode], in_first_arm: int) -> Stored:
    names = list(dict.fromkeys(chain.from_iterable([e.policies for e in episodes])))
    code = {label: index for index, label in enumerate(names)}.__getitem__
    rows = []
    for index, e in enumerate(episodes):
        public = e.coworld_id and e.replay_url and is_public(e.replay_url)
        r = e.results
        rows.append(
            Row(
                e.source.name,
                e.identity,
                "" if e.id == e.identity else e.id,
                "",
                e.cause,
                e.created,
                0 if index < in_first_arm else 1,
                e.coworld_id if public else None,
                e.replay_url if public else None,
                tuple(map(code, e.policies)),
                e.roles,
                e.wins,
                r.scores,
                r.tasks,
                r.kills,
                r.vote_players,
                r.vote_skip,
                r.vote_timeout,
                e.at_fault,
                e.tasks_per_player,
            )
        )
    commonest = Counter([e.game_map for e in episodes if e.game_map]).most_common(1)
    return Stored(names, rows, maps=[game_map for game_map, _ in commonest])


def _card(figures: BatchFigures | AbFigures, stored: Stored, folders: list[str]) -> Card:
    clean = [row for row in stored.rows if row.cause is None]
    times = [row.created for row in stored.rows if row.created is not None]
    ab = figures if isinstance(figures, AbFigures) else None
    if isinstance(figures, AbFigures):
        subjects = versions = [figures.baseline, figures.candidate]
    else:
        subjects, versions = [figures.subject] if figures.subject else [], [v.policy for v in figures.versions]
    return Card(
        subjects=subjects,
        versions=versions,
        target=ab.target if ab else None,
        decision=ab.decision if ab else None,
        warnings=ab.warnings if ab else [],
        headlines=figures.headlines,
        folders=folders,
        first=min(times, default=None),
        last=max(times, default=None),
        found=len(stored.rows),
        clean=len(clean),
        flags=sorted({flag for item in figures.flagged for flag in item.flags}),
        tallies=[tally([row for row in clean if row.arm == arm], stored.names) for arm in range(2 if ab else 1)],
        marks=[mark(row.identity) for row in clean] + [mark(row.own_id) for row in clean if row.own_id],
    )


def mark(identity: str) -> int:
    return crc32(identity.encode())


def _default_name(card: Card, rows: list[Row]) -> str:
    """The digits come from what the report is about, so two people with different downloads never pick one name."""
    about = [*card.subjects, card.target or "", *sorted([f"{row.arm}{row.identity}" for row in rows])]
    digits = hashlib.sha256("\n".join(about).encode()).hexdigest()[:6]
    parts = day(card.first), slug("".join(card.subjects[-1:]), 40), slug(card.folders[-1], 40), digits
    return "-".join(filter(None, parts))


def with_details(record: Record, told: Mapping[int, Episode], links: Mapping[str, str], kept: Stored) -> Record:
    """Adds the timelines of these rows and these links. `kept` is what an earlier run stored and this one may lack."""
    stored = record.stored
    maps = list(stored.maps)

    def place(game_map: GameMap | None) -> int | None:
        if game_map and game_map not in maps:
            maps.append(game_map)
        return maps.index(game_map) if game_map else None

    timelines = {}
    for identity, old in kept.timelines.items():
        timelines[identity] = old.timeline, None if old.map is None else kept.maps[old.map]
    for episode in told.values():
        earlier = timelines.get(episode.identity)
        if episode.timeline and (earlier is None or episode.timeline.complete or not earlier[0].complete):
            timelines[episode.identity] = episode.timeline, episode.game_map
    stored = replace(
        stored,
        links=dict(sorted({**kept.links, **links}.items())),
        timelines={
            identity: Told(timeline, place(game_map)) for identity, (timeline, game_map) in sorted(timelines.items())
        },
        maps=maps,
    )
    flagged = record.figures.flagged
    if links or kept.rows:  # otherwise every link is still the one that the analysis built
        flagged = [replace(item, viewer_url=stored.link(stored.rows[item.row])) for item in flagged]
    return Record(record.head, replace(record.figures, flagged=flagged), stored)
