"""How much the terminal's summary of a report shows, by the room that it has."""

from collections.abc import Callable

from msgspec import Struct


class Size(Struct, frozen=True):
    """The most that a summary shows of each thing, and the most characters in a sentence and in a policy's name."""

    headlines: int
    notes: int
    policies: int
    episodes: int
    sentence: int
    name_length: int

    def clip(self, text: str) -> str:
        return text if len(text) <= self.sentence else f"{text[: self.sentence - 1]}…"

    def name(self, label: str) -> str:
        """A long name loses its middle, since versions differ at the end."""
        half = self.name_length // 2
        return label if len(label) <= self.name_length else f"{label[:half]}…{label[1 - half :]}"


SIZES = (
    Size(headlines=8, notes=6, policies=16, episodes=6, sentence=600, name_length=60),
    Size(headlines=8, notes=4, policies=12, episodes=5, sentence=600, name_length=40),
    Size(headlines=6, notes=3, policies=8, episodes=3, sentence=500, name_length=40),
    Size(headlines=2, notes=2, policies=6, episodes=3, sentence=300, name_length=30),
    Size(headlines=1, notes=1, policies=4, episodes=2, sentence=200, name_length=24),
    # Escaping can make a character take five bytes, and even then this fits.
    Size(headlines=1, notes=1, policies=2, episodes=1, sentence=70, name_length=16),
)


def fitting(render: Callable[[Size], str], most_bytes: int) -> str:
    """The fullest summary that is short enough, or else the shortest."""
    for size in SIZES:
        if len((text := render(size)).encode()) <= most_bytes:
            break
    return text
