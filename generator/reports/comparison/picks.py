"""A few episodes from each arm that are worth watching side by side."""

import numpy as np
from msgspec.structs import replace

from generator.measures.columns import Column
from generator.measures.figures import Flagged, Scope
from generator.measures.flags import OPERATIONAL
from generator.measures.story import Seat
from generator.measures.watchlist import Marks, entry, failed
from generator.rendering import numbers as phrases
from generator.reports.comparison.arms import Arm, Run
from generator.text import whole


def picks(run: Run, focus: list[tuple[str, Scope]]) -> list[Flagged]:
    chosen: dict[int, Flagged] = {}
    for number, arm in enumerate(run.arms):
        marks = Marks(run.seats, run.episodes, arm.own)
        options = [option for metric, role in focus for option in _extremes(run, arm, marks, run.columns[metric], role)]
        rarest = sorted(marks.by_game, key=lambda game: marks.counts[marks.by_game[game][0][0].key] or 0)[:10]
        options += [replace(marks.flagged(game), why=marks.why(game), pick="Rarest flag") for game in rarest]
        for episode in arm.own_failures[:1]:
            row = next(row for row, held in zip(arm.rows, arm.episodes, strict=True) if held is episode)
            item = failed(episode, row, [arm.policy])
            options.append(replace(item, why=[(OPERATIONAL, item.draft)], pick="Own timeout"))
        taken = set()
        for option in options:
            if option.pick not in taken and option.row not in chosen:
                taken.add(option.pick)
                chosen[option.row] = replace(option, page=True, place=len(chosen) + 1, arm=number)
    return list(chosen.values())


def _extremes(run: Run, arm: Arm, marks: Marks, column: Column, role: Scope) -> list[Flagged]:
    """Candidates for the best, a typical and the worst seat. There are spares, since a game is shown only once."""
    metric, seats = column.metric, run.seats
    chosen, values = column.values(arm.chosen[role])
    if not len(chosen):
        return []
    effort = np.nan_to_num((seats["tasks"] if role == "crew" else seats["kills"])[chosen])
    order = np.lexsort((effort, metric.sign * values)).tolist()
    places = {"Best": order[::-1], "Worst": order}
    if not metric.rate:
        places = {"Best": order[::-1], "Typical": order[len(order) // 2 :], "Worst": order}
    mean = phrases.value(metric.info, getattr(column.fit(chosen), "value", None))
    options = []
    for kind, indexes in places.items():
        for index in indexes[:3]:
            seat, game = Seat(seats, run.episodes, int(chosen[index])), seats.episode.item(chosen[index])
            if metric.key == "win_rate":
                facts = f"{seat.fared}{seat.effort}"
            elif metric.key in ("kills_mean", "tasks_mean"):
                facts = f"{seat.fared}{seat.effort}, where its arm averaged {mean}"
            elif metric.rate and column.den is None:
                counted = "counts" if values[index] else "does not count"
                facts = f"{counted} towards “{metric.label}”, which is {mean} in its arm"
            else:
                shown = phrases.value(metric.info, values[index]) if metric.rate else whole(values[index])
                facts = f"had {shown} for “{metric.label}”, where its arm averaged {mean}"
            draft = f"{seat.who} {facts}. {seat.aftermath()}".rstrip()
            item = entry(seat.episode, game, marks.keys(game), draft, seat.slot)
            options.append(replace(item, why=marks.why(game), pick=f"{kind} as {role}"))
    return options
