"""A measure in sentences. Each is made from the `Words` of its declaration, when a page is rendered.

Every function gives a phrase to follow a policy's name, or "it". `Words` explains the markup.
"""

import re
from collections.abc import Callable, Mapping

from generator.measures.declaration import Words, in_tense
from generator.measures.figures import Example, MetricInfo, Occurrence
from generator.measures.metrics import built_in
from generator.model.timeline import CORRIDORS
from generator.rendering import numbers
from generator.text import count, duration, plural, whole

_CHOICE = re.compile(r"\[([^\[\]|]*)\|([^\[\]|]*)\]")
_FIELD = re.compile(r" ?\{(\w*)(?::([^{}]*))?\}")
_VAGUE_VERBS = ("is", "has", "does", "makes", "casts", "gets", "gives", "aims", "points", "begins", "starts", "loses")


def _words(key: str, info: MetricInfo) -> Words | None:
    """None for a user's own metric, which may have the key of a built-in one and is told by its label."""
    metric = built_in(key, [info.room])
    return metric.words if metric and metric.family == info.family and not info.own else None


def _filled(text: str, first: bool, past: bool, room: str | None, field: Callable[[str, str], str]) -> str:
    """The text with its markup resolved. Names go in last, so that nothing in them is taken for markup."""

    def replaced(found: re.Match[str]) -> str:
        words = room or "" if found[1] == "room" else field(found[1], found[2] or "")
        return " " * found[0].startswith(" ") + words if words else ""

    return _FIELD.sub(replaced, _CHOICE.sub(r"\1" if first else r"\2", in_tense(text, past=past)))


def figure(key: str, info: MetricInfo, value: float) -> str:
    """Such as `abandons 53% of the tasks that it starts`."""
    amount, words = numbers.value(info, value), _words(key, info)
    if words is None:
        return f"has {amount} for “{info.label}”"

    def field(kind: str, noun: str) -> str:
        if kind == "count":
            return f"{amount} {plural(noun)} per game"
        return f"{amount} of {kind} {plural(noun)}" if kind else amount

    return _filled(words.figure, True, False, info.room, field)


def field_figure(key: str, info: MetricInfo, value: float) -> str:
    """A whole sentence to follow `figure`, such as `The field abandons 4%.`"""
    words = _words(key, info)
    verb = in_tense(words.figure.partition(" {")[0]) if words else ""
    amount = numbers.value(info, value) if value or info.rate else "0"
    if verb.isalpha() and verb not in _VAGUE_VERBS and not info.unit:
        return f"The field {verb} {amount}."
    return f"For the field it is {amount}."


def change(key: str, info: MetricInfo, higher: bool) -> str:
    """Such as `finishes fewer tasks`."""
    words = _words(key, info)
    if words is None:
        return f"has a {'higher' if higher else 'lower'} “{info.label}”"
    return _filled(words.change, higher, False, info.room, lambda *_: "")


def in_game(example: Example, info: MetricInfo) -> str:
    """What a seat did in one game, such as `abandoned 6 of the 11 tasks that it started`."""
    value, per, words = example.value, example.per, _words(example.metric, info)
    amount = numbers.value(info, value) if info.rate or info.unit else whole(value)
    if words is None:
        return f"had {amount} for “{info.label}”"
    if info.unit in ("ticks", "seconds", "px") and per and per > 1:
        amount = f"an average of {amount}"

    def field(kind: str, noun: str) -> str:
        if kind == "count":
            return f"{whole(value)} {noun if value == 1 else plural(noun)}" if value else f"no {plural(noun)}"
        if kind and per is not None:
            return part_of(round(value * per), round(per), kind, noun)
        return f"{amount} of {kind} {plural(noun)}" if kind else amount

    return _filled(words.game or words.figure, value > 0, True, info.room, field)


def part_of(part: int, total: int, whose: str, noun: str) -> str:
    """Such as `2 of its 3 kills`, `both of its kills` or `the only task`."""
    if total == 1:
        return f"{whose} only {noun}" if part else f"0 of {whose} {count(1, noun)}"
    if part == total:
        return f"{'both' if total == 2 else f'all {total}'} of {whose} {plural(noun)}"
    return f"{part or 'none'} of {whose} {total} {plural(noun)}"


def at_moment(shown: Occurrence, infos: Mapping[str, MetricInfo], name_of: Callable[[int], str], act: str) -> str:
    """What a seat did at one moment, such as `stalled for 41 s in Storage Deck`.

    `name_of` names a slot, and `act` tells the kill or the vent on that tick, if there is one.
    """
    info = info_of(shown.metric, infos)
    words = _words(shown.metric, info)
    if words is None or not words.moment:
        return f"had a moment that counts towards “{info.label}”"
    fields = {
        "": numbers.value(info, shown.value) if info.rate or info.unit else whole(shown.value),
        "other": "someone" if shown.other_slot is None else name_of(shown.other_slot),
        "act": act,
        "lasting": duration(shown.ticks),
        "where": "in a corridor" if shown.room == CORRIDORS else f"in {shown.room}" if shown.room else "",
    }
    return _filled(words.moment, shown.high, True, info.room, lambda kind, _: fields[kind])


def lane_name(shown: Occurrence, infos: Mapping[str, MetricInfo]) -> str:
    """A mark's name in the legend of the lanes."""
    metric, info = built_in(shown.metric), info_of(shown.metric, infos)
    if metric and metric.lane and shown.high == (metric.better != "higher"):
        return metric.lane
    return change(shown.metric, info, shown.high)


def info_of(key: str, infos: Mapping[str, MetricInfo]) -> MetricInfo:
    """What a record says of a measure, or else what its declaration does, as for one that is newer than the record."""
    if key not in infos and (metric := built_in(key)):
        return metric.info
    return infos.get(key) or MetricInfo(key, (), None, False, "shown")
