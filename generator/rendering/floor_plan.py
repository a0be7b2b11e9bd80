"""The rows that draw a game's map, for the player and for any chart that is laid over it."""

from collections.abc import Sequence

from generator.model.timeline import GameMap, Room
from generator.rendering.chart_data import Drawing, drawing, table

_MARGIN = 16
"""Around the map, in the game's pixels."""


def rooms_to_draw(game_map: GameMap | None, wanted: Sequence[str]) -> list[Room]:
    """The map's rooms, then a box below for each wanted name that it lacks. With no map, that is all of them."""
    rooms = list(game_map.rooms) if game_map else []
    width, top = (game_map.width, max(room.y + room.height for room in rooms) + 15) if game_map and rooms else (1200, 0)
    missing = [name for name in dict.fromkeys(wanted) if name not in {room.name for room in rooms}]
    box, tall = width // 5, max(width // 11, 2)
    for number, name in enumerate(missing):
        line, column = divmod(number, 5)
        rooms.append(Room(name, column * box + 5, top + line * (tall + 10), box - 10, tall))
    return rooms


def bounds(rooms: Sequence[Room], outlines: Sequence[list[int]] = ()) -> tuple[int, int, int, int]:
    """The left, top, width and height of a box around these rooms and outlines of the floor."""
    across = [edge for room in rooms for edge in (room.x, room.x + room.width)]
    down = [edge for room in rooms for edge in (room.y, room.y + room.height)]
    for outline in outlines:
        across += outline[::2]
        down += outline[1::2]
    left, top = min(across) - _MARGIN, min(down) - _MARGIN
    return left, top, max(across) + _MARGIN - left, max(down) + _MARGIN - top


def floor_plan(
    game_map: GameMap | None, wanted: Sequence[str], outlines: Sequence[list[int]] = ()
) -> tuple[dict[str, int], Drawing]:
    """The number of each room by name, and a drawing for `map_charts.on_map` that lacks only its name and layers.

    With `outlines`, the floor is drawn in place of the rooms' boxes.
    """
    rooms = rooms_to_draw(game_map, wanted)
    left, top, width, height = bounds(rooms, outlines)
    corners = [
        (number, order, x, y)
        for number, outline in enumerate(outlines)
        for order, (x, y) in enumerate(zip(outline[::2], outline[1::2], strict=True))
    ]
    plan = drawing(
        "",
        {"across": [left, left + width], "down": [top, top + height], "has_floor": bool(outlines)},
        rooms=table("room name x y w h", [(n, r.name, r.x, r.y, r.width, r.height) for n, r in enumerate(rooms)]),
        floor=table("outline order x y", corners),
    )
    return {room.name: index for index, room in enumerate(rooms)}, plan | {"aspect": round(min(height / width, 3), 3)}
