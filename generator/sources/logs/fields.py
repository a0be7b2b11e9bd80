"""What a line of a log says: the fields of a trace line, and the notes that the platform puts in a log."""

import json
import re
from typing import Any

TRUNCATED = "[truncated by the runner at 10 MiB]"
PLACEHOLDERS = ("No logs collected for pod", "Failed to collect Kubernetes logs for pod")
HOSTED_LINES = 10_000
"""A hosted log keeps only this many of its last lines."""

_FIELD = re.compile(r'"(kind|event|tick)": ?(?:"([\w.]{1,80})"|([0-9]{1,9})(?=[,.}]))')


def trace_fields(line: str) -> dict[str, Any]:
    """The fields of a line that starts with `{`. One that was cut still gives its kind, event and tick."""
    try:
        fields: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        # The first of each name is the outermost.
        return {name: word or int(digits) for name, word, digits in reversed(_FIELD.findall(line))}
    return fields


def as_tick(value: object) -> int | None:
    """A line's `tick`, or None if it is no number that a game could have."""
    return int(value) if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9 else None
