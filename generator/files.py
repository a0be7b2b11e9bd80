"""Bounded reads and all-or-nothing writes."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from generator import limits
from generator.errors import BadFile

PARTIAL_FILES = f".{'[0-9a-f]' * 12}.partial"
"""A glob for what `replacing` leaves behind when its process is killed."""

_FIRST_READ = 1 << 16
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def read_bytes(path: str | Path, limit: int) -> bytes:
    """The whole file. Uses the raw calls because a large batch reads 100,000 small files."""
    try:
        descriptor = os.open(path, _READ)
        try:
            data = os.read(descriptor, _FIRST_READ)
            if len(data) == _FIRST_READ:
                with open(descriptor, "rb", closefd=False) as rest:
                    # Asking for the whole limit would reserve that much memory for every file.
                    data += rest.read(min(os.fstat(descriptor).st_size or limit, limit))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None
    return data if len(data) < _FIRST_READ else _within(data, limit, path)


def read_start(path: Path, size: int) -> bytes:
    """A file's first `size` bytes, to tell what it is. Empty when it is missing, unreadable or no plain file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(size)
    return b""


def _within(data: bytes, limit: int, path: str | Path) -> bytes:
    if len(data) > limit:
        raise BadFile(path, f"is larger than the limit of {limit // limits.MIB} MiB")
    return data


def read_text(path: str | Path, encoding: str = "utf-8-sig") -> str:
    """A text file that a person wrote, with its line ends as they are. It may be a pipe."""
    try:
        with open(path, "rb") as stream:
            return _within(stream.read(limits.TEXT_BYTES + 1), limits.TEXT_BYTES, path).decode(encoding)
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(path, "is not UTF-8 text; save it as UTF-8", line) from None


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only if the block succeeds. `durable` also makes it survive a power cut."""
    if path.is_symlink():
        path = path.resolve()
    # Hidden, so that neither MkDocs nor an episode search picks it up after a kill.
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if path.exists():
            partial.chmod(stat.S_IMODE(path.stat().st_mode))
        partial.replace(path)
    except OSError as error:
        raise BadFile(path, f"cannot be written ({error.strerror}); it is unchanged") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Give `path` these bytes. A file that has them already is left alone, so watchers stay quiet."""
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must not be replaced
        path.write_bytes(data)
        return
    with replacing(path, durable=durable) as stream:
        stream.write(data)


def write_pieces(path: Path, pieces: Iterable[bytes]) -> None:
    """`write` for a large file. The pieces are joined in memory only to compare them with an existing file."""
    if path.exists():
        write(path, b"".join(pieces))
    else:
        with replacing(path) as stream:
            stream.writelines(pieces)


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def cache_folder(purpose: str) -> Path:
    """A folder in the user's cache. Everything in it can be made again."""
    from platformdirs import user_cache_path

    return user_cache_path("crewrift-gen") / purpose
