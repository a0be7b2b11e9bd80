"""The facts about a batch that format 1 kept elsewhere, or only in its sentences."""

import re
from typing import Any

_CAUSE, _ROLES, _WINS = 4, 10, 11
"""Places in a format 1 row."""


def added_facts(record: dict[str, Any]) -> dict[str, Any]:
    """The keys that format 2 adds. There are no `findings`: format 1 tested against a field that was not fair."""
    clean = [row for row in record["rows"] if row[_CAUSE] is None]
    results = [set(zip(row[_ROLES], row[_WINS], strict=False)) for row in clean]
    left_out = re.search(r"^Two score schemes: .* leaves out ([\d,]+)", "\n".join(record["notes"]), re.MULTILINE)
    return {
        "findings": [],
        "illustrations": [],
        "endings": [],
        "field": record["versions"][0]["field"] if record["versions"] else {},
        "games_won": {role: sum((role[0], "1") in seats for seats in results) for role in ("crew", "imposter")},
        "in_other_scheme": int(left_out[1].replace(",", "")) if left_out else 0,
    }
