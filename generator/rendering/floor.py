"""The floor of a game's map, traced from where living players walked. The events give no walls."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from generator.model.tables import Tables
from generator.model.timeline import GameMap, Point

CELL = 6
"""The floor is a grid of squares with this side, in the game's pixels."""
LONGEST_STEP = 50
"""Pixels. Nobody walks further in half a second, so a longer step is a vent, a meeting or too coarse to draw."""
_REACH = 1
"""Cells of floor on each side of a path, for the width of a player."""
_GAP = 1
"""Gaps of up to twice this many cells are taken for floor that nobody happened to cross."""
_MOST_EPISODES = 100
"""More would add time, and hardly any floor."""

Grid = NDArray[np.bool_]


def trace_floor(tables: Tables, game_map: GameMap) -> list[list[int]]:
    """The outlines of the floor and of the holes in it. Each is `[x, y, x, y, ...]`.

    The result is empty if no episode on this map has positions.
    """
    x, y = _walked_points(tables, game_map)
    # A margin keeps the floor off the grid's edge, so that every outline closes.
    margin = _REACH + _GAP + 1
    grid = np.zeros((game_map.height // CELL + 2 * margin + 1, game_map.width // CELL + 2 * margin + 1), bool)
    inside = (x >= 0) & (x <= game_map.width) & (y >= 0) & (y <= game_map.height)
    grid[(y[inside] // CELL).astype(int) + margin, (x[inside] // CELL).astype(int) + margin] = True
    # A morphological closing: growing and then shrinking fills small gaps and leaves straight edges where they were.
    floor = ~_grown(~_grown(grid, _REACH + _GAP), _GAP)
    outlines = _outlines(floor)
    return [[half_cells * CELL // 2 - margin * CELL for corner in each for half_cells in corner] for each in outlines]


def _walked_points(tables: Tables, game_map: GameMap) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Living players' positions, and points along each step between two of them. Ghosts pass through walls."""
    episode, slot, x, y, alive = (tables.array("positions", name) for name in ("episode", "slot", "x", "y", "alive"))
    numbers = [number for number in np.unique(episode).tolist() if tables.map_of(number) == game_map]
    living = (np.isin(episode, numbers[:_MOST_EPISODES]) & alive.astype(bool)).nonzero()[0]
    episode, slot, x, y = episode[living], slot[living], x[living].astype(float), y[living].astype(float)
    across, down = np.diff(x), np.diff(y)
    length = np.hypot(across, down)
    is_one_player = (np.diff(episode) == 0) & (np.diff(slot) == 0)
    steps = (is_one_player & (length > 2 * CELL) & (length <= LONGEST_STEP)).nonzero()[0]
    shares = np.array([[0.25], [0.5], [0.75]])
    return np.append(x, x[steps] + shares * across[steps]), np.append(y, y[steps] + shares * down[steps])


def _grown(grid: Grid, cells: int) -> Grid:
    for _ in range(cells):
        for axis in (0, 1):
            grid = grid | np.roll(grid, 1, axis) | np.roll(grid, -1, axis)
    return grid


def _outlines(floor: Grid) -> list[list[Point]]:
    """The borders between floor and the rest, clockwise around the floor, in half cells.

    As in marching squares, an outline joins the middles of the cells' sides, which turns stairs into slopes.
    """
    onward: dict[Point, list[Point]] = defaultdict(list)
    # For each side of a cell: the neighbour beyond it, and the corners that it runs from and to.
    sides = ((0, -1), (0, 0), (1, 0)), ((1, 0), (1, 0), (1, 1)), ((0, 1), (1, 1), (0, 1)), ((-1, 0), (0, 1), (0, 0))
    for (right, below), first, last in sides:
        for y, x in np.argwhere(floor & ~np.roll(floor, (-below, -right), (0, 1))).tolist():
            onward[x + first[0], y + first[1]].append((x + last[0], y + last[1]))
    outlines = []
    for corner in list(onward):
        middles = []
        while onward[corner]:
            following = onward[corner].pop()
            middles.append((corner[0] + following[0], corner[1] + following[1]))
            corner = following
        if middles:
            outlines.append(_turns(middles))
    return outlines


def _turns(outline: list[Point]) -> list[Point]:
    """Only the points at which a closed outline changes direction."""
    turns = []
    for index, (x, y) in enumerate(outline):
        (x0, y0), (x2, y2) = outline[index - 1], outline[(index + 1) % len(outline)]
        if (x - x0) * (y2 - y) != (y - y0) * (x2 - x):
            turns.append((x, y))
    return turns
