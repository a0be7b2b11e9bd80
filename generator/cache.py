"""A cache on disk that is only ever a speed-up: deleting it, damaging it or being unable to write it changes nothing.

Each entry is one compressed file that is written whole or not at all, so processes can share a cache with no lock.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

import deflate
from msgspec import Struct

from generator.errors import BadFile
from generator.files import read_bytes, replacing


class Cache(Struct, frozen=True):
    """Bytes by key. The key must hold everything that the bytes depend on."""

    folder: Path
    """Holds nothing else: `trim` may delete any file in it."""
    most_bytes: int

    def __contains__(self, key: bytes) -> bool:
        """Whether `get` is likely to succeed. This reads nothing, so it misses damage."""
        return os.path.isfile(self._place(key)[1])

    def get(self, key: bytes) -> bytes | None:
        """What was stored under this key; None if it is missing or damaged."""
        digest, path = self._place(key)
        try:
            entry = zlib.decompress(read_bytes(path, self.most_bytes))  # verifies a checksum
        except (BadFile, zlib.error):
            return None
        with suppress(OSError):
            os.utime(path)  # marks it as recently used
        return entry.removeprefix(digest) if entry.startswith(digest) else None

    def put(self, key: bytes, data: bytes) -> None:
        """Store the bytes if the disk allows. Call `trim` after a run's last `put`."""
        digest, path = self._place(key)
        with suppress(BadFile, OSError), replacing(path, durable=False) as stream:
            stream.write(deflate.zlib_compress(digest + data, 1))

    def trim(self) -> None:
        """Delete the least recently used entries until the rest fit within `most_bytes`."""
        entries = []
        with suppress(OSError), os.scandir(self.folder) as listing:
            for entry in listing:
                with suppress(OSError):  # another process may be trimming too
                    status = entry.stat(follow_symlinks=False)
                    entries.append((status.st_mtime_ns, status.st_size, entry.path))
        kept = 0
        for _, size, path in sorted(entries, reverse=True):
            kept += size
            if kept > self.most_bytes:
                with suppress(OSError):
                    os.unlink(path)

    def _place(self, key: bytes) -> tuple[bytes, Path]:
        """An entry begins with its key's digest, so that a file under another entry's name counts as damaged."""
        digest = hashlib.sha256(key).digest()
        return digest, self.folder / digest.hex()
