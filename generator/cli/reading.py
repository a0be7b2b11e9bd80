"""The first steps of `batch` and `ab`. Nothing here is slow to import, so episodes are read while the rest loads."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from generator.archive.layout import Archive, check_name
from generator.archive.reasons.parsing import read_given
from generator.cli.console import warn_of_episodes
from generator.cli.options import ReportOptions
from generator.cli.paths import check_json_output, check_page_output, find_expander
from generator.errors import CrewriftError
from generator.model.episode import Episode
from generator.sources.folders.batch import require_usable
from generator.sources.folders.names import folder_name
from generator.sources.loading import Loaded, load_each


class Job:
    def __init__(self, options: ReportOptions) -> None:
        """Refuses bad options at once, before any slow work and before anything is written."""
        if options.no_events and options.expand_replay:
            raise CrewriftError("--no-events and --expand-replay contradict each other. Give one of them.")
        if options.name is not None:
            check_name(options.name)
        self.options = options
        self.archive = Archive.locate(options.folder)
        self.settings = self.archive.config.settings
        check_json_output(self.archive, options.json)
        check_page_output(self.archive, options.out)
        self.given = read_given(options.reasons) if options.reasons else None
        self.expander = None if options.no_events else find_expander(self.archive, options.expand_replay)

    def read(self, arms: Sequence[Sequence[Path]], usable: Callable[[Episode], bool]) -> list[Loaded]:
        """The episodes in each arm's folders. The slow libraries are imported while workers read."""
        slow_imports = partial(import_module, "generator.cli.reporting")
        loaded = load_each(arms, not self.options.no_events, self.expander, meanwhile=slow_imports)
        return [_checked(folders, each, usable) for folders, each in zip(arms, loaded, strict=True)]


def _checked(folders: Sequence[Path], loaded: Loaded, usable: Callable[[Episode], bool]) -> Loaded:
    """The episodes, or an error that says what was found when none is usable."""
    warn_of_episodes(loaded.warnings)
    require_usable(folders, loaded.episodes, loaded.other_files, usable)
    return loaded


def folder_names(folders: Sequence[Path]) -> list[str]:
    return [folder_name(os.path.basename(os.path.abspath(folder))) or "episodes" for folder in folders]
