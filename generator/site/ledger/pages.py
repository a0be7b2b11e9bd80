"""Each policy's page, and their index."""

from collections.abc import Mapping

from generator.archive.layout import Archive
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates
from generator.site.ledger.result_cache import ResultCache
from generator.site.ledger.trend import trend_drawings
from generator.site.ledger.versions import all_policies
from generator.site.listed import Listed


def policy_pages(
    archive: Archive, listed: Mapping[str, Listed], templates: Templates, only: str | None = None
) -> Pages:
    """The policies' pages and their index, or `only` the one at this path, if there is one."""
    results = ResultCache(archive)
    policies = all_policies(archive, listed, results)
    wanted = {path: policy for policy in policies if only in (None, path := f"policies/{policy.file}")}
    trends = iter(trend_drawings(archive, results, [part for policy in wanted.values() for part in policy.by_game]))
    results.trim()
    pages = {}
    for path, policy in wanted.items():
        its_trends = [(part, trend) for part in policy.by_game if (trend := next(trends))]
        pages[path] = templates.page("indexes/policy.md.j2", path, policy=policy, trends=its_trends)
    if only in (None, paths.POLICIES):
        pages[paths.POLICIES] = templates.page("indexes/policies.md.j2", paths.POLICIES, policies=policies)
    return pages
