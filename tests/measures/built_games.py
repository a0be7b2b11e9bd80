"""Games with events, in which the subject can be made to differ in one way."""

from tests.sources.helpers import row, save_rows, whole_game
from tests.support.games import RIVALS, SUBJECT, game


def visits(slot, room, ticks):
    """In the room for so many ticks, and then in Bridge."""
    return [row(100, "entered_room", slot, room=room), row(100 + ticks, "entered_room", slot, room="Bridge")]


def built(into, count, subject_rows, policy=SUBJECT):
    """Games in which the subject changes seats, and every other crewmate spends a while in Reactor."""
    for number in range(count):
        slot = number % 6
        rows = [
            each for other in range(6) if other != slot for each in visits(other, "Reactor", 200 + 9 * other + number)
        ]
        folder = game(into, policies=(*RIVALS[:slot], policy, *RIVALS[slot:]), tasks=dict.fromkeys(range(6), 8))
        save_rows(folder, whole_game(*sorted([*rows, *subject_rows(slot, number)], key=lambda r: r["ts"]), end=3000))
