"""What a kind of report declares about itself."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from generator.archive.records.schema import Card
from generator.measures.figures import Figures

if TYPE_CHECKING:
    from generator.reports.view import Report


PublicKeys = Mapping[str, "PublicKeys | None"]
"""Keys of a JSON object, each with the keys within it, or None for all of them. `*` alone stands for any key."""


def keys(names: str, **within: PublicKeys | None) -> PublicKeys:
    """The keys in `names`, which are taken whole, and those that are taken in part."""
    return {**dict.fromkeys(names.split()), **within}


class Kind(Struct, frozen=True):
    figures: type[Figures]
    """What its records store."""
    public_keys: PublicKeys
    """The part of that which users' programs may rely on. docs/formats.md describes it."""
    default_title: Callable[[Card], str]
    view: Callable[[], type["Report"]]
    """Gives the class that its templates see. A function, so that `list` need not import the renderer."""
