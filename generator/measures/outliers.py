"""How far each seat lies from the same policy's other seats in the same situation."""

from dataclasses import dataclass

import numpy as np

from generator.measures.seats import Seats
from generator.stats.estimates import Floats, Indexes, Mask, robust_z
from generator.text import whole

UNUSUAL_Z = 3.5
_FEWEST_FOR_REWARD, _FEWEST_FOR_FEATURES = 5, 10
# A feature's wording, and whether it is a duration. Durations are compared as ratios: a game cannot be shorter than
# nothing, so on a linear scale a very early death never looks far from the median.
_FEATURES = {
    "length": ("{} ticks of play", True),
    "ticks_alive": ("alive {} ticks", True),
    "kills": ("{} kills", False),
    "bodies": ("{} bodies", False),
    "meetings": ("{} meetings", False),
    "player_votes": ("{} votes for a player", False),
    "chat": ("{} chat messages", False),
}
_SINGULAR = {
    "kills": "1 kill",
    "bodies": "1 body",
    "meetings": "1 meeting",
    "player_votes": "1 vote for a player",
    "chat": "1 chat message",
}


@dataclass(frozen=True)
class Distance:
    z: Floats
    median: Floats


def _distance(seats: Seats, values: Floats, keys: Indexes, among: Mask, fewest: int, ratio: bool = False) -> Distance:
    z, median = np.zeros(len(seats)), np.zeros(len(seats))
    for group in seats.groups(keys, among & ~np.isnan(values)).values():
        if len(group) >= fewest:
            # The least scale keeps one point, or a tenth more time, from counting as far.
            z[group] = robust_z(np.log(values[group] + 24), 0.25) if ratio else robust_z(values[group], 1.0)
            median[group] = np.median(values[group])
    return Distance(z, median)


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
    def __init__(self, seats: Seats, among: Mask) -> None:
        role = 2 * seats.policy + seats.imposter
        outcome = 3 * role + 2 * (seats["won"] == 1) + (seats["lost"] == 1)
        self.reward = _distance(seats, seats["reward"], outcome, among & ~np.isnan(seats["won"]), _FEWEST_FOR_REWARD)
        timed = among & seats.has_events
        self._values = _profile(seats) if timed.any() else {}
        self._features = {
            name: _distance(seats, values, role, timed, _FEWEST_FOR_FEATURES, _FEATURES[name][1])
            for name, values in self._values.items()
        }
        self.unusual: Mask = np.zeros(len(seats), bool)
        for distance in self._features.values():
            self.unusual |= np.abs(distance.z) >= UNUSUAL_Z

    def oddest(self, seat: int) -> str:
        """Such as `alive 180 ticks, median 3,000`."""
        name = max(self._features, key=lambda name: abs(self._features[name].z[seat]))
        value = self._values[name][seat]
        wording = _FEATURES[name][0] if value != 1 else _SINGULAR.get(name, _FEATURES[name][0])
        return f"{wording.format(whole(value))}, median {self._features[name].median[seat]:,.0f}"
