"""The tables that have hundreds or thousands of rows per episode, kept as arrays of whole numbers.

Every cell is a 32-bit number. A null is -1, a truth value is 0 or 1, and a text is its index in the table's `texts`.
NumPy is imported only when a column is read, so commands that merely open a record stay quick.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from generator import limits

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Codes = NDArray[np.int32]

NULL = -1
_CELL_BYTES = 4


class Compressed(Struct, frozen=True, omit_defaults=True):
    """A `NumberTable` as it is stored. `compress_column` describes a column's bytes."""

    sizes: list[Annotated[int, Meta(ge=0, le=limits.GAME_ROWS)]] = []
    texts: list[str] = []
    columns: dict[str, bytes] = {}


class NumberTable:
    """The rows of all episodes, one episode after another. A column that it lacks is null throughout."""

    def __init__(self, sizes: Sequence[int], columns: "Mapping[str, Codes]", texts: Sequence[str] = ()) -> None:
        self.sizes = list(sizes)
        """How many rows each episode has, by its number."""
        self.texts = list(texts)
        self._columns = dict(columns)
        self._byte_planes: dict[str, bytes] = {}
        """The columns that came from a file. Each is turned into an array when it is first read."""

    @cached_property
    def starts(self) -> list[int]:
        """The index of each episode's first row, and then the number of rows."""
        return [0, *accumulate(self.sizes)]

    def codes(self, column: str) -> "Codes":
        """A column as it is kept. The column `episode` holds each row's episode number."""
        import numpy as np

        if column not in self._columns:
            if column == "episode":
                self._columns[column] = np.arange(len(self.sizes), dtype=np.int32).repeat(self.sizes)
            elif column in self._byte_planes:
                self._columns[column] = _from_byte_planes(self._byte_planes[column])
            else:
                self._columns[column] = np.full(self.starts[-1], NULL, np.int32)
        return self._columns[column]

    def spread_over(self, places: Sequence[int | None]) -> "NumberTable":
        """The same rows among more episodes. `places` has this table's episodes in order, and None for each other."""
        table = NumberTable([0 if place is None else self.sizes[place] for place in places], {}, self.texts)
        table._byte_planes = self._byte_planes
        table._columns = {name: codes for name, codes in self._columns.items() if name != "episode"}
        return table

    def compressed(self, columns: Sequence[str]) -> Compressed:
        """These columns, ready to be stored."""
        if not self.starts[-1]:
            return Compressed()
        return Compressed(self.sizes, self.texts, {name: compress_column(self.codes(name)) for name in columns})

    @classmethod
    def decompressed(cls, stored: Compressed, episodes: int, required: Sequence[str]) -> "NumberTable":
        """A stored table of this many episodes. Raises ValueError if it is damaged, or lacks a `required` column."""
        table = cls(stored.sizes or [0] * episodes, {}, stored.texts)
        size = table.starts[-1] * _CELL_BYTES
        if len(table.sizes) != episodes:
            raise ValueError("a table has rows for other episodes than there are")
        if size and not stored.columns.keys() >= set(required):
            raise ValueError("a table lacks a column")
        for name, data in stored.columns.items():
            stream = zlib.decompressobj()
            try:
                table._byte_planes[name] = stream.decompress(data, size + 1)
            except zlib.error:
                raise ValueError(f"the column {name} is damaged") from None
            if not stream.eof or len(table._byte_planes[name]) != size:
                raise ValueError(f"the column {name} has the wrong length")
        return table


def compress_column(codes: "Codes") -> bytes:
    """Four steps, each of which makes the next one work better.

    Each number is replaced by its difference from the one before, which is small for ticks and positions. The
    differences are zigzag coded (0, -1, 1, -2 become 0, 1, 2, 3), so that their high bytes are zero. The lowest bytes
    of all are put first, then the second bytes, and so on. Then zlib compresses the whole.
    """
    import numpy as np

    differences = np.diff(codes, prepend=np.int32(0))
    zigzag = ((differences << 1) ^ (differences >> 31)).astype("<i4")
    stream = zlib.compressobj(strategy=zlib.Z_RLE)  # a search for longer matches takes far longer and gains little
    return stream.compress(zigzag.view(np.uint8).reshape(-1, _CELL_BYTES).T.tobytes()) + stream.flush()


def _from_byte_planes(planes: bytes) -> "Codes":
    """Undoes the first three steps of `compress_column`."""
    import numpy as np

    zigzag = np.frombuffer(planes, np.uint8).reshape(_CELL_BYTES, -1).T.copy().view("<u4").ravel()
    differences = (zigzag >> 1).astype(np.int32) ^ -(zigzag & 1).astype(np.int32)
    return np.cumsum(differences, dtype=np.int32)
