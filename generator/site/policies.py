"""Each policy's history page, and their index."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from generator.archive.history import Appearance, ByRole, history
from generator.archive.layout import Archive
from generator.archive.records.schema import Head
from generator.measures.figures import Tally
from generator.model.episode import policy_name, policy_order
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates
from generator.site.indexes import Listed


@dataclass(frozen=True)
class PolicyHistory:
    name: str
    appearances: list[Appearance]
    """The oldest first."""

    @property
    def file(self) -> str:
        return paths.policy_file(self.name)

    @cached_property
    def versions(self) -> dict[str, ByRole]:
        """The latest first, each episode counted once."""
        totals: dict[str, ByRole] = {}
        for item in self.appearances:
            crew, imposter = totals.get(item.version, (Tally(), Tally()))
            totals[item.version] = crew + item.new[0], imposter + item.new[1]
        return {version: totals[version] for version in sorted(totals, key=policy_order, reverse=True)}

    @cached_property
    def reports(self) -> list[Head]:
        return list({item.report.name: item.report for item in reversed(self.appearances)}.values())

    @property
    def decisions(self) -> list[Head]:
        return [h for h in self.reports if h.kind == "ab" and self.name in map(policy_name, h.card.subjects)]


def policy_pages(archive: Archive, listed: Mapping[str, Listed], templates: Templates) -> Pages:
    reports = [item.head for item in listed.values()]
    policies = [PolicyHistory(name, appearances) for name, appearances in history(archive, reports).items()]
    pages = {paths.POLICIES: templates.page("indexes/policies.md.j2", paths.POLICIES, policies=policies)}
    for policy in policies:
        path = f"policies/{policy.file}"
        pages[path] = templates.page("indexes/policy.md.j2", path, policy=policy, listed=listed)
    return pages
