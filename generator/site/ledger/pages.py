"""Each policy's page, and their index."""

from collections.abc import Mapping

from generator.archive.layout import Archive
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates
from generator.site.ledger.history import History
from generator.site.ledger.remembering import Memory
from generator.site.ledger.trend import trend_drawings
from generator.site.ledger.versions import Policy
from generator.site.listed import Listed


def policy_pages(
    archive: Archive, listed: Mapping[str, Listed], templates: Templates, only: str | None = None
) -> Pages:
    """The policies' pages and their index, or `only` the one at this path, if there is one."""
    memory = Memory(archive)
    history = History(archive, memory).by_policy([report.head for report in listed.values()])
    policies = [Policy(name, appearances, listed) for name, appearances in history.items()]
    wanted = {path: policy for policy in policies if only in (None, path := f"policies/{policy.file}")}
    trends = trend_drawings(archive, memory, list(wanted.values()))
    memory.trim()
    pages = {
        path: templates.page("indexes/policy.md.j2", path, policy=policy, trend=trends.get(policy.name))
        for path, policy in wanted.items()
    }
    if only in (None, paths.POLICIES):
        pages[paths.POLICIES] = templates.page("indexes/policies.md.j2", paths.POLICIES, policies=policies)
    return pages
