"""The variants of the game that a pair's episodes were played in: its versions and settings."""

from collections import defaultdict

from generator.model.episode import Episode, Setting, unpack_settings
from generator.reports.comparison.arms import Pair
from generator.stats.compositions import Names

_Setup = tuple[str | None, str]
"""A game version, and packed settings."""


def variants(pair: Pair) -> dict[int, Names]:
    """For each clean game, its values of whatever is not the same in all, such as `("killCooldownTicks 900",)`."""
    setups = {
        game: _setup(episode) for arm in pair.arms for game, episode in zip(arm.games.tolist(), arm.clean, strict=True)
    }
    stated = {setup: _stated(setup) for setup in set(setups.values())}
    values = defaultdict(set)
    for rules in stated.values():
        for name, value in rules.items():
            values[name].add(value)
    names = {
        setup: tuple(f"{name} {value}" for name, value in rules.items() if len(values[name]) > 1)
        for setup, rules in stated.items()
    }
    return {game: names[setup] for game, setup in setups.items()}


def as_written(value: Setting) -> str:
    """A setting's value as a config would spell it."""
    return str(value).lower() if isinstance(value, bool) else value if isinstance(value, str) else f"{value:.12g}"


def _setup(episode: Episode) -> _Setup:
    return episode.coworld_id or episode.game_version, episode.packed_settings


def _stated(setup: _Setup) -> dict[str, str]:
    version, packed = setup
    settings = {name: as_written(value) for name, value in unpack_settings(packed).items()}
    return {"game version": version, **settings} if version else settings
