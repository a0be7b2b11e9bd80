"""A metric's numbers in words, the same in headlines, tables and the terminal."""

from generator.measures.figures import MetricInfo, Scope
from generator.stats.types import Interval
from generator.text import number, percent

NONE = "–"


def value(info: MetricInfo, amount: float | None) -> str:
    return NONE if amount is None else percent(amount) if info.rate else number(amount)


def interval(info: MetricInfo, ci: Interval | None) -> str:
    return NONE if ci is None else f"{value(info, ci[0])} to {value(info, ci[1])}"


def size(info: MetricInfo, amount: float | None, sign: str = "") -> str:
    """A difference, which for a rate is in percentage points."""
    if amount is None:
        return NONE
    return f"{100 * amount + 0.0:{sign}.1f} points".replace("-", "−") if info.rate else number(amount, sign)


def change(info: MetricInfo, amount: float | None) -> str:
    return size(info, amount, "+")


def change_interval(info: MetricInfo, ci: Interval | None) -> str:
    return NONE if ci is None else " to ".join(change(info, end).removesuffix(" points") for end in ci)


def p_value(p: float | None) -> str:
    """Never rounded across a threshold: 0.0496 stays below 0.05."""
    if p is None:
        return NONE
    return "under 0.001" if p < 0.001 else f"{p:.4f}"[:5] if p < 0.1 else f"{p:.2f}"


def tone(ci: Interval | None, par: float | None, better: str | None = "higher") -> str:
    """`good` or `bad` where the whole interval lies on one side of par, for a metric with a better side. Else empty."""
    if ci is None or par is None or better not in ("higher", "lower") or ci[0] <= par <= ci[1]:
        return ""
    return "good" if (ci[0] > par) == (better == "higher") else "bad"


def name(info: MetricInfo, role: Scope) -> str:
    """Such as `kills a game as imposter`."""
    label = info.label if info.label[1:2].isupper() else info.label[:1].lower() + info.label[1:]
    return label if role == "all" else f"{label} as {role}"
