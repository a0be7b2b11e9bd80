"""metrics.json: a user's own measures, by slot."""

import json
import math

import msgspec

from generator import limits
from generator.errors import BadFile, Warn
from generator.model.episode import OwnMetric
from generator.sources.folders.json_files import json_text

_Values = list[float | bool | None]


class _Pairs(msgspec.Struct):
    num: _Values
    den: _Values


def read_own_metrics(path: str, seats: int, warn: Warn) -> dict[str, OwnMetric]:
    """The metrics by name. A bad one is left out with a warning; a bad file raises BadFile."""
    try:
        # Not msgspec: Python's own json.dump writes NaN for a missing value, and users' scripts do.
        content = json.loads(json_text(path))
    except RecursionError:
        raise BadFile(path, "nests too deeply") from None
    except ValueError as error:
        raise BadFile(path, f"is cut off or is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise BadFile(path, 'must map names to arrays, as in {"follows": [3, 0, ...]}')
    if len(content) > limits.OWN_METRICS:
        raise BadFile(path, f"has more than the limit of {limits.OWN_METRICS} metrics")
    metrics = {}
    for key, value in content.items():
        if isinstance(value, list | dict):  # anything else is a note or a version, not a metric
            try:
                metrics[key] = _metric(value, seats)
            except (ValueError, OverflowError) as error:
                warn(f"{path}: {key} is left out: {error}")
    return metrics


def _metric(value: object, seats: int) -> OwnMetric:
    paired = isinstance(value, dict)
    pairs = msgspec.convert(value if paired else {"num": value, "den": [1] * seats}, _Pairs, strict=False)
    if len(pairs.num) != seats or len(pairs.den) != seats:
        raise ValueError(f"it needs one value for each of the {seats} seats")
    if any(den is not None and den < 0 for den in pairs.den):
        raise ValueError("a denominator is negative")
    if any(x and math.isfinite(x) and not 1e-30 < abs(x) < 1e30 for x in pairs.num + pairs.den):
        raise ValueError("a value is outside the limit of 1e-30 to 1e30 in size")
    ratios = tuple(
        (float(num), float(den)) if num is not None and den and math.isfinite(num + den) else None
        for num, den in zip(pairs.num, pairs.den, strict=True)
    )
    return OwnMetric(ratios, paired)
