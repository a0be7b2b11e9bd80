"""Files and programs that a user names on the command line."""

from pathlib import Path

from generator.archive.layout import Archive
from generator.errors import CrewriftError
from generator.sources.replays.expander import Expander

_INPUTS = {"episode.json", "results.json", "metrics.json", "events.jsonl", "replay.json", "mkdocs.yml", "mkdocs.yaml"}


def check_output(archive: Archive, path: Path | None, suffix: str | None = None) -> None:
    """A slip of the shell's completion must not cost an episode, a record or a reason."""
    if path is None:
        return
    if suffix and path.suffix.lower() not in (suffix, suffix[:-1]):
        raise CrewriftError(f"{path} should end in {suffix}: --out writes one web page.")
    if path.name in _INPUTS or {archive.records.resolve(), archive.reasons.resolve()} & set(path.resolve().parents):
        raise CrewriftError(f"{path} is where an episode, a record or a reason is kept. Choose another file to write.")


def find_expander(archive: Archive, named: str | None) -> Expander | None:
    settings = archive.config.settings
    setting = settings.expand_replay
    if setting and "/" in setting:  # a path in a setting is from the archive, wherever the command is run
        setting = str(archive.root / Path(setting).expanduser())
    return Expander.find(named or setting, settings.expand_seconds)
