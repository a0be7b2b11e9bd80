"""The pages that span reports: the home page, the indexes and the glossary."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from generator.archive.layout import Archive
from generator.archive.records.schema import Head
from generator.measures import flags, metrics
from generator.model.episode import policy_name
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates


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
        return {"policy": policies, "flag": card.flags, "decision": [card.standing] if card.decision else []}


def front_pages(archive: Archive, listed: Mapping[str, Listed], templates: Templates) -> Pages:
    """`listed` has the latest report first."""
    kinds = {kind: [item for item in listed.values() if item.head.kind == kind] for kind in paths.FOLDERS}
    pages: dict[str, tuple[str, dict[str, object]]] = {
        "index.md": ("indexes/home.md.j2", {"batches": kinds["batch"], "runs": kinds["ab"]}),
        paths.GLOSSARY: (
            "indexes/glossary.md.j2",
            {"metrics": metrics, "flags": flags, "own": archive.config.settings.metrics},
        ),
    }
    for kind, folder in paths.FOLDERS.items():
        pages[f"{folder}/index.md"] = "indexes/reports.md.j2", {"kind": kind, "reports": kinds[kind]}
    return {path: templates.page(template, path, **values) for path, (template, values) in pages.items()}
