"""Folders to episodes, in a process of its own.

Reading a large batch takes about as long as importing the statistics libraries, so the two run side by side, as do
the arms of an A/B run.
"""

import contextlib
import multiprocessing
import signal
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec

from generator.model.episode import Episode
from generator.sources.folders.discovery import find_episodes
from generator.sources.folders.reader import read_episodes
from generator.sources.replays.expander import Expander
from generator.sources.replays.timelines import with_timelines


class Loaded(msgspec.Struct, frozen=True):
    episodes: list[Episode]
    planned: int | None
    """The sizes of the requests that were fetched here, added up."""
    other_files: int
    warnings: list[str]


def load(folders: Sequence[Path], events: bool, expander: Expander | None) -> Loaded:
    warnings: list[str] = []
    found = find_episodes(folders, warnings.append)
    episodes = read_episodes(found.sources, warnings.append)
    # By time, so that how the folders are named or split changes no figure, even in its last digit.
    episodes.sort(
        key=lambda episode: (episode.created or 0, episode.identity if episode.created else episode.source.name)
    )
    if events:
        episodes = with_timelines(episodes, expander, warnings.append)
    return Loaded(episodes, sum(found.planned.values()) or None, found.other_files, warnings)


class Loading:
    """`load`, started now and collected later."""

    def __init__(self, folders: Sequence[Path], events: bool, expander: Expander | None) -> None:
        self.folders = folders
        self._job = folders, events, expander
        self._pipe, sending = multiprocessing.Pipe(duplex=False)
        self._worker = multiprocessing.Process(target=_send, args=(self._pipe, sending, *self._job), daemon=True)
        self._worker.start()
        sending.close()

    def result(self) -> Loaded:
        try:
            with self._pipe:
                return msgspec.msgpack.decode(self._pipe.recv_bytes(), type=Loaded)
        except (EOFError, OSError):
            return load(*self._job)  # the worker met an error; meeting it again here raises it where it can be shown
        finally:
            self._worker.terminate()
            self._worker.join()


def _send(
    receiving: Connection, sending: Connection, folders: Sequence[Path], events: bool, expander: Expander | None
) -> None:
    receiving.close()  # so that a write fails, rather than waits, if the parent is killed
    # The parent says when to stop. Its word unwinds the work, so that no expander is left running.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(Exception, KeyboardInterrupt):
        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            loaded = load(folders, events, expander)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sending.send_bytes(msgspec.msgpack.encode(loaded))
