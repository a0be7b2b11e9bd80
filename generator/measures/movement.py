"""How every seat moved and whom it could see, in the games with snapshots."""

from functools import cached_property

import numpy as np

from generator.measures.play import NOBODY, Acts, Play, one_each
from generator.measures.spans import Spans, expand, points
from generator.stats.estimates import Floats, Indexes, Mask

CLOSE_PX = 24
"""Just beyond the reach of a kill."""
_TURN_BACK_COSINE = -0.5
"""A turn of more than 120 degrees."""


class Movement:
    """Positions are samples, usually half a second apart. Each stands for the time until the next."""

    def __init__(self, play: Play) -> None:
        self._play, self._seats = play, play.seats

    @cached_property
    def _samples(self) -> Acts:
        play = self._play
        seat = play.seat_in("positions")
        spacing = np.nan_to_num(self._seats.of_episode("position_ticks"), nan=12).astype(np.intp)
        return Acts.of(seat, play.ticks("positions"), np.append(spacing, 0)[seat])

    @cached_property
    def _places(self) -> np.ndarray:
        """Each sample's place as a complex number, x + iy, so that `abs` of a difference is a distance."""
        return np.asarray(
            (self._play.read("positions", "x") + 1j * self._play.read("positions", "y"))[self._samples.row]
        )

    def place_at(self, at: Indexes) -> np.ndarray:
        """Where a seat was last seen by each of these points of the line, or NaN if that was too long before."""
        samples = self._samples
        last = samples.at.searchsorted(at, "right") - 1
        fresh = at <= np.append(samples.at + samples.ticks, -1)[last]
        return np.where(fresh, np.append(self._places, np.nan)[last], np.nan)

    def _while(self, chosen: Mask) -> Spans:
        """The time for which these samples stand."""
        at, ticks = self._samples.at, self._samples.ticks
        return Spans(at, np.minimum(at + ticks, np.append(at[1:], at[-1:] + ticks[-1:])))[chosen].merged()

    @cached_property
    def vents(self) -> Acts:
        return Acts.of(self._play.seat_in("vents"), self._play.ticks("vents"))

    @cached_property
    def _moves(self) -> np.ndarray:
        """From each sample to the next. NaN where that is no walk: across a meeting, a death or a vent."""
        samples, play = self._samples, self._play
        stretch = 2 * play.round_of(samples) + (samples.tick >= play.last_tick[samples.seat])
        vents_before = self.vents.at.searchsorted(samples.at, "right")
        unbroken = (np.diff(stretch) == 0) & (np.diff(vents_before) == 0) & (np.diff(samples.at) <= samples.ticks[1:])
        return np.append(np.where(unbroken, np.diff(self._places), np.nan), np.nan)[: len(samples)]

    @cached_property
    def _step_px(self) -> Floats:
        return np.asarray(np.abs(self._moves))

    @cached_property
    def still(self) -> Spans:
        return self._while(self._step_px == 0)

    @cached_property
    def walking(self) -> Spans:
        return self._while(self._step_px > 0)

    @cached_property
    def turns_back(self) -> Acts:
        """The samples at which a walk went on in nearly the opposite direction."""
        turn = self._moves[1:] * self._moves[:-1].conjugate()
        turns = self._samples[1 + (turn.real < _TURN_BACK_COSINE * np.abs(turn)).nonzero()[0]]
        return Acts.of(turns.seat, turns.tick)

    def walked(self, start: Indexes, end: Indexes) -> Floats:
        """The pixels that a seat walked between each pair of points."""
        if not len(self._samples):
            return np.zeros(len(start))
        at, so_far = self._odometer
        return np.asarray(np.interp(end, at, so_far) - np.interp(start, at, so_far))

    @cached_property
    def _odometer(self) -> tuple[Floats, Floats]:
        return self._samples.at.astype(float), np.append(0, np.nan_to_num(self._step_px[:-1]).cumsum())

    @cached_property
    def _nearest(self) -> Floats:
        """For each sample, the pixels to the nearest other living crewmate (row 0) and imposter (row 1)."""
        samples, seats = self._samples, self._seats
        living = (samples.tick < self._play.last_tick[samples.seat]).nonzero()[0]
        instant = points(seats.episode[samples.seat], samples.tick)
        # Sorted by instant, the players of one instant are neighbours, so each is compared with the next few.
        order = living[np.argsort(instant[living], kind="stable")]
        instant, place, side = instant[order], self._places[order], seats.imposter[samples.seat[order]].astype(np.intp)
        nearest = np.full((2, len(samples)), np.inf)
        apart = 1
        while len(first := (instant[apart:] == instant[:-apart]).nonzero()[0]):
            second = first + apart
            distance = np.abs(place[first] - place[second])
            for one, another in ((first, second), (second, first)):
                cell = side[another], order[one]
                nearest[cell] = np.minimum(nearest[cell], distance)
            apart += 1
        return nearest

    def within_px(self, px: float, *, crew: bool = True, imposters: bool = True) -> Spans:
        """When a living seat had another living player of these sides within so many pixels."""
        return self._while(self._nearest[[crew, imposters]].min(axis=0) <= px) & self._play.alive

    # Line of sight

    @cached_property
    def _sightings(self) -> Acts:
        play = self._play
        tick, target = play.ticks("sightings"), play.seat_in("sightings", "target_slot")
        observer = np.where(target == NOBODY, NOBODY, play.seat_in("sightings"))
        return Acts.of(observer, tick, play.ticks("sightings", "end_tick") - tick, target)

    @cached_property
    def _of_a_body(self) -> Mask:
        return np.asarray(self._play.read("sightings", "body")[self._sightings.row] == 1)

    def _seen_by(self, observers: Mask) -> tuple[Acts, Indexes]:
        """These seats' sightings of living players, and the point at which each begins on its target's line."""
        sightings = self._sightings[~self._of_a_body & observers[self._sightings.seat]]
        return sightings, points(sightings.other, sightings.tick)

    def in_sight_of(self, observers: Mask) -> Spans:
        sightings, start = self._seen_by(observers)
        return Spans.covered(start, start + sightings.ticks) & self._play.alive

    def witness(self, acts: Acts, observers: Mask) -> Indexes:
        """For each act, an observer who had the seat in view, other than the one that it was done to. Else NOBODY.

        A sighting counts up to the tick on which it ends, since the act itself may be what ended it.
        """
        sightings, start = self._seen_by(observers)
        sighting, act = expand(acts.at.searchsorted(start), acts.at.searchsorted(start + sightings.ticks, "right"))
        observer = sightings.seat[sighting]
        return one_each(len(acts), act, observer, observer != acts.other[act])

    def last_seen(self, acts: Acts) -> Indexes:
        """For each act, the living player that last came into the seat's view before it, or NOBODY."""
        sightings = self._sightings[~self._of_a_body]
        latest = sightings.at.searchsorted(acts.at) - 1
        is_its_own = np.append(sightings.seat, NOBODY)[latest] == acts.seat
        return np.where(is_its_own, np.append(sightings.other, NOBODY)[latest], NOBODY)

    @cached_property
    def bodies_in_view(self) -> Acts:
        """The first time that a living seat had each body in view. `other` is whose body it was."""
        seen = self._sightings[self._of_a_body]
        return seen.firsts(seen.seat * len(self._seats) + seen.other)
