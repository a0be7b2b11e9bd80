"""What the ledger works out from records is cached, under a hash of those records and of the code."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

from generator import limits
from generator.archive.layout import Archive
from generator.cache import Cache
from generator.errors import BadFile
from generator.files import cache_folder, read_bytes
from generator.site.fingerprint import fingerprint, program_fingerprint

T = TypeVar("T")
CACHE_BYTES = 100 * 2**20


class ResultCache:
    """Results that depend only on some of an archive's records."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._cache = Cache(cache_folder("ledger"), CACHE_BYTES)
        self._has_grown = False

    def recall(self, question: object, reports: list[str], result_type: type[T], work_out: Callable[[], T]) -> T:
        """What `work_out` gives. It may depend only on `question` and on the records of the named reports."""
        key = self._key(question, reports)
        if (stored := self._cache.get(key)) is not None:
            return msgspec.msgpack.decode(stored, type=result_type)
        result = work_out()
        if key == self._key(question, reports):  # or else a record was replaced meanwhile
            self._cache.put(key, msgspec.msgpack.encode(result))
            self._has_grown = True
        return result

    def trim(self) -> None:
        """Keep the cache within its size. Call this after the last `recall`."""
        if self._has_grown:
            self._cache.trim()

    def _key(self, question: object, reports: list[str]) -> bytes:
        records = (_record_fingerprint(self._archive.record_path(name)) for name in reports)
        return fingerprint(program_fingerprint(), repr(question), *records)


def _record_fingerprint(path: Path) -> bytes:
    try:
        status = path.stat()
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror})") from None
    return _hash_file(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4096)
def _hash_file(path: Path, state: tuple[int, ...]) -> bytes:
    """`state` changes whenever the file does, so `mkdocs serve` reads a record once, and not on every rebuild."""
    return fingerprint(read_bytes(path, limits.RECORD_BYTES))
