"""The options that every kind of report takes."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from generator.sources.replays.sampling import USUAL_POSITIONS


class ReportOptions(Struct, frozen=True):
    name: str | None = None
    replace: bool = False
    """Whether to drop what the report had and the folders lack. With `name`, that may be any report."""
    words: Mapping[str, str | None] = {}
    """What to write in the reasons file under `title`, `verdict` and `finding`. None leaves a key as it is."""
    reasons: Path | None = None
    """A file of reasons to take in."""
    events: bool = True
    expand_replay: str | None = None
    positions: int = USUAL_POSITIONS
    """The most episodes of each arm for which the expander is asked for snapshots."""
    mint_replays: bool = False
    server: str | None = None
