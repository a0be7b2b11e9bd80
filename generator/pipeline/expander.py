"""Which program turns replays into events."""

from pathlib import Path

from generator.archive.layout import Archive
from generator.sources.replays.expander import Expander


def find_expander(archive: Archive, named: str | None) -> Expander | None:
    """The replay expander: the one named, else the archive's setting, else the one on PATH."""
    settings = archive.config.settings
    setting = settings.expand_replay
    if setting and "/" in setting:  # a path in a setting is from the archive, wherever the command is run
        setting = str(archive.root / Path(setting).expanduser())
    return Expander.find(named or setting, settings.expand_seconds)
