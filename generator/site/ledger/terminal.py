"""A policy's version log as plain rows, for `crewrift-gen show --policy`."""

from collections.abc import Iterator

from generator.archive.layout import Archive
from generator.archive.records.storage import heads
from generator.errors import CrewriftError, Warn
from generator.model.episode import ROLES, policy_name
from generator.rendering.prose.excerpts import excerpt_text
from generator.site.ledger.result_cache import ResultCache
from generator.site.ledger.versions import LogEntry, Policy, Version, all_policies
from generator.site.listed import list_reports
from generator.stats.types import Estimate
from generator.text import count, day, nearest_hint, percent, whole

_LONGEST_HYPOTHESIS = 160


def ledger_rows(archive: Archive, name: str, warn: Warn) -> list[list[str]]:
    """The log of a policy, or of one version such as `crewborg:v70`, with the headings as its first row.

    A column that is empty in every row is left out. Raises CrewriftError if no report has the name.
    """
    results = ResultCache(archive)
    policies = all_policies(archive, list_reports(archive, heads(archive, warn), warn), results)
    results.trim()
    rows = [
        row
        for policy in policies
        if policy.name == policy_name(name)
        for part in policy.by_game
        for version in part.versions
        if name in (policy.name, version.label)
        for row in _rows(part, version)
    ]
    if not rows:
        known = [label for policy in policies for label in (policy.name, *(each.label for each in policy.versions))]
        raise CrewriftError(f"No report has the policy {name}. {nearest_hint(name, known) if known else ''}".strip())
    headings = [heading for heading in rows[0] if any(row.get(heading) for row in rows)]
    return [headings, *([row.get(heading, "") for heading in headings] for row in rows)]


def _rows(policy: Policy, version: Version) -> Iterator[dict[str, str]]:
    """The version's own row, and then those of its earlier runs and its probes."""
    crashes = f", and {count(version.crashes, 'crash', 'crashes')}" if version.crashes else ""
    yield {
        "Version": version.label,
        "Game": policy.game or "",
        "First game": day(version.first),
        "Games": f"{whole(version.games)}{crashes}",
        **{f"Won as {role}": _wins(version.wins[role]) for role in ROLES},
        **_logged(policy, version, version.entries[0]),
    }
    for entry in version.entries[1:]:
        yield {"Version": f"{version.label} (earlier)", **_logged(policy, version, entry)}
    for entry in version.probes:
        assert entry.judgement
        yield {"Version": f"{entry.judgement.policy} (a probe)", **_logged(policy, version, entry)}


def _logged(policy: Policy, version: Version, entry: LogEntry) -> dict[str, str]:
    report, judgement = entry
    if judgement:
        decision = f"{judgement.decision_label} {entry.context(policy.name)}"
    else:
        decision = "the baseline" if report.baseline and version.label in report.names_of(report.baseline) else ""
    is_about_it = judgement or (not report.judgements and version.label in report.card.versions)
    return {
        "Decision": decision,
        "Caveats": " ".join(report.caveats(judgement)) if judgement else "",
        "Verdict": report.verdict_text if is_about_it else "",
        "Hypothesis": excerpt_text(report.card.hypothesis, _LONGEST_HYPOTHESIS) if judgement else "",
        "Report": report.head.name,
    }


def _wins(rate: Estimate) -> str:
    return "" if rate.value is None else f"{whole(rate.total)} of {whole(rate.over)} ({percent(rate.value)})"
