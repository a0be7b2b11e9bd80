"""The batch report's entry in the list of kinds."""

from typing import TYPE_CHECKING

from generator.archive.records.schema import Card
from generator.reports.batch.schema import BatchFigures
from generator.reports.kind import Kind, keys
from generator.text import listing

if TYPE_CHECKING:
    from generator.reports.view import Report


def _default_title(card: Card) -> str:
    return f"{listing(card.versions, most=3) or 'The field'} in {listing(card.folders, most=2)}"


def _view() -> type["Report"]:
    from generator.reports.batch.view import BatchReport

    return BatchReport


_ROLE_KEYS = keys("seats wins rating", metrics={"*": keys("value ci")})
_POLICY_KEYS = {"*": keys("ops_failures pooled_over", crew=_ROLE_KEYS, imposter=_ROLE_KEYS)}
_PUBLIC_KEYS = keys(
    "subject episodes findings matchups",
    policies=_POLICY_KEYS,
    games=keys("name clean matchups", policies=_POLICY_KEYS),
    flagged=keys("episode_dir episode_id flags draft viewer_url"),
)

BATCH = Kind(BatchFigures, _PUBLIC_KEYS, _default_title, _view)
