"""How a user declares a metric of their own in mkdocs.yml."""

from typing import Literal

from msgspec import Struct


class Declared(Struct, frozen=True, forbid_unknown_fields=True):
    direction: Literal["higher", "lower"]
    label: str | None = None
    role: Literal["crew", "imposter", "both", "all"] = "both"
    kind: Literal["rate", "mean"] | None = None
    """By default, whole numerators within their denominators are a rate, and anything else is a mean."""
