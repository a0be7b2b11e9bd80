"""The bounds of a guard or a mechanism check, as people write them: `0.6`, `60%`, `15 points`, `1.5x`."""

import re
from decimal import Decimal
from typing import Any

from generator.errors import CrewriftError
from generator.experiment.plans.fields import PlanValue
from generator.experiment.plans.schema import Bounds

_NUMBER = re.compile(r"([-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d\d?)?)\s*(%|pp|points?|x|×|)")
_TIMES = ("x", "×")
_CHANGES = ("max_drop", "max_rise")


def read_bounds(check: PlanValue, rate: bool | None) -> Bounds:
    """The bounds of one check. `rate` says whether its metric is a rate, and is None if only the episodes can tell."""
    if check.is_empty:
        raise check.error(f"{check.name} has no bound, so it would check nothing. Give one, as in {{at_least: 0.5}}.")
    example = f"{check.name}: {{at_least: 0.5}}"
    if roles := check.entries(example).keys() & {"crew", "imposter"}:
        raise check.error(f"Write the role as part of the name: `{check.name}:{min(roles)}: {{...}}`.")
    values: dict[str, Any] = {}
    for bound, field in check.known_entries("bound", Bounds.__struct_fields__, example).items():
        if bound == "moves":
            values[bound] = field.choice(("up", "down"))
            continue
        written = field.text()
        try:
            values[bound] = _number(bound, written, rate)
        except CrewriftError as error:
            raise field.error(f"{check.name} has `{bound}: {written}`. {error}") from None
    if values.get("at_least", -float("inf")) > values.get("at_most", float("inf")):
        raise check.error(f"{check.name} can never pass, because its at_least is above its at_most.")
    return Bounds(**values)


def _number(bound: str, written: str, rate: bool | None) -> float:
    match = _NUMBER.fullmatch(written.lower().replace("−", "-"))
    if not match:
        raise CrewriftError("That is not a number. Write one as 0.6 or 60%, with a point and no comma.")
    value, unit = Decimal(match[1]), match[2]
    if bound == "max_ratio":
        if value <= 0 or (unit and unit not in _TIMES):
            raise CrewriftError("A ratio is the candidate's value over the baseline's: 1.5x allows half as much again.")
        return float(value)
    if unit in _TIMES:
        raise CrewriftError("A multiple of the baseline is a bound of its own, as in `max_ratio: 1.5x`.")
    if bound in _CHANGES and value < 0:
        raise CrewriftError("It is the size of the change that is allowed, so write it without a minus.")
    if unit and rate is False:
        raise CrewriftError(
            "This metric is a mean, not a rate, so write a plain number in its own unit. "
            "For a share of the baseline, use max_ratio."
        )
    if not unit and rate and (problem := _problem_on_a_rate(bound, float(value))):
        raise CrewriftError(problem)
    if unit and rate and not 0 <= value <= 100:
        raise CrewriftError("A rate is from 0% to 100%.")
    return float(value / 100 if unit else value)


def _problem_on_a_rate(bound: str, value: float) -> str | None:
    """A limit of 1 is refused too: no rate could ever fail it, so it was meant as 1%."""
    if value < 0:
        return "This metric is a rate, which is never below 0."
    if value > 1 or (value == 1 and bound != "at_least"):
        return f"This metric is a rate, from 0 to 1. Did you mean {value:g}%?"
    return None
