"""Metrics as plans name them: `key`, or `key:role`."""

from collections.abc import Mapping

from generator.errors import CrewriftError
from generator.measures.figures import MetricInfo, Scope
from generator.text import nearest_hint


def resolve_metric(name: str, metrics: Mapping[str, MetricInfo]) -> tuple[str, tuple[Scope, ...]]:
    """The key and the roles that a name stands for. Raises CrewriftError, with the nearest match, if there are none."""
    key, role = (name, None) if name in metrics or ":" not in name else map(str.strip, name.rsplit(":", 1))
    if key not in metrics:
        with_roles = [f"{known}:{role}" for known in metrics for role in metrics[known].roles]
        suggestions = with_roles if any(word in str(key) for word in (" crew", " imp")) else list(metrics)
        raise CrewriftError(f"There is no metric `{key}`. {nearest_hint(str(key), suggestions)}")
    roles = metrics[key].roles
    if role is None:
        return key, roles
    if role not in roles:
        hint = nearest_hint(f"{key}:{role}", [f"{key}:{known}" for known in roles])
        raise CrewriftError(f"{key} applies to {' and '.join(roles)}, not to `{role}`. {hint}")
    return key, tuple(known for known in roles if known == role)
