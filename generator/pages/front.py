"""The pages that span reports: the home page, the indexes, the policies' histories and the glossary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from generator.analysis import flags, metrics
from generator.analysis.figures import Tally
from generator.archive.history import Appearance, ByRole, history
from generator.archive.layout import Archive
from generator.archive.record import Head
from generator.episodes.episode import policy_name, policy_order
from generator.pages import paths
from generator.pages.report import Pages
from generator.pages.templates import Templates


@dataclass(frozen=True)
class Listed:
    head: Head
    title: str

    @cached_property
    def path(self) -> str:
        return paths.report_page(self.head)

    @property
    def filters(self) -> dict[str, list[str]]:
        card = self.head.card
        played = {label for arm in card.tallies for label in arm}
        policies = sorted({*played, *map(policy_name, played)})
        return {"policy": policies, "flag": card.flags, "decision": [card.decision] if card.decision else []}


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


def front_pages(archive: Archive, reports: Sequence[Head], titles: Mapping[str, str], templates: Templates) -> Pages:
    """`reports` come latest first."""
    listed = {head.name: Listed(head, titles.get(head.name) or head.default_title) for head in reports}
    kinds = {kind: [item for item in listed.values() if item.head.kind == kind] for kind in paths.FOLDERS}
    policies = [PolicyHistory(name, appearances) for name, appearances in history(archive, reports).items()]
    pages: Pages = {}

    def add(path: str, template: str, **values: object) -> None:
        pages[path] = templates.page(template, path, **values)

    add("index.md", "home.md.j2", batches=kinds["batch"], runs=kinds["ab"])
    for kind, folder in paths.FOLDERS.items():
        add(f"{folder}/index.md", "index.md.j2", kind=kind, reports=kinds[kind])
    add("policies/index.md", "policies.md.j2", policies=policies)
    for policy in policies:
        add(f"policies/{policy.file}", "policy.md.j2", policy=policy, listed=listed)
    add(paths.GLOSSARY, "glossary.md.j2", metrics=metrics, flags=flags, own=archive.config.settings.metrics)
    return pages
