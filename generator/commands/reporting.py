"""The steps that `batch` and `ab` share: read the episodes, then file the report and write its pages."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from generator.analysis.census import by_cause, causes_in_words
from generator.archive import naming, record_file, scaffold
from generator.archive.filing import Filing
from generator.archive.layout import Archive
from generator.archive.reasons import read_given
from generator.archive.record import Record
from generator.commands.console import Warnings, say, tell, warn
from generator.commands.options import ReportOptions
from generator.commands.outputs import check_output, find_expander, write_export
from generator.episodes.episode import Episode
from generator.episodes.event_source import EventSource
from generator.episodes.find import Found, find_episodes, folder_name
from generator.episodes.links import episode_uuid
from generator.episodes.read import read_episodes
from generator.errors import CrewriftError, shown
from generator.files import write
from generator.pages import paths
from generator.pages.disk import write_pages
from generator.pages.report import report_pages
from generator.pages.site import Renderer
from generator.text import count, listing


class Reporting:
    def __init__(self, options: ReportOptions) -> None:
        """Refuses bad options at once, before any slow work and before anything is written."""
        if options.no_events and options.expand_replay:
            raise CrewriftError("--no-events and --expand-replay contradict each other. Give one of them.")
        if options.name is not None:
            naming.check_name(options.name)
        self.options = options
        self.archive = Archive.locate(options.folder)
        self.settings = self.archive.config.settings
        check_output(self.archive, options.json)
        check_output(self.archive, options.out, ".html")
        self._given = read_given(options.reasons) if options.reasons else None
        self._warn = Warnings()
        self._events = (
            None if options.no_events else EventSource(find_expander(self.archive, options.expand_replay), self._warn)
        )

    def read(self, folders: Sequence[Path]) -> tuple[list[Episode], Found]:
        with self._warn:
            found = find_episodes(folders, self._warn)
            episodes = read_episodes(found.sources, self._warn)
            if self._events:
                episodes = self._events.for_statistics(episodes)
        where = listing(list(map(str, folders)), most=3)
        if not episodes:
            raise CrewriftError(
                f"{where} has no episodes: it holds {count(found.other_files, 'other file')}, and no episode.json or "
                "results.json at any depth. Give a folder of downloaded episodes, or get some with `crewrift-gen fetch`."
            )
        return episodes, found

    def finish(self, record: Record, episodes: list[Episode], words: Mapping[str, str | None]) -> None:
        archive, options = self.archive, self.options
        with archive.locked(), self._warn:
            if not archive.exists:
                scaffold.create(archive)
                tell(f"Created an archive in {archive.root}.")
            reports = record_file.heads(archive, warn)
            place = naming.place(archive, record, reports, options.name, options.replace)
            filing = Filing(archive, record, place, warn)
            filing.say({"title": options.title, **words}, self._given)
            paged = {row: episodes[row] for row in filing.paged_rows()}
            if self._events:
                paged = dict(zip(paged, self._events.for_pages(list(paged.values())), strict=True))
            filing.save(episodes, paged, self._mint(list(paged.values())) if options.mint_replays else {})
            if filing.retired:
                tell(f"Reasons that lost their episode or report are now in {shown(filing.retired)}.")

            record = filing.record
            renderer = Renderer(archive, warn)
            report = renderer.report(record)
            reports = record_file.latest_first([record.head, *(head for head in reports if head.name != place.name)])
            pages = report_pages(report, renderer.templates) | renderer.front(reports)
            write_pages(archive.content, pages, warn, paths.changed_by(place.name))
        if options.json:
            write(options.json, record_file.encode(record))
        if options.out:
            write_export(report, renderer.templates, options.out)
        say(renderer.templates.render("summary.md.j2", report=report).strip())
        say(
            f"\nReasons: {shown(report.words.reasons.path)}\n\n{shown(archive.content / paths.report_page(record.head))}"
        )

    def _mint(self, episodes: list[Episode]) -> dict[str, str]:
        from generator.observatory.mint import mint_links

        replays = {
            e.identity: (e.coworld_id, e.replay_url, episode_uuid(e.identity, e.id))
            for e in episodes
            if e.coworld_id and e.replay_url
        }
        return mint_links(replays, self.options.server, warn)


def folder_names(folders: Sequence[Path]) -> list[str]:
    return [folder_name(os.path.basename(os.path.abspath(folder))) or "episodes" for folder in folders]


def require(usable: bool, episodes: Sequence[Episode], folders: Sequence[Path]) -> None:
    if not usable:
        causes = causes_in_words(by_cause(episode.cause for episode in episodes))
        raise CrewriftError(
            f"{listing(list(map(str, folders)), most=3)} has nothing to report on: {count(len(episodes), 'episode')} "
            f"found and none is clean. Excluded: {causes}. Wait for the games or the download to end, or run them again."
        )
