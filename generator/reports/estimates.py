"""Every figure that a report holds, for `show --metrics` and the table `figures`."""

from collections.abc import Iterator

from generator.measures.figures import Figures, StoredEstimate
from generator.measures.metrics import OPS_KEY
from generator.reports.batch.schema import BatchFigures


def all_estimates(figures: Figures, policy: str, arm: int) -> Iterator[StoredEstimate]:
    """Those of a policy version in an arm. A batch stores a policy's own timeouts apart from its other metrics."""
    yield from figures.estimates(policy, arm)
    if isinstance(figures, BatchFigures) and policy in figures.policies:
        yield StoredEstimate(OPS_KEY, "all", figures.policies[policy].ops)
