"""A report as its templates see it, and its pages."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from msgspec import Struct

from generator.archive.reasons.matching import WrittenWords
from generator.archive.records.schema import Record
from generator.errors import BadFile
from generator.measures.census import census_in_words
from generator.measures.figures import Figures, Flagged, Norms, Scope
from generator.measures.seats import Seats
from generator.model.timeline import GameMap, Role
from generator.rendering import paths
from generator.rendering.floor import trace_floor
from generator.rendering.paths import Pages
from generator.rendering.prose.passages import Prose
from generator.rendering.spreadsheet import BYTE_ORDER_MARK, Cells, to_csv
from generator.rendering.templates import Templates
from generator.reports.episode import chart_data, chronicle, replay_data, story, transcript
from generator.reports.episode.entry import Entry
from generator.reports.episode.routes import Routes, routes


class Report(Struct, frozen=True, dict=True):
    """What the pages of every kind of report share. Each kind has a subclass."""

    templates: ClassVar[str]
    """Its folder in site_templates/, which holds page.md.j2 and summary.md.j2."""
    record: Record
    words: WrittenWords
    prose: Prose
    default_title: str
    edit_url: str | None = None
    broken: BadFile | None = None
    """Why the reasons file could not be read, in a preview that goes on without it."""
    single_file: bool = False
    trimmed: bool = False
    """Whether only its shortlisted and annotated episodes have pages, as in an old report under `full_reports`."""
    just_made: bool = False
    """Whether this run made the record, so that its stored drafts are in today's wording."""
    has_gzipped_record: bool = False
    """Whether the site has only the figures at the record's address, and the whole record compressed beside them."""

    @property
    def title(self) -> str:
        """The title that a person wrote, or else the kind's own."""
        return self.text("title") or self.default_title

    @property
    def census(self) -> str:
        """How many episodes were found, and why any were excluded."""
        return census_in_words(self.record.figures.episodes)

    def text(self, key: str) -> str:
        """What a person wrote under one of the report's own keys, such as `verdict`."""
        return self.words.reasons.text(key)

    def entry(self, index: int) -> Entry:
        """An episode, by its number in the tables."""
        if index not in self._entries:
            stored, flagged = self.record.stored, self.flagged.get(index)
            arm = flagged.arm if flagged else stored.tables.first_arm[index]
            href = None
            if index in self.paged:
                stem = paths.episode_stem(stored.rows[index])
                href = f"#episode-{stem}" if self.single_file else f"{stem}.md"
            self._entries[index] = Entry(
                self.record,
                index,
                flagged,
                arm,
                self.subjects_in(arm),
                href,
                reason=self.words.episodes.get(index),
                prose=self.prose,
                edit_url=self.edit_url,
                has_fresh_draft=self.just_made,
                paged_seats=lambda: self._paged_seats,
            )
        return self._entries[index]

    @cached_property
    def _paged_seats(self) -> Seats:
        return Seats(self.record.stored.tables, self.paged)

    @cached_property
    def _entries(self) -> dict[int, Entry]:
        return {}

    @cached_property
    def flagged(self) -> dict[int, Flagged]:
        """The episodes that the report chose, by number."""
        return {item.row: item for item in self.record.figures.listed}

    @cached_property
    def _shortlisted(self) -> list[int]:
        """Episodes with a written reason always have a place."""
        chosen = [index for index, item in self.flagged.items() if item.place]
        chosen.sort(key=lambda index: self.flagged[index].place)
        return list(dict.fromkeys([*chosen, *self.words.episodes]))

    @cached_property
    def shortlist(self) -> list[Entry]:
        return list(map(self.entry, self._shortlisted))

    @cached_property
    def paged(self) -> dict[int, None]:
        """The episodes with pages, in reading order. One that has ever had a page keeps it."""
        shortlist = self._shortlisted
        if self.single_file or self.trimmed:
            return dict.fromkeys([*shortlist, *self.prose.linked_episodes])
        published = [index for index, row in enumerate(self.record.stored.rows) if row.page]
        flagged = [index for index, item in self.flagged.items() if item.page]
        return dict.fromkeys([*shortlist, *flagged, *published, *self.prose.linked_episodes])

    @cached_property
    def others(self) -> list[int]:
        """The episodes that are listed or have pages, but are not on the shortlist."""
        listed = set(self._shortlisted)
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
        return self.headlines_of(self.record.figures)

    @staticmethod
    @abstractmethod
    def headlines_of(figures: Figures) -> list[str]:
        """The headlines, from the figures alone: the home page loads no more than those."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """What the reader should beware of."""

    def subjects_in(self, arm: int) -> list[str]:
        """The policy versions that the report is about in this arm."""
        return self.record.head.card.versions

    def norms(self, policy: str, role: Role, arm: int = 0) -> Norms | None:
        """How a policy's seats in one role are spread, in one arm."""
        found = (
            item for item in self.record.figures.norms if (item.policy, item.role, item.arm) == (policy, role, arm)
        )
        return next(found, None)

    def floor(self, game_map: GameMap) -> list[list[int]]:
        """The outlines of a map's floor, traced once from all of the report's games on it."""
        if game_map not in self._floors:
            self._floors[game_map] = trace_floor(self.record.stored.tables, game_map)
        return self._floors[game_map]

    def routes(self, policy: str, role: Scope) -> tuple[Routes, Routes] | None:
        """Where a policy version goes in a role, and where the field goes. None without positions."""
        return routes(self.record.stored.tables, self.floor, policy, role)

    @cached_property
    def _floors(self) -> dict[GameMap, list[list[int]]]:
        return {}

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
        return templates.page(report.template, path, report=report)
    if path not in report.episode_pages:
        return report.csv
    return render_episode(report, path, templates, *report.episode_pages[path])


def render_episode(
    report: Report, path: str, templates: Templates, before: Entry | None, entry: Entry, after: Entry | None
) -> str:
    """An episode's page, with links to those before and after it."""
    return templates.page(
        "episode/page.md.j2",
        path,
        report=report,
        entry=entry,
        before=before,
        after=after,
        story=story,
        transcript=transcript,
        chronicle=chronicle,
        game_charts=chart_data,
        replay=replay_data.replay,
    )


def report_pages(report: Report, templates: Templates) -> Pages:
    return {path: render_page(report, path, templates) for path in page_paths(report)}
