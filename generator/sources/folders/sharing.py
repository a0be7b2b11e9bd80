"""One object for values that many episodes repeat. It is then sent between processes once, and stored once."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Protocol, TypeVar

T = TypeVar("T", bound=Hashable)


class Sharer(Protocol):
    def __call__(self, value: T, /) -> T: ...


def sharer() -> Sharer:
    """A function that gives an equal value of an earlier call, if there was one. Use each for one type: 1 == 1.0."""
    return lru_cache(maxsize=1024)(lambda value: value)
