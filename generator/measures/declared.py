"""How a user declares a metric of their own, in mkdocs.yml or in a plan. Records store this type."""

from typing import Literal

from msgspec import Struct


class Declared(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Its values come from `sql`, from `log_event`, or else from each episode's metrics.json."""

    direction: Literal["higher", "lower"] | None = None
    """The better side. A metric without one is shown and can be checked, but cannot be a primary."""
    label: str | None = None
    role: Literal["crew", "imposter", "both", "all"] = "both"
    kind: Literal["rate", "mean"] | None = None
    """By default a condition is a rate, and so are whole numerators within their denominators. The rest are means."""
    sql: str | None = None
    """An expression over one row of `seats`."""
    per: str | None = None
    """The denominator of `sql` or `log_event`, also an expression. By default 1 for each seat."""
    log_event: str | None = None
    """The name of an event to count in the seat's telemetry."""
    may_be_zero: bool = False
    """Whether 0 for every seat is a true value. Otherwise it is taken for a misspelt name, and passes no check."""

    def __post_init__(self) -> None:
        for field in ("sql", "per", "log_event"):
            if (text := getattr(self, field)) is not None and not text.strip():
                raise ValueError(f"{field} is empty")
        if self.sql and self.log_event:
            raise ValueError("a metric has sql or log_event, and this has both")
        if self.per and not (self.sql or self.log_event):
            raise ValueError("per is a denominator, so it needs sql or log_event beside it")

    @property
    def only_role(self) -> Literal["crew", "imposter"] | None:
        """The one role that it applies to, or None if it applies to both."""
        return None if self.role in ("both", "all") else self.role
