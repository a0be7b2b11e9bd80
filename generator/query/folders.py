"""Episodes that a query reads straight from their folders."""

from collections.abc import Sequence
from pathlib import Path

from generator.archive.layout import Archive
from generator.errors import Warn
from generator.model.tabulating import tabulate
from generator.pipeline.expander import find_expander
from generator.query.pool import PoolPart
from generator.sources.folders.batch import require_usable
from generator.sources.loading import load


def read_folders(folders: Sequence[Path], archive: Archive, expand_replay: str | None, warn: Warn) -> PoolPart:
    """The folders' episodes as a batch would read them. The archive only lends its settings, and is not changed."""
    loaded = load(folders, True, find_expander(archive, expand_replay))
    for warning in loaded.warnings:
        warn(warning)
    require_usable(folders, loaded.episodes, loaded.other_files, lambda _: True)
    return PoolPart(tabulate(loaded.episodes), sources=[episode.source for episode in loaded.episodes])
