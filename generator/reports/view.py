"""A report as its templates see it, and its pages."""

from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from generator.archive.reasons.matching import Words
from generator.archive.records.schema import Record, Row
from generator.errors import BadFile
from generator.measures import story
from generator.measures.census import census_in_words
from generator.measures.figures import AbFigures, Flagged, Norms
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.templates import Templates
from generator.reports.episode.game import Game
from generator.reports.table_csv import table_csv


@dataclass(frozen=True)
class Entry:
    """An episode in a report's lists."""

    report: "Report"
    index: int
    row: Row
    flagged: Flagged | None

    @property
    def reason(self) -> str | None:
        return self.report.words.episodes.get(self.index)

    @property
    def replay(self) -> str | None:
        return self.flagged.viewer_url if self.flagged else self.report.record.stored.link(self.row)

    @property
    def stem(self) -> str:
        return paths.episode_stem(self.row)

    @property
    def href(self) -> str | None:
        if self.index not in self.report.paged:
            return None
        return f"#episode-{self.stem}" if self.report.single_file else f"{self.stem}.md"

    @property
    def culprits(self) -> str:
        return story.culprits(self.report.record.stored.policies(self.row), self.row.at_fault)

    @property
    def arm(self) -> int:
        return self.flagged.arm if self.flagged else self.row.arm

    @cached_property
    def game(self) -> Game:
        record = self.report.record
        stored, versions = record.stored, record.head.card.versions
        policies, told = stored.policies(self.row), stored.timelines.get(self.row.identity)
        subjects = [versions[self.arm]] if record.head.kind == "ab" else versions
        first = [self.flagged.slot] if self.flagged and self.flagged.slot is not None else []
        own = list(dict.fromkeys(first + [slot for slot, policy in enumerate(policies) if policy in subjects]))
        game_map = stored.maps[told.map] if told and told.map is not None else None
        return Game(self.row, policies, own, told.timeline if told else None, game_map)

    @property
    def norms(self) -> Norms | None:
        if self.row.cause or not self.game.own_slots:
            return None
        seat = self.game.own[0]
        wanted = seat.policy, seat.role, self.arm
        return next((n for n in self.report.record.figures.norms if (n.policy, n.role, n.arm) == wanted), None)


@dataclass(frozen=True)
class Report:
    record: Record
    words: Words
    edit_url: str | None = None
    broken: BadFile | None = None
    """Why the reasons file could not be read, in a preview that goes on without it."""
    single_file: bool = False

    @property
    def title(self) -> str:
        return self.text("title") or self.record.head.default_title

    @property
    def census(self) -> str:
        return census_in_words(self.record.figures.episodes)

    def text(self, key: str) -> str:
        return self.words.reasons.text(key)

    def entry(self, index: int) -> Entry:
        return Entry(self, index, self.record.stored.rows[index], self.flagged.get(index))

    @cached_property
    def flagged(self) -> dict[int, Flagged]:
        return {item.row: item for item in self.record.figures.flagged}

    @cached_property
    def shortlist(self) -> list[Entry]:
        """Episodes with a written reason always have a place."""
        chosen = [index for index, item in self.flagged.items() if item.place]
        chosen.sort(key=lambda index: self.flagged[index].place)
        return [self.entry(index) for index in dict.fromkeys([*chosen, *self.words.episodes])]

    @cached_property
    def paged(self) -> dict[int, None]:
        """The episodes with pages, in reading order. A stored timeline keeps its page."""
        shortlist = [entry.index for entry in self.shortlist]
        if self.single_file:
            return dict.fromkeys(shortlist)
        stored = self.record.stored
        told = [i for i, row in enumerate(stored.rows) if row.identity in stored.timelines and not row.cause]
        return dict.fromkeys([*shortlist, *(index for index, item in self.flagged.items() if item.page), *told])

    @cached_property
    def others(self) -> list[int]:
        listed = {entry.index for entry in self.shortlist}
        return [index for index in dict.fromkeys([*self.paged, *self.flagged]) if index not in listed]

    @property
    def side_by_side(self) -> list[tuple[str, tuple[Entry | None, ...]]]:
        """The shortlist in pairs, one from each arm, by what they were chosen as."""
        picks: dict[str, tuple[list[Entry], list[Entry]]] = {}
        for entry in self.shortlist:
            pick = entry.flagged.pick if entry.flagged and entry.flagged.pick else "Written about"
            picks.setdefault(pick, ([], []))[entry.arm].append(entry)
        return [(pick, pair) for pick, arms in picks.items() for pair in zip_longest(*arms)]

    @property
    def core_metrics(self) -> list[str]:
        return [key for key, info in self.record.figures.metrics.items() if info.family == "core"]

    @cached_property
    def excluded(self) -> list[int]:
        return [index for index, row in enumerate(self.record.stored.rows) if row.cause]

    @property
    def template(self) -> str:
        return "comparison/page.md.j2" if isinstance(self.record.figures, AbFigures) else "batch/page.md.j2"


def report_pages(report: Report, templates: Templates) -> Pages:
    head = report.record.head
    folder, path = paths.report_folder(head), paths.report_page(head)
    pages = {
        path: templates.page(report.template, path, report=report),
        f"{folder}/{paths.CSV}": table_csv(report.record),
    }
    entries = [None, *map(report.entry, report.paged), None]
    for before, entry, after in zip(entries, entries[1:], entries[2:], strict=False):
        assert entry is not None
        path = f"{folder}/{entry.stem}.md"
        pages[path] = templates.page("episode/page.md.j2", path, report=report, entry=entry, before=before, after=after)
    return pages
