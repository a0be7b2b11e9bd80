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
from threading import Event
from typing import IO

from generator import limits
from generator.errors import BadFile, CrewriftError
from generator.files import cache_folder, replacing
from generator.text import one_line


class Expander:
    def __init__(self, program: str, seconds: float) -> None:
        self.program = program
        self.seconds = seconds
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

    def events(self, replay: str, unwanted: Event) -> str:
        """The path of the replay's event file. Setting `unwanted` ends the run: Ctrl-C reaches no other thread."""
        try:
            if not os.path.isfile(replay):
                raise BadFile(replay, "is not a file")
            with open(replay, "rb") as stream:
                digest = hashlib.file_digest(stream, lambda: hashlib.sha256(os.fsencode(self._build)))
        except OSError as error:
            raise BadFile(replay, f"cannot be read ({error.strerror})") from None
        cached = cache_folder("events") / f"{digest.hexdigest()}.jsonl"
        if not os.path.exists(cached):
            with replacing(cached, durable=False) as output:
                self._run(replay, output, unwanted)
        return str(cached)

    def _run(self, replay: str, output: IO[bytes], unwanted: Event) -> None:
        with tempfile.TemporaryFile() as errors:
            command = [self.program, "--format", "jsonl", os.path.abspath(replay)]
            try:
                process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
                )
            except OSError as error:
                raise BadFile(self.program, f"cannot be run ({error.strerror})") from None
            try:
                status = self._wait(process, replay, unwanted, output, errors)
            finally:
                _stop(process)
            errors.seek(0)
            said = one_line(errors.read(300).decode(errors="replace"))
        # A hash failure is status 1 with valid rows and nothing on standard error.
        if not _size(output) or not (status == 0 or (status == 1 and not said)):
            raise BadFile(replay, f"{Path(self.program).name} failed with status {status}: {said or 'no output'}")

    def _wait(self, process: "subprocess.Popen[bytes]", replay: str, unwanted: Event, *outputs: IO[bytes]) -> int:
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline and not unwanted.is_set():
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
