"""A plan's file to a Plan. Whatever is not understood is an error, so that a misspelt guard can never pass."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from generator import limits, safe_yaml
from generator.archive.credentials import ADVICE, credential_line
from generator.archive.layout import Archive
from generator.archive.plans.commits import history_of, with_line_feeds
from generator.errors import BadFile, BadMetric, CrewriftError
from generator.experiment.plans.bounds import read_bounds
from generator.experiment.plans.fields import PlanValue
from generator.experiment.plans.names import resolve_metric
from generator.experiment.plans.schema import Bounds, Plan
from generator.files import read_text
from generator.measures.declared import Declared
from generator.measures.figures import Scope
from generator.measures.metrics import METRICS, OPS, OPS_KEY, generated_among
from generator.measures.own_metrics import declared_info
from generator.text import one_line

_KEYS = ("hypothesis", "episodes", "up_to", "primary", "guards", "mechanism", "metrics")
_CHOICES = {
    "direction": ("higher", "lower"),
    "role": ("crew", "imposter", "both", "all"),
    "kind": ("rate", "mean"),
    "may_be_zero": ("true", "false"),
}
_METRIC_EXAMPLE = "nearly_done: {sql: tasks >= 7}"
_SYNTAX_HINT = "write a role with no space, as in ejected_rate:imposter, and put quotes around text with a colon"


def read_plan(archive: Archive, path: Path) -> Plan:
    """The plan in this file, with its history in git. Raises BadFile, with the line, for any mistake in it."""
    saved = read_text(path, encoding="utf-8")
    plan = parse_plan(saved, path, archive.config.settings.metrics)
    place = Path(os.path.abspath(path))
    name = place.relative_to(archive.root).as_posix() if place.is_relative_to(archive.root) else place.name
    periods, shallow = history_of(path, saved)
    first = periods[0][0] if periods else None
    return replace(plan, name=one_line(name), committed_at=first, periods=periods, shallow=shallow)


def parse_plan(
    text: str, path: Path, declared: Mapping[str, Declared], rates: Mapping[str, bool] | None = None
) -> Plan:
    """The plan that a text states. `declared` are the metrics of mkdocs.yml, which the plan may name too.

    Whether some of a user's metrics are rates shows only in their values. Once that is known, pass it as
    `rates`, to have the bounds on these metrics checked as well.
    """
    text = with_line_feeds(text)
    if line := credential_line(text):  # a record keeps the whole text, and is published
        raise BadFile(path, ADVICE, line)
    fields = _sections(text, path)
    given = {key: field for key, field in fields.items() if not field.is_empty}

    metrics = _Metrics(declared)
    own = given["metrics"].entries(_METRIC_EXAMPLE) if "metrics" in given else {}
    declarations = {key: metrics.declare(field) for key, field in own.items()}
    metrics.rates |= {key: rate for key, rate in (rates or {}).items() if metrics.rates.get(key) is None}
    episodes = _episodes(given["episodes"]) if "episodes" in given else None
    return Plan(
        name=path.name,
        text=text,
        hypothesis=one_line(given["hypothesis"].text()) if "hypothesis" in given else "",
        episodes=episodes,
        up_to=_up_to(given["up_to"], episodes) if "up_to" in given else None,
        primary=_primary(given["primary"], metrics) if "primary" in given else [],
        guards=_checks(given["guards"], metrics) if "guards" in given else {},
        mechanism=_checks(given["mechanism"], metrics) if "mechanism" in given else {},
        metrics=declarations,
    )


def at_declaration(error: BadMetric, plan: Plan | None, path: Path | None = None) -> BadFile:
    """The error at the place that declares its metric: the plan's line, or else mkdocs.yml."""
    if plan is None or error.key not in plan.metrics:
        return BadFile("mkdocs.yml", str(error))
    declarations = _sections(plan.text, path or Path(plan.name))["metrics"].entries(_METRIC_EXAMPLE)
    return declarations[error.key].error(str(error))


def _sections(text: str, path: Path) -> dict[str, PlanValue]:
    # Text that is pasted from a web page has no-break spaces, which YAML does not take for spaces.
    node = safe_yaml.compose(text.replace("\N{NO-BREAK SPACE}", " "), path, _SYNTAX_HINT)
    if node is None:
        raise BadFile(path, "is empty. `crewrift-gen plan NAME` writes a plan to start from.", 1)
    return PlanValue(path, node, "A plan", safe_yaml.line_of(node)).known_entries("key", _KEYS, "primary: [kills_mean]")


