"""An episode as the API lists it, and the part of that which may be kept on disk."""

import hashlib
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from generator.model.episode import ENDED_STATUSES
from generator.model.links import is_public
from generator.text import slug

_SECRET_KEY = re.compile(r"live_url|(?:.*[_-])?(?:tokens?|secrets?|password|api_key)", re.IGNORECASE)
# User info or a query is where an address carries its signature.
_SIGNED_URL = re.compile(r"://[^\s?@\"']{0,2000}[?@][^\s\"']*")


class ApiRow(Struct, frozen=True):
    """One entry of a list that the API returned, with whatever fields it had."""

    fields: dict[str, Any]

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def ended(self) -> bool:
        """Whether it completed, failed or was cancelled. An unknown status may still change."""
        return self.fields.get("status") in ENDED_STATUSES

    @property
    def completed(self) -> bool:
        return self.fields.get("status") == "completed"

    @property
    def has_seats(self) -> bool:
        """Whether the row says who played. A list's summaries do not."""
        return bool(self.fields.get("participants"))

    @property
    def created(self) -> datetime:
        """When it was created, or 1970 if the row does not say."""
        return instant(self.fields.get("created_at")) or datetime.fromtimestamp(0, UTC)

    @property
    def folder_name(self) -> str:
        """The same on every run, and one plain name whatever the server sent. The hash keeps like ids apart."""
        digest = hashlib.sha256(self.id.encode()).hexdigest()[:6]
        return f"{self.created:%Y%m%dT%H%M%S}_{slug(self.id, 13)}_{digest}"

    def storable(self, redact: Callable[[str], str]) -> dict[str, Any]:
        """The content of episode.json: no secrets, and a replay address only if it is public."""
        kept: dict[str, Any] = without_secrets(self.fields, redact)
        if not is_public(str(kept.get("replay_url"))):
            kept["replay_url"] = None
        return kept


def without_secrets(value: Any, redact: Callable[[str], str]) -> Any:
    """A JSON value less its seat tokens and live address, with every string redacted."""
    if isinstance(value, dict):
        return {key: without_secrets(item, redact) for key, item in value.items() if not _SECRET_KEY.fullmatch(key)}
    if isinstance(value, list):
        return [without_secrets(item, redact) for item in value]
    return redact(value) if isinstance(value, str) else value


def without_signed_urls(text: str) -> str:
    """The text with every address hidden that could carry a signature."""
    return _SIGNED_URL.sub("://[redacted]", text)


def instant(value: object) -> datetime | None:
    """An ISO 8601 time, in UTC if it has no zone. None for anything else."""
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
