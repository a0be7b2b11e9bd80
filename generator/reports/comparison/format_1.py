"""A format 1 comparison in today's schema. Its decision and its verdicts stay as they were."""

from typing import Any

from generator.experiment.results import BLOCKING_BEFORE_FORMAT_3


def upgrade(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had exactly two arms, at most one target, and its cautions and checks only as sentences."""
    baseline, sample = record["arms"]
    deltas = list(map(_upgrade_delta, record["deltas"]))
    candidate = {
        "policy": record["candidate"],
        "decision": record["decision"],
        "warnings": record["warnings"],
        "deltas": deltas,
        "sample": sample,
        "shared": record["shared"],
    }
    words = {
        "headline": record["headlines"][0],
        "notes": record["notes"],
        "balance_checks": [[check[key] for key in ("topic", "base", "cand", "matched")] for check in record["checks"]],
    }
    has_won = record["decision"] == "better" and not set(BLOCKING_BEFORE_FORMAT_3) & set(record["warnings"])
    return record | {
        "winner": record["candidate"] if has_won else None,
        "deltas": deltas,
        "arms": [candidate],
        "ranking": [0],
        "baseline_sample": baseline,
        "targets": [record["target"]] if record["target"] else [],
        # It did not say where a planned size came from, but --planned gave both arms the same.
        "planned": sample["planned"] if sample["planned"] == baseline["planned"] else None,
        "format_1": words,
    }


def _upgrade_delta(delta: dict[str, Any]) -> dict[str, Any]:
    change = None if None in (delta["base"], delta["cand"]) else delta["cand"] - delta["base"]
    return delta | {"change": change, "moved": delta["verdict"] in ("improved", "regressed")}
