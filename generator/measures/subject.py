"""Which policy a report is about."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

from msgspec import Struct

from generator import limits
from generator.errors import CrewriftError
from generator.model.episode import policy_name, policy_order
from generator.model.tables import Tables
from generator.text import listing


def seated(tables: Tables, numbers: Iterable[int] | None = None) -> list[str]:
    """Every policy version in an episode that ran, among the episodes with these numbers or among all."""
    import numpy as np

    codes, every_label = tables.codes("seats", "policy")
    in_them = np.isin(tables.array("seats", "episode"), _that_ran(tables, numbers))
    labels = list(compress(every_label, np.bincount(codes[in_them])))
    if len(labels) > limits.POLICIES:
        raise CrewriftError(f"These episodes have {len(labels):,} policies, past the limit of {limits.POLICIES:,}.")
    return sorted(labels, key=policy_order)


def _that_ran(tables: Tables, numbers: Iterable[int] | None = None) -> list[int]:
    """Which of the episodes with these numbers ran, or which of all."""
    rows = tables.episodes
    numbers = range(len(rows)) if numbers is None else numbers
    return [number for number in numbers if rows[number].cause is None or tables.ran(number)]


def versions(subject: str, labels: Iterable[str]) -> list[str]:
    """The labels that `NAME` or `NAME:vN` covers."""
    return [label for label in labels if subject in (label, policy_name(label))]


def choices(asked: str, labels: list[str]) -> str:
    """The labels in words, for an error. Other versions of the name that was asked for come first."""
    return listing(sorted(labels, key=lambda label: policy_name(label) != policy_name(asked)))


class Wanted(Struct, frozen=True):
    """What the user said about the subject."""

    policy: str | None = None
    version: str | None = None
    default: str | None = None
    """The archive's, which counts only where it played."""

    def among(self, labels: list[str], otherwise: Callable[[], str | None]) -> str | None:
        """The subject, as `NAME` or `NAME:vN`: the one asked for, else the default if it played, else `otherwise()`."""
        subject = self.policy or self._default_among(labels) or otherwise()
        if self.version is not None:
            named = f"{policy_name(subject or '')}:v{self.version.removeprefix('v')}"
            if not subject or self.policy not in (None, policy_name(named), named):
                raise CrewriftError(
                    f"--version needs --policy NAME, without a version. The policies are {listing(labels)}."
                )
            subject = named
        if subject and not versions(subject, labels):
            raise CrewriftError(f"No policy {subject} played here. The policies are {choices(subject, labels)}.")
        return subject

    def _default_among(self, labels: list[str]) -> str | None:
        """The default as the episodes spell it, which may differ in case. None when it did not play."""
        if not self.default:
            return None
        names = {*labels, *map(policy_name, labels)}
        spellings = sorted(name for name in names if name.casefold() == self.default.strip().casefold())
        if len(spellings) > 1 and self.default not in spellings:
            raise CrewriftError(
                f"The archive's policy, {self.default}, could be {' or '.join(spellings)}. Name one with --policy."
            )
        return self.default if self.default in spellings else next(iter(spellings), None)


def own_slots(policies: Sequence[str], wanted: Wanted) -> list[int]:
    """The subject's seats in an episode with these policies by slot, or every seat where there is no subject."""
    subject = wanted.among(sorted(set(policies), key=policy_order), lambda: None)
    return [slot for slot, label in enumerate(policies) if not subject or versions(subject, [label])]


def most_frequent(tables: Tables, labels: list[str]) -> str | None:
    """The one policy name in strictly the most episodes."""
    names, games = {label: policy_name(label) for label in labels}, Counter[str]()
    for seating, episodes in Counter(map(tables.seatings.__getitem__, _that_ran(tables))).items():
        for name in set(map(names.__getitem__, seating)):
            games[name] += episodes
    top = games.most_common(2)
    return top[0][0] if top and (len(top) == 1 or top[0][1] > top[1][1]) else None