class _Metrics:
    """The metrics that a plan may name."""

    def __init__(self, declared: Mapping[str, Declared]) -> None:
        self.info = {metric.key: metric.info for metric in METRICS} | {OPS_KEY: OPS}
        self.rates: dict[str, bool | None] = {key: info.rate for key, info in self.info.items()}
        """Whether each is a rate, or None if only its values can tell."""
        for key, declaration in declared.items():
            try:
                self._add(key, declaration)
            except BadMetric as error:
                raise at_declaration(error, None) from None

    def _add(self, key: str, declaration: Declared) -> None:
        self.info[key] = declared_info(key, declaration)
        is_settled = not self.info[key].own or declaration.kind or (declaration.log_event and not declaration.per)
        self.rates[key] = self.info[key].rate if is_settled else None

    def declare(self, field: PlanValue) -> Declared:
        """Read one of the plan's own metrics, and add it."""
        parts = field.known_entries("setting", Declared.__struct_fields__, f"{field.name}: {{sql: tasks >= 7}}")
        values: dict[str, Any] = {
            key: part.choice(_CHOICES[key]) if key in _CHOICES else part.text() for key, part in parts.items()
        }
        values["may_be_zero"] = values.get("may_be_zero") == "true"
        try:
            declaration = Declared(**values)
            self._add(field.name, declaration)
        except ValueError as error:
            raise field.error(f"The metric {field.name} cannot be used: {error}.") from None
        except BadMetric as error:
            raise field.error(str(error)) from None
        return declaration

    def resolve(self, written: str, field: PlanValue) -> tuple[str, str, tuple[Scope, ...]]:
        """A metric's name as a plan stores it, its key, and the roles that it covers."""
        for key, info in generated_among([written]).items():
            self.info.setdefault(key, info)
            self.rates.setdefault(key, info.rate)
        try:
            key, roles = resolve_metric(written, self.info)
        except CrewriftError as error:
            raise field.error(str(error)) from None
        return key if written == key else f"{key}:{roles[0]}", key, roles


def _episodes(field: PlanValue) -> int:
    written = field.text()
    is_whole = re.fullmatch(r"\d{1,9}(\.0)?|\d{1,3}([,_ ]\d{3})", written)
    episodes = int(re.sub(r"\D", "", written.removesuffix(".0"))) if is_whole else 0
    if not 1 <= episodes <= limits.EPISODES:
        raise field.error(f"{field.name} must be a whole number from 1 to {limits.EPISODES:,}, not {written}.")
    return episodes


def _up_to(field: PlanValue, episodes: int | None) -> int:
    up_to = _episodes(field)
    if episodes is None:
        raise field.error("up_to needs `episodes` beside it, which is the size of the first look.")
    if up_to < episodes:
        raise field.error(f"up_to is the size of the last look, so it cannot be under the {episodes:,} of the first.")
    return up_to


def _primary(field: PlanValue, metrics: _Metrics) -> list[str]:
    names = []
    covered: set[tuple[str, Scope]] = set()
    for written, item in _primaries_as_written(field):
        name, key, roles = metrics.resolve(written, item)
        if metrics.info[key].better is None:
            raise item.error(
                f"{key} has no better side, so it cannot be a primary as it is. "
                f"Under metrics, give {key} `direction: higher` or `direction: lower`."
            )
        if covered & (pairs := {(key, role) for role in roles}):
            raise item.error(f"{key} is a primary twice. Keep one.")
        covered |= pairs
        names.append(name)
    return names


def _primaries_as_written(field: PlanValue) -> list[tuple[str, PlanValue]]:
    """Also reads `a, b` without brackets, and `metric: role` with a space, which YAML takes for a mapping."""
    written = []
    for item in field.items():
        if item.is_mapping:
            written += [(f"{key}:{role.text()}", role) for key, role in item.entries("kills_mean").items()]
        else:
            written += [(one_line(name), item) for name in item.text().split(",")]
    return written


def _checks(section: PlanValue, metrics: _Metrics) -> dict[str, Bounds]:
    """The guards, or the mechanism checks."""
    checks: dict[str, Bounds] = {}
    for written, field in section.entries("vote_accuracy: {at_least: 60%}").items():
        if written in (*_KEYS, *Bounds.__struct_fields__) and written not in metrics.info:
            raise field.error(f"`{written}` stands where a metric should, under {section.name}. Check its indentation.")
        name, key, _ = metrics.resolve(written, field)
        if name in checks:
            raise field.error(f"{name} is under {section.name} twice. Put all its bounds in one place.")
        checks[name] = read_bounds(field, metrics.rates[key])
    return checks
