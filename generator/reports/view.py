"""A report as its templates see it, and its pages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from generator.archive.reasons.matching import Words
from generator.archive.records.schema import Record
from generator.errors import BadFile
from generator.measures import story
from generator.measures.census import census_in_words
from generator.measures.figures import Flagged, Norms
from generator.model.rows import EpisodeRow
from generator.rendering import paths
from generator.rendering.paths import Pages
from generator.rendering.prose.passages import Prose
from generator.rendering.spreadsheet import BYTE_ORDER_MARK, Cells, to_csv
from generator.rendering.templates import Templates
from generator.reports.episode import chart_data as game_charts
from generator.reports.episode.game import Game
from generator.reports.kinds import default_title


@dataclass(frozen=True)
class Entry:
    """An episode in a report's lists."""

    report: "Report"
    index: int
    row: EpisodeRow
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
        seats = self.report.record.stored.tables.seats(self.index)
        return story.culprits([seat.policy for seat in seats], [seat.slot for seat in seats if seat.at_fault])

    @property
    def arm(self) -> int:
        return self.flagged.arm if self.flagged else self.report.record.stored.tables.first_arm[self.index]

    @cached_property
    def game(self) -> Game:
        stored, subjects = self.report.record.stored, self.report.subjects_in(self.arm)
        seats = stored.tables.seats(self.index)
        first = [self.flagged.slot] if self.flagged and self.flagged.slot is not None else []
        own = list(dict.fromkeys(first + [seat.slot for seat in seats if seat.policy in subjects]))
        return Game(self.row, seats, own, stored.timeline(self.index), stored.game_map(self.index))

    @property
    def norms(self) -> Norms | None:
        if self.row.cause or not self.game.own_slots:
            return None
        seat = self.game.own[0]
        wanted = seat.policy, seat.role, self.arm
        return next((n for n in self.report.record.figures.norms if (n.policy, n.role, n.arm) == wanted), None)


@dataclass(frozen=True)
class Report(ABC):
    """What the pages of every kind of report share. Each kind has a subclass."""

    templates: ClassVar[str]
    """Its folder in site_templates/, which holds page.md.j2 and summary.md.j2."""
    record: Record
    words: Words
    prose: Prose
    edit_url: str | None = None
    broken: BadFile | None = None
    """Why the reasons file could not be read, in a preview that goes on without it."""
    site_url: str | None = None
    """Where the site is published, for the links of an exported page."""
    single_file: bool = False
    trimmed: bool = False
    """Whether only its shortlisted and annotated episodes have pages, as in an old report under `full_reports`."""
    has_gzipped_record: bool = False
    """Whether the site has only the figures at the record's address, and the whole record compressed beside them."""

    @property
    def title(self) -> str:
        return self.text("title") or default_title(self.record.head)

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
        """The episodes with pages, in reading order. One whose tracks are stored keeps its page."""
        shortlist = [entry.index for entry in self.shortlist]
        if self.single_file or self.trimmed:
            return dict.fromkeys([*shortlist, *self.prose.linked_episodes])
        stored = self.record.stored
        told = [i for i, row in enumerate(stored.rows) if row.identity in stored.details and not row.cause]
        flagged = [index for index, item in self.flagged.items() if item.page]
        return dict.fromkeys([*shortlist, *flagged, *told, *self.prose.linked_episodes])

    @cached_property
    def others(self) -> list[int]:
        listed = {entry.index for entry in self.shortlist}
        return [index for index in dict.fromkeys([*self.paged, *self.flagged]) if index not in listed]

    @cached_property
    def excluded(self) -> list[int]:
        return [index for index, row in enumerate(self.record.stored.rows) if row.cause]

    @property
    def template(self) -> str:
        return f"{self.templates}/page.md.j2"

    @property
    def headlines(self) -> list[str]:
        """What the report found, in a sentence or two. The page, the home page and the terminal lead with it."""
        return self.record.figures.headlines

    def subjects_in(self, arm: int) -> list[str]:
        """The policy versions that the report is about in this arm."""
        return self.record.head.card.versions

    @abstractmethod
    def spreadsheet(self) -> Iterator[Cells]:
        """The report's main table, with its headings first."""

    @property
    def csv(self) -> str:
        return BYTE_ORDER_MARK + to_csv(self.spreadsheet())

    @cached_property
    def episode_pages(self) -> dict[str, tuple[Entry | None, Entry, Entry | None]]:
        """By path, each episode page's entry between the ones before and after it."""
        entries = list(map(self.entry, self.paged))
        trios = zip([None, *entries], entries, [*entries[1:], None], strict=False)
        return {f"{paths.report_folder(self.record.head)}/{trio[1].stem}.md": trio for trio in trios}


def page_paths(report: Report) -> list[str]:
    """The report's own page, its CSV and its episodes' pages, relative to content/."""
    head = report.record.head
    return [paths.report_page(head), f"{paths.report_folder(head)}/{paths.CSV}", *report.episode_pages]


def render_page(report: Report, path: str, templates: Templates) -> str:
    """One of the report's `page_paths`."""
    if path == paths.report_page(report.record.head):
        return templates.page(report.template, path, report=report, game_charts=game_charts)
    if path not in report.episode_pages:
        return report.csv
    before, entry, after = report.episode_pages[path]
    values = {"entry": entry, "before": before, "after": after, "game_charts": game_charts}
    return templates.page("episode/page.md.j2", path, report=report, **values)


def report_pages(report: Report, templates: Templates) -> Pages:
    return {path: render_page(report, path, templates) for path in page_paths(report)}


def report_summary(report: Report, terminal: Templates) -> str:
    """The few lines that a command prints about a report."""
    return terminal.render(f"{report.templates}/summary.md.j2", report=report).strip()
