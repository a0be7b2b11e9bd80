"""How a user declares a metric of their own, in mkdocs.yml or in a plan. Records store this type."""

from typing import Literal

from msgspec import Struct

_FORMS = ("query", "sql", "log_event")


class Declared(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Its values come from a query, of which `sql` and `log_event` are short forms, or else from metrics.json."""

    direction: Literal["higher", "lower"] | None = None
    """The better side. A metric without one is shown and can be checked, but cannot be a primary."""
    label: str | None = None
    role: Literal["crew", "imposter", "both", "all"] = "both"
    kind: Literal["rate", "mean"] | None = None
    """By default a condition is a rate, and so are whole numerators within their denominators. The rest are means."""
    query: str | None = None
    """One SELECT that gives `episode`, `slot` and `value`, and may give `per` and `tick`."""
    sql: str | None = None
    """An expression over one row of `seats`."""
    per: str | None = None
    """The denominator, also an expression over one row of `seats`. By default 1 for each seat."""
    log_event: str | None = None
    """The name of an event to count in the seat's telemetry."""
    may_be_zero: bool = False
    """Whether 0 for every seat is a true value. Otherwise it is taken for a misspelt name, and passes no check."""

    def __post_init__(self) -> None:
        for field in (*_FORMS, "per"):
            if (text := getattr(self, field)) is not None and not text.strip():
                raise ValueError(f"{field} is empty")
        forms = [form for form in _FORMS if getattr(self, form)]
        if len(forms) > 1:
            raise ValueError(
                f"a metric has one of query, sql and log_event, and this has both {forms[0]} and {forms[1]}"
            )
        if self.per and not forms:
            raise ValueError("per is a denominator, so it needs query, sql or log_event beside it")

    @property
    def only_role(self) -> Literal["crew", "imposter"] | None:
        """The one role that it applies to, or None if it applies to both."""
        return None if self.role in ("both", "all") else self.role

    @property
    def queries(self) -> dict[str, str]:
        """Each of its settings that stands for a query, written out as one. Its values come first, and `per` last."""
        queries = {}
        if self.query:
            queries["query"] = self.query
        if self.sql:
            queries["sql"] = self._over_seats(self.sql)
        if self.log_event:
            name = self.log_event.replace("'", "''")
            queries["log_event"] = (
                f"SELECT episode, slot, 1 AS value, tick FROM log WHERE event IN ('{name}', 'domain.{name}')"
            )
        if self.per:
            queries["per"] = self._over_seats(self.per)
        return queries

    def _over_seats(self, expression: str) -> str:
        # Only the role's seats are worked out, so that the others cannot make it fail. The line feed ends any comment.
        only_role = f" WHERE role = '{self.only_role}'" if self.only_role else ""
        return f"SELECT ({expression}\n) AS value, episode, slot FROM seats{only_role}"
