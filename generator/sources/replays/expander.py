"""Running the game's `expand_replay`, which the user supplies, and caching what it prints."""

import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

from generator import limits
from generator.cache import Cache
from generator.errors import BadFile, CrewriftError
from generator.files import cache_folder
from generator.sources.replays.snapshots import POSITION_TICKS
from generator.text import one_line
from generator.workers import stop_if_cancelled

CACHE_BYTES = 512 * limits.MIB
"""Compressed, which is enough for the largest batch of usual games."""


class ExpanderFailed(BadFile):
    """The program ended by itself, with an error."""


class Expander:
    """The user's `expand_replay`, with the seconds that it may take for one replay."""

    def __init__(self, program: str, seconds: float) -> None:
        self.program = program
        self.seconds = seconds
        self.cache = Cache(cache_folder("events"), CACHE_BYTES)
        # Another build reads the same replay differently, so the program is part of the cache key.
        built = os.stat(program)
        self._build = f"{os.path.realpath(program)} {built.st_size} {built.st_mtime_ns}"

    @classmethod
    def find(cls, named: str | None, seconds: float) -> "Expander | None":
        """The named program, else the one on PATH, else none."""
        name = os.path.expanduser(named or "expand_replay")
        program = shutil.which(name) or (named and shutil.which(os.path.abspath(name)))
        if named and not program:
            raise CrewriftError(f"{named} is not a program that can be run. Name the game's expand_replay.")
        return cls(os.path.abspath(program), seconds) if program else None

    def events(self, replay: str, snapshots: bool = False) -> bytes:
        """What the program prints for this replay, from the cache if it is there. Snapshots take ten times as long."""
        options = ["--snapshot-every", str(POSITION_TICKS)] if snapshots else []
        try:
            if not os.path.isfile(replay):
                raise BadFile(replay, "is not a file")
            with open(replay, "rb") as stream:
                key = hashlib.file_digest(stream, "sha256").digest() + os.fsencode(" ".join([self._build, *options]))
        except OSError as error:
            raise BadFile(replay, f"cannot be read ({error.strerror})") from None
        events = self.cache.get(key)
        if events is None:
            events = self._run(replay, options)
            self.cache.put(key, events)
        return events

    def _run(self, replay: str, options: list[str]) -> bytes:
        stop_if_cancelled()
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            command = [self.program, "--format", "jsonl", *options, os.path.abspath(replay)]
            try:
                process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
                )
            except OSError as error:
                raise BadFile(self.program, f"cannot be run ({error.strerror})") from None
            try:
                status = self._wait(process, replay, output, errors)
            finally:
                _stop(process)
            output.seek(0)
            errors.seek(0)
            events = output.read(limits.EVENTS_BYTES + 1)
            said = one_line(errors.read(300).decode(errors="replace"))
        # A hash failure is status 1 with valid rows and nothing on standard error.
        if not events or not (status == 0 or (status == 1 and not said)):
            raise ExpanderFailed(
                replay, f"{Path(self.program).name} failed with status {status}: {said or 'no output'}"
            )
        return events

    def _wait(self, process: "subprocess.Popen[bytes]", replay: str, *outputs: IO[bytes]) -> int:
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline:
            stop_if_cancelled()
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(0.02)
            if max(map(_size, outputs)) > limits.EVENTS_BYTES:
                raise BadFile(replay, f"expands past the limit of {limits.EVENTS_BYTES // limits.MIB} MiB")
        raise BadFile(replay, f"was not expanded within the time limit of {self.seconds:g} seconds")


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is None:
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)  # the program may be a wrapper script
        process.kill()
        process.wait()
