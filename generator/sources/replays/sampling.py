"""Which replays are expanded with snapshots. Those take ten times as long, so a large batch gets them for a sample."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from generator.errors import BadFile
from generator.model.episode import Source
from generator.sources.folders.episode_json import read_request

USUAL_POSITIONS = 400
"""The most episodes of a batch or an arm that get snapshots, unless the user gives `--positions`."""


def replays_without_snapshots(sources: Sequence[Source], most: int) -> list[str]:
    """The paths of the replays that are left once `most` have been chosen.

    They are chosen by a hash of the episode's id, so the choice has nothing to do with how a game went, when it was
    played or what its folder is called.
    """
    to_expand = [source for source in sources if source.replay and not source.events]
    if 0 < most < len(to_expand):
        to_expand.sort(key=lambda source: hashlib.sha256(_id_of(source).encode(errors="replace")).digest())
    return [source.replay for source in to_expand[most:] if source.replay]


def _id_of(source: Source) -> str:
    """The episode's id, or its name if it has none."""
    if source.request:
        with suppress(BadFile):  # reading the episode reports this
            request = read_request(source)
            return request.episode_id or request.id or source.id or source.name
    return source.id or source.name
