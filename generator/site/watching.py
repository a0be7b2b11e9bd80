"""Noticing changes under `mkdocs serve`, also to paths that vanish and come back, as when git switches branch.

MkDocs' own observer stops watching a path for good once it is gone, and cannot watch one that is not there yet. This
one takes its place. To it, being absent is one more state that a path can be in.
"""

import os
import stat
import threading
from collections.abc import Callable
from contextlib import suppress

from watchdog.events import FileModifiedEvent, FileSystemEventHandler

FileState = tuple[int, ...]
"""Changes whenever a file is written, or a folder gains or loses an entry. Empty for a path that is not there."""


def state_of(path: str) -> FileState:
    """The present state of a file or a folder."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns


class Watcher(threading.Thread):
    """Polls files and folders. Its methods are those of a watchdog observer that MkDocs' server calls."""

    def __init__(self, interval: float, is_settled: Callable[[str], bool]) -> None:
        """Of a folder that `is_settled`, only the main page is polled: all rendered pages would keep a core busy."""
        super().__init__(daemon=True)
        self._interval, self._is_settled = interval, is_settled
        self._stopped = threading.Event()
        self._watched: dict[str, tuple[FileSystemEventHandler, dict[str, FileState]]] = {}
        """For each path, whom to tell, and the last known state of everything at or under it."""

    def schedule(self, handler: FileSystemEventHandler, path: str, *, recursive: bool = True) -> str:
        """Tell the handler of every change from now on. Returns what `unschedule` takes."""
        self._watched[path] = handler, self._states(path)
        return path

    def unschedule(self, path: str) -> None:
        del self._watched[path]

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        while not self._stopped.wait(self._interval):
            for path, (handler, known) in list(self._watched.items()):
                now = self._states(path)
                # An entry that came or went has changed its folder, so only those in both need comparing.
                if any(known.get(each, state) != state for each, state in now.items()):
                    handler.dispatch(FileModifiedEvent(path))
                known.clear()
                known.update(now)

    def _states(self, top: str) -> dict[str, FileState]:
        states, waiting = {}, [top]
        while waiting:
            path = waiting.pop()
            states[path] = state = state_of(path)
            if state and stat.S_ISDIR(state[0]):
                with suppress(OSError):  # it vanished just now
                    names = ["index.md"] if self._is_settled(path) else os.listdir(path)
                    waiting += [os.path.join(path, name) for name in names]
        return states
