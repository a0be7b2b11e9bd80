"""A metric's numbers in words, the same in headlines, tables and the terminal."""

from decimal import ROUND_DOWN, Decimal

from generator.measures.figures import MetricInfo, Scope, Unit
from generator.stats.types import Interval
from generator.text import TICKS_A_SECOND, decimals, number, percent, uncapitalised

NONE = "–"
"""In a table, in place of a figure that is unknown."""
_UNITS: dict[Unit | None, str] = {
    None: "",
    "ticks": " s",
    "seconds": " s",
    "px": " px",
    "px/s": " px/s",
    "per minute": " times per minute",
}


def value(info: MetricInfo, amount: float | None) -> str:
    """A rate as a percentage, and any other figure to about three digits, with its unit."""
    return NONE if amount is None else percent(amount) if info.rate else _with_unit(info, amount)


def in_shown_unit(info: MetricInfo, amount: float) -> float:
    """Pages give every length of time in seconds."""
    return amount / TICKS_A_SECOND if info.unit == "ticks" else amount


def _with_unit(info: MetricInfo, amount: float, sign: str = "") -> str:
    shown = in_shown_unit(info, amount)
    return (decimals(shown, 1, sign) if info.unit and 1 <= abs(shown) < 10 else number(shown, sign)) + _UNITS[info.unit]


def interval(info: MetricInfo, ci: Interval | None) -> str:
    """Such as `35% to 57%`."""
    return NONE if ci is None else move(info, *ci)


def move(info: MetricInfo, before: float | None, after: float | None) -> str:
    """Such as `20% to 35%`, in words where a figure is unknown."""
    if before is None and after is None:
        return "not measured"
    return " to ".join("unknown" if amount is None else value(info, amount) for amount in (before, after))


def size(info: MetricInfo, amount: float | None, sign: str = "") -> str:
    """A difference, which for a rate is in percentage points."""
    if amount is None:
        return NONE
    return f"{decimals(100 * amount, 1, sign)} points" if info.rate else _with_unit(info, amount, sign)


def change(info: MetricInfo, amount: float | None) -> str:
    """A difference with its sign, such as `+15.0 points`."""
    return size(info, amount, "+")


def change_interval(info: MetricInfo, ci: Interval | None) -> str:
    """The interval of a difference, such as `−4.6 to +33.1`, to stand beside a change that gives the unit."""
    return NONE if ci is None else " to ".join(change(info, end).removesuffix(_unit_of_change(info)) for end in ci)


def change_interval_with_unit(info: MetricInfo, ci: Interval | None) -> str:
    """Such as `−4.6 to +33.1 points`."""
    return change_interval(info, ci) + (_unit_of_change(info) if ci else "")


def _unit_of_change(info: MetricInfo) -> str:
    return " points" if info.rate else _UNITS[info.unit]


def limit(info: MetricInfo, amount: float) -> str:
    """A bound from a plan, in the unit of the figure beside it, and with all the digits that it was given."""
    return f"{100 * amount:.6g}%" if info.rate else f"{in_shown_unit(info, amount):.6g}{_UNITS[info.unit]}"


def p_value(p: float | None) -> str:
    """A small p is cut and not rounded, so that it never crosses a threshold: 0.04996 is `0.049`."""
    if p is None:
        return NONE
    if p < 0.001:
        return "under 0.001"
    return str(Decimal(str(p)).quantize(Decimal("0.001"), ROUND_DOWN)) if p < 0.1 else f"{p:.2f}"


def tone(ci: Interval | None, par: float | None, better: str | None = "higher") -> str:
    """`good` or `bad` where the whole interval lies on one side of par, for a metric with a better side. Else empty."""
    if ci is None or par is None or better not in ("higher", "lower") or ci[0] <= par <= ci[1]:
        return ""
    return "good" if (ci[0] > par) == (better == "higher") else "bad"


def name(info: MetricInfo, role: Scope) -> str:
    """Such as `kills per game as imposter`."""
    keeps_its_capital = info.label[1:2].isupper() or info.label[1:2] == "-"  # as in LLM, or U-turn
    label = info.label if keeps_its_capital else uncapitalised(info.label)
    return label if role == "all" else f"{label} as {role}"
