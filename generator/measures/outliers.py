"""How far each seat lies from the same policy's other seats in the same situation."""

import numpy as np
from msgspec import Struct

from generator.measures.seats import Seats
from generator.stats.estimates import Floats, Indexes, Mask, robust_z
from generator.text import TICKS_A_SECOND

UNUSUAL_Z = 3.5
_FEWEST_FOR_REWARD, _FEWEST_FOR_FEATURES = 5, 10
_DURATIONS = ("length", "ticks_alive")
"""Compared as ratios: no game is shorter than nothing, so on a linear scale an early death never looks far out."""

FlagFigure = tuple[str, float, float | None]
"""The name of a figure, the seat's value, and its peers' median if it is compared with them."""


class Distance(Struct, frozen=True):
    """For each seat: its value, its robust z among its peers, and their median."""

    values: Floats
    z: Floats
    median: Floats


def _distance(seats: Seats, values: Floats, keys: Indexes, among: Mask, fewest: int, ratio: bool = False) -> Distance:
    """Each value among those of the seats with the same key. In a group of under `fewest` seats, every z is 0."""
    z, median = np.zeros(len(seats)), np.zeros(len(seats))
    for group in seats.groups(keys, among & ~np.isnan(values)).values():
        if len(group) >= fewest:
            # The least scale keeps one point, or a tenth more time, from counting as far.
            z[group] = robust_z(np.log(values[group] + TICKS_A_SECOND), 0.25) if ratio else robust_z(values[group], 1.0)
            median[group] = np.median(values[group])
    return Distance(values, z, median)


def _profile(seats: Seats) -> dict[str, Floats]:
    timed = np.where(seats.has_events, 1, np.nan)
    longest_life = np.zeros(len(seats.tables.episodes))
    np.maximum.at(longest_life, seats.episode, np.nan_to_num(seats["ticks_alive"]))
    return {
        "length": longest_life[seats.episode] * timed,
        "ticks_alive": seats["ticks_alive"],
        "kills": seats["kills"],
        "bodies": seats.episode_total(seats["killed"]),
        "meetings": seats.episode_total(seats["meetings_called"]),
        "player_votes": seats["right_votes"] + seats["wrong_votes"],
        "chat": seats["chats"],
    }


class Outliers:
    """Rewards are compared within a policy, role and outcome; the features of a game within a policy and role."""

    def __init__(self, seats: Seats, among: Mask) -> None:
        # One number for each policy and role, and one for each of those and its win, loss or draw.
        role = 2 * seats.policy + seats.imposter
        outcome = 3 * role + 2 * (seats["won"] == 1) + (seats["lost"] == 1)
        self.reward = _distance(seats, seats["reward"], outcome, among & ~np.isnan(seats["won"]), _FEWEST_FOR_REWARD)
        timed = among & seats.has_events
        self._features = {
            name: _distance(seats, values, role, timed, _FEWEST_FOR_FEATURES, name in _DURATIONS)
            for name, values in (_profile(seats) if timed.any() else {}).items()
        }
        self.unusual: Mask = np.zeros(len(seats), bool)
        for distance in self._features.values():
            self.unusual |= np.abs(distance.z) >= UNUSUAL_Z

    def oddest_feature(self, seat: int) -> FlagFigure:
        name, distance = max(self._features.items(), key=lambda item: abs(item[1].z[seat]))
        return name, distance.values.item(seat), distance.median.item(seat)
