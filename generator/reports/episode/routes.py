"""Where a policy goes beside where the field goes: the rows for two `routes` charts on the same floor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generator.measures.field import Field
from generator.measures.figures import Scope
from generator.measures.seats import Seats
from generator.model.episode import ROLES
from generator.model.tables import Tables
from generator.model.timeline import GameMap
from generator.rendering.chart_data import Drawing, table
from generator.rendering.floor_plan import floor_plan
from generator.stats.estimates import Indexes, Mask
from generator.text import listing, percent

SIDE = 18
"""Of a square that is shaded, in the game's pixels."""
_FULL_SHADE_QUANTILE = 0.98
"""The busiest squares, where every round starts, would otherwise leave all the rest pale."""


class Routes(NamedTuple):
    drawing: Drawing
    games: int
    busiest: str
    """The places where it spent the most time, in words."""


def routes(
    tables: Tables, floor: Callable[[GameMap], list[list[int]]], policy: str, role: Scope
) -> tuple[Routes, Routes] | None:
    """Where this policy version's living seats were in this role, and where its field was, on one scale of shades.

    It covers the clean games on the report's commonest map. None if either side has no positions there.
    """
    game_map = tables.commonest_map
    if game_map is None or not game_map.rooms:
        return None
    episode, slot, x, y, alive = (tables.array("positions", name) for name in ("episode", "slot", "x", "y", "alive"))
    on_the_map = np.array([tables.map_of(number) == game_map for number in range(len(tables.episodes))])
    seats = Seats(tables)
    field, roles = Field(seats, policy), ROLES if role == "all" else (role,)

    def positions_of(seats_by_role: list[Indexes]) -> Mask:
        chosen = np.concatenate(seats_by_role)
        is_chosen = np.zeros((len(tables.episodes), max(seats.slot.max(initial=0), slot.max(initial=0)) + 1), bool)
        is_chosen[seats.episode[chosen], seats.slot[chosen]] = True
        return np.asarray(is_chosen[episode, slot] & on_the_map[episode] & alive)

    own = positions_of([field.comparable_seats(policy, each) for each in roles])
    sides = own, positions_of([field.seats(each) for each in roles])
    if not all(side.any() for side in sides):
        return None

    squares = [_shares_by_square(x[side], y[side]) for side in sides]
    darkest = float(np.quantile([share for each in squares for _, _, share in each], _FULL_SHADE_QUANTILE))
    drawn = []
    for side, its_squares in zip(sides, squares, strict=True):
        _, plan = floor_plan(game_map, [], floor(game_map))
        plan["tables"]["rows"] = table("x y share", its_squares)
        plan["params"] |= {"side": SIDE, "darkest": darkest}
        drawn.append(
            Routes(plan | {"name": "routes"}, len(np.unique(episode[side])), _busiest(game_map, x[side], y[side]))
        )
    return drawn[0], drawn[1]


def _shares_by_square(x: NDArray[np.int64], y: NDArray[np.int64]) -> list[tuple[int, int, float]]:
    """Each visited square's left, top and share of these positions."""
    corners, visits = np.unique(x // SIDE * SIDE + 1j * (y // SIDE * SIDE), return_counts=True)
    shares = [float(f"{share:.2g}") for share in visits / len(x)]
    return [(int(corner.real), int(corner.imag), share) for corner, share in zip(corners, shares, strict=True)]


def _busiest(game_map: GameMap, x: NDArray[np.int64], y: NDArray[np.int64]) -> str:
    """Such as `Bridge (20%) and Reactor (11%)`."""
    shares = {}
    for room in game_map.rooms:
        inside = (room.x <= x) & (x < room.x + room.width) & (room.y <= y) & (y < room.y + room.height)
        shares[room.name] = float(inside.mean())
    return listing([f"{name} ({percent(shares[name])})" for name in sorted(shares, key=lambda name: -shares[name])[:2]])
