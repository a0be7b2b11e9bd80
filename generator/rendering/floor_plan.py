"""The rows that draw a game's map, for any chart that is laid over it."""

from collections.abc import Sequence

from generator.model.timeline import GameMap, Room
from generator.rendering.chart_data import Drawing, drawing, table

_MAP_WIDTH = 640
"""Pixels, below which a map scrolls rather than shrinks."""


def floor_plan(game_map: GameMap | None, wanted: Sequence[str]) -> tuple[dict[str, int], Drawing]:
    """The map's rooms, then a box below for each wanted name that it lacks. With no map, that is all of them."""
    rooms = list(game_map.rooms) if game_map else []
    width, top = (game_map.width, max(room.y + room.height for room in rooms) + 15) if game_map and rooms else (1200, 0)
    missing = [name for name in dict.fromkeys(wanted) if name not in {room.name for room in rooms}]
    box, tall = width // 5, max(width // 11, 2)
    rooms += [Room(name, n % 5 * box + 5, top + n // 5 * (tall + 10), box - 10, tall) for n, name in enumerate(missing)]
    left, high = min(room.x for room in rooms), min(room.y for room in rooms)
    extent = max(max(r.x + r.width for r in rooms) - left, 1), max(max(r.y + r.height for r in rooms) - high, 1)
    rows = [(index, r.name, r.x - left, r.y - high, r.width, r.height) for index, r in enumerate(rooms)]
    plan = drawing("", {"extent": extent}, rooms=table("room name x y w h", rows))
    aspect = round(min(extent[1] / extent[0], 3), 3)
    return {room.name: index for index, room in enumerate(rooms)}, plan | {"aspect": aspect, "minWidth": _MAP_WIDTH}
