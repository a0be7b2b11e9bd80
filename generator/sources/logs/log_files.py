"""Where a seat's logs are, in every layout, and how to open one within the limits."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from generator import limits
from generator.errors import BadFile
from generator.model.episode import Source
from generator.sources.folders.file_kinds import SEAT_LOG

_TRACE = "telemetry.jsonl"


class NoTelemetry(BadFile):
    """A sound zip in which a policy saved something else."""


def log_files(source: Source, slot: int) -> list[Path]:
    """The seat's zips, then its logs. The trace is normally in the zip."""
    # The official client saves many episodes' logs in one folder, each under its request's id.
    prefixes = [source.name, *([source.id] if source.id and os.path.basename(source.id) == source.id else [])]
    names = [f"{prefix}-policy_agent_{slot}{suffix}" for prefix in prefixes for suffix in (".zip", ".log")]
    if not source.loose:
        zip_name = f"policy_artifact_{slot}.zip"
        names += [f"artifacts/{zip_name}", zip_name, f"logs/policy_agent_{slot}.log"]
    paths = [Path(source.folder, name) for name in dict.fromkeys(names)]
    paths += [Path(path) for path in source.logs if (match := SEAT_LOG.search(path)) and int(match[1]) == slot]
    return sorted(filter(os.path.lexists, dict.fromkeys(paths)), key=lambda path: path.suffix != ".zip")


class _ZipSource(io.FileIO):
    """`zipfile` loads the list of members in one read, whatever its size."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.ZIP_LIST_BYTES:
            most = limits.ZIP_LIST_BYTES // limits.MIB
            raise BadFile(str(self.name), f"has a list of files larger than the limit of {most} MiB")
        return super().read(size)


@contextmanager
def open_log(path: Path) -> Iterator[IO[bytes]]:
    """A log, or the trace in a zip. Damage, also when it shows only during the reading, raises BadFile."""
    limit = f"the limit of {limits.LOG_BYTES // limits.MIB:,} MiB"
    try:
        if not path.is_file():  # a named pipe would wait for ever
            raise BadFile(path, "is not a file")
        if path.stat().st_size > limits.LOG_BYTES:
            raise BadFile(path, f"is larger than {limit}")
        if path.suffix != ".zip":
            with path.open("rb") as stream:
                yield stream
            return
        with _ZipSource(path) as file, zipfile.ZipFile(file) as archive:
            trace = next((info for info in archive.infolist() if info.filename.split("/")[-1] == _TRACE), None)
            if trace is None:
                raise NoTelemetry(path, f"has no {_TRACE}")
            # The stated size is enough to check, because `zipfile` gives no more than that.
            if trace.file_size > limits.LOG_BYTES:
                raise BadFile(path, f"expands past {limit}")
            # `zipfile` expands the other methods with no bound on memory.
            if trace.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadFile(path, "is compressed with a method other than deflate")
            with archive.open(trace) as member:
                yield member
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        raise BadFile(path, "is not a zip, or is damaged or encrypted") from None
