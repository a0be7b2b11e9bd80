"""Putting a run into the archive, so that an interruption at any step loses no reason."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from generator.archive import record_file
from generator.archive.editing import FACTS, Edit
from generator.archive.keys import REPORT_KEYS, Keys, with_keys
from generator.archive.layout import Archive
from generator.archive.naming import Place, successors
from generator.archive.reasons import Entry, Reasons, read_reasons
from generator.archive.record import Record, Stored
from generator.archive.recording import with_details
from generator.archive.retiring import retire
from generator.episodes.episode import Episode
from generator.errors import BadFile, Warn
from generator.files import write


class Filing:
    """Use it while holding the archive's lock. Nothing is written before `save`."""

    def __init__(self, archive: Archive, record: Record, place: Place, warn: Warn) -> None:
        self._archive, self._place, self._warn = archive, place, warn
        self._old = place.earlier.stored if place.earlier else Stored([], [])
        self._now = successors(self._old.rows, record.stored.rows) if place.earlier else {}

        rows = with_keys(record.stored.rows, {new: self._old.rows[old].key for old, new in reversed(self._now.items())})
        for old, new in self._now.items():
            before = self._old.rows[old]
            if before.replay_url and not rows[new].replay_url:
                rows[new] = replace(rows[new], coworld_id=before.coworld_id, replay_url=before.replay_url)
        self.record = Record(replace(record.head, name=place.name), record.figures, replace(record.stored, rows=rows))
        self._keys = Keys(rows)
        self._path = archive.reasons_path(place.name)
        self._as_read = read_reasons(self._path)
        self._words: dict[int | str, str] = {}
        self.retired: Path | None = None

    def say(self, words: Mapping[str, str | None], given: Reasons | None) -> None:
        """Note what the command line tells us to write: the report's own keys, and a file of reasons."""
        if given:
            for problem in given.problems:
                self._warn(str(problem))
            for entry in given.entries:
                about = self._about(entry)
                if about is None:
                    self._warn(f"{given.path}: {self._keys.complaint(entry.key)}; its reason was not taken")
                elif entry.text:
                    self._words[about] = "\n\n".join(filter(None, (self._words.get(about), entry.text)))
        self._words |= {key: text for key, text in words.items() if text is not None}

    def paged_rows(self) -> list[int]:
        written = {self._about(entry) for entry in self._without_lost(self._as_read)[0].entries if entry.text}
        flagged = {item.row for item in self.record.figures.flagged if item.page}
        return sorted(flagged | {row for row in written | self._words.keys() if isinstance(row, int)})

    def save(self, episodes: list[Episode], told: Mapping[int, Episode], links: Mapping[str, str]) -> Reasons:
        """`told` has the whole timelines of the rows with pages."""
        old, moved = self._old, {self._old.rows[before].identity: now for before, now in self._now.items()}
        kept = replace(
            old,
            links={episodes[moved[id]].identity: link for id, link in old.links.items() if id in moved},
            timelines={
                episodes[moved[id]].identity: timeline
                for id, timeline in old.timelines.items()
                if id in moved and (moved[id] in told or not _retold(episodes[moved[id]]))
            },
        )
        self.record = with_details(self.record, told, links, kept)

        # Read again: an editor holds no lock, and expanding replays can take minutes.
        as_read = read_reasons(self._path)
        remaining, lost = self._without_lost(as_read)
        reasons = self._edited(remaining)
        if lost:
            self.retired = retire(self._archive, self._place.name, lost.encode())
        if remaining is not as_read:  # before the record, or these words would sit on the new report's episodes
            write(self._path, remaining.source.encode())
        write(self._archive.record_path(self._place.name), record_file.encode(self.record))
        write(self._path, reasons.source.encode())
        return reasons

    def _about(self, entry: Entry) -> int | str | None:
        return entry.key if entry.key in REPORT_KEYS else self._keys.row(entry.key)

    def _without_lost(self, reasons: Reasons) -> tuple[Reasons, str]:
        """On --replace: the reasons that still apply, and the text of the written ones that do not."""
        if not self._place.replaces:
            return reasons, ""
        earlier, old_keys, edit, lost = self._place.earlier, Keys(self._old.rows), Edit(reasons), ""
        related = earlier is None or (self._now and earlier.head.card.subjects == self.record.head.card.subjects)
        for entry in reasons.entries:
            if entry.key in REPORT_KEYS:
                stays = related or entry.key == "title"  # a verdict on other games is no verdict on these
            else:
                before, now = old_keys.row(entry.key), self._keys.row(entry.key)
                stays = now is not None and (before is None or self._now.get(before) == now)
            if not stays:
                text = edit.remove(entry)
                lost += f"{text.rstrip()}\n\n" if entry.text else ""
        return edit.result(), lost

    def _edited(self, reasons: Reasons) -> Reasons:
        entries = {self._about(entry): entry for entry in sorted(reasons.entries, key=lambda e: bool(e.text))}
        edit = Edit(reasons)
        for about, text in self._words.items():
            if about in entries:
                edit.set(entries[about], text)
            elif isinstance(about, str):
                edit.add(about, text)
            else:
                edit.add(self.record.stored.rows[about].key, text, self._facts(about))
        reasons = edit.result()

        edit = Edit(reasons)
        for item in sorted((item for item in self.record.figures.flagged if item.place), key=lambda item: item.place):
            if item.row not in entries and item.row not in self._words:
                edit.add(self.record.stored.rows[item.row].key, "", self._facts(item.row))
        try:
            return edit.result()
        except BadFile as error:  # stubs are a convenience, and no cause to refuse a report
            self._warn(str(error))
            return reasons

    def _facts(self, row: int) -> str:
        item = next((item for item in self.record.figures.flagged if item.row == row), None)
        facts = [", ".join(item.flags) or item.pick, item.draft] if item else ["not flagged"]
        return FACTS.join(filter(None, [*facts, self.record.stored.link(self.record.stored.rows[row]) or "no replay"]))


def _retold(episode: Episode) -> bool:
    return episode.timeline is not None and episode.timeline.complete
