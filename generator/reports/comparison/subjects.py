"""Which policy each arm of a comparison is about."""

from collections.abc import Sequence

from generator.errors import CrewriftError
from generator.measures.subject import choices, seated, versions
from generator.model.episode import UNKNOWN_POLICY, policy_name
from generator.model.tables import Tables
from generator.text import listing

NAME_SEPARATOR = ","
"""Between the names of one build that was uploaded several times."""


def arm_names(tables: Tables, asked: Sequence[str | None]) -> list[list[str]]:
    """The labels of each arm's build, the baseline's first: those named, else the one that the other folder lacks."""
    labels = [[label for label in seated(tables, arm) if label != UNKNOWN_POLICY] for arm in tables.arms]
    options = ["--baseline", *["--candidate"] * (len(labels) - 1)]
    named = list(map(_named_versions, asked, labels, options))
    found = _settle(labels[0], labels[1:], [names[0] if names else None for names in named])
    return [names or [label] for names, label in zip(named, found, strict=True)]


def _settle(base: list[str], others: Sequence[list[str]], given: Sequence[str | None]) -> list[str]:
    """One version for each arm. `base` and `others` are the labels in each arm's folder."""
    baseline, *named = given

    def readings(baseline: str | None) -> list[list[tuple[str, str]]]:
        return [_possible_pairs(base, labels, baseline, name) for labels, name in zip(others, named, strict=True)]

    # One folder that leaves no doubt about the baseline settles it for the others.
    baseline = baseline or next((pairs[0][0] for pairs in readings(None) if len(pairs) == 1), None)
    found = readings(baseline)
    for number, (pairs, labels) in enumerate(zip(found, others, strict=True), 1):
        if len(pairs) != 1:
            raise CrewriftError(_undecided(base, labels, f"candidate {number}" if len(others) > 1 else "the candidate"))
    return [found[0][0][0], *(pairs[0][1] for pairs in found)]


def _possible_pairs(
    base: list[str], cand: list[str], baseline: str | None, candidate: str | None
) -> list[tuple[str, str]]:
    baselines = [baseline] if baseline else [label for label in base if label not in cand]
    candidates = [candidate] if candidate else [label for label in cand if label not in base]
    pairs = [(a, b) for a in baselines for b in candidates]
    if len(pairs) > 1:
        return [(a, b) for a, b in pairs if policy_name(a) == policy_name(b)]
    if not pairs and (named := baseline or candidate):
        # Nothing is new in the other folder, so the named policy meets its other version there, or else itself.
        same_name = versions(policy_name(named), cand if baseline else base)
        return [(baseline or other, candidate or other) for other in [p for p in same_name if p != named] or same_name]
    return pairs


def _named_versions(asked: str | None, labels: list[str], option: str) -> list[str]:
    """The versions that an option names. A policy whose own name has a comma is still that policy."""
    if asked is None:
        return []
    names = [asked] if versions(asked, labels) else [name.strip() for name in asked.split(NAME_SEPARATOR)]
    return list(dict.fromkeys(_named_version(name, labels, option) for name in list(filter(None, names)) or [asked]))


def _named_version(asked: str, labels: list[str], option: str) -> str:
    found = versions(asked, labels)
    if not found:
        there = choices(asked, labels)
        raise CrewriftError(f"{option} {asked} did not play in its folder. The policies there are {there}.")
    if len(found) > 1:
        raise CrewriftError(f"{option} {asked} covers {listing(found)} in its folder. Name one version.")
    return found[0]


def _undecided(base: list[str], cand: list[str], which: str) -> str:
    return (
        "The arms do not differ in exactly one policy version, so name them with --baseline and --candidate.\n"
        f"Only in the baseline's folder: {listing([p for p in base if p not in cand]) or 'none'}.\n"
        f"Only in {which}'s folder: {listing([p for p in cand if p not in base]) or 'none'}.\n"
        f"In both: {listing([p for p in base if p in cand]) or 'none'}."
    )
