"""Putting a run into the archive, so that an interruption at any step loses no reason."""

import re
from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.naming import Place, successors
from generator.archive.reasons.editing import Edit, has_own_words, stub_comment
from generator.archive.reasons.keys import REPORT_KEYS, Keys, with_keys
from generator.archive.reasons.parsing import Entry, Reasons, read_reasons
from generator.archive.reasons.retiring import retire
from generator.archive.records import storage as record_file
from generator.archive.records.building import with_details
from generator.archive.records.schema import Record, Stored
from generator.errors import BadFile, Warn, shown
from generator.files import write
from generator.model.episode import Episode
from generator.model.tables import Tables
from generator.model.tabulating import tabulate
from generator.text import one_line


class Filing:
    """Use it while holding the archive's lock. Nothing is written before `save`."""

    def __init__(self, archive: Archive, record: Record, place: Place, warn: Warn) -> None:
        self._archive, self._place, self._warn = archive, place, warn
        self._path = archive.reasons_path(place.name)
        self._as_read = read_reasons(self._path)
        self._old = place.earlier.stored if place.earlier else Stored(tabulate([]))
        self._old_keys = Keys(self._old)
        self._now = successors(self._old, record.stored, guess=not place.replaces)
        self.record = Record(replace(record.head, name=place.name), record.figures, self._keyed(record.stored))
        self._keys = Keys(self.record.stored)
        self._flagged = {item.row: item for item in record.figures.flagged}
        self._words: dict[int | str, str] = {}
        self.retired: Path | None = None
        if not (place.earlier or place.replaces) and any(entry.text for entry in self._as_read.entries):
            warn(f"{shown(self._path)} was there before this report; see that its reasons are about these episodes")

    def _keyed(self, stored: Stored) -> Stored:
        """Every key that named an episode goes on naming it, whatever the folders are called now."""
        meant = {entry.key: self._old_keys.row(entry.key) for entry in self._as_read.entries}
        in_use = {key: self._now[old] for key, old in meant.items() if old is not None and old in self._now}
        earlier = {new: self._old.rows[old].key for old, new in reversed(self._now.items())}
        rows = with_keys(stored.rows, earlier, in_use)
        for old, new in self._now.items():
            before = self._old.rows[old]
            if before.replay_url and not rows[new].replay_url:
                rows[new] = replace(rows[new], coworld_id=before.coworld_id, replay_url=before.replay_url)
        stored = replace(stored, tables=Tables(rows, stored.tables.arms, stored.tables.others))
        keys = Keys(stored)
        aliases = {normalize("NFC", key): row for key, row in in_use.items() if keys.row(key) != keys.counted(row)}
        return replace(stored, aliases=aliases)

    def say(self, words: Mapping[str, str | None], given: Reasons | None) -> None:
        """Note what the command line tells us to write: the report's own keys, and a file of reasons."""
        if given:
            for problem in given.problems:
                self._warn(str(problem))
            for entry in given.entries:
                about = self._about(entry, outside=True)
                if about is None:
                    why = f"{self._keys.complaint(entry.key, outside=True)}; its reason was not taken"
                    self._warn(str(BadFile(given.path, why, entry.line)))
                elif entry.text:
                    self._words[about] = "\n\n".join(filter(None, (self._words.get(about), entry.text)))
        for key, text in words.items():
            if key == "finding" and text is not None and not text.strip():  # as a failed export leaves
                self._warn("the file of --finding is empty, so the finding is unchanged")
            elif text is not None:
                self._words[key] = text

    def paged_rows(self) -> list[int]:
        written = {self._about(entry) for entry in self._without_lost(self._as_read)[0].entries if entry.text}
        flagged = {row for row, item in self._flagged.items() if item.page}
        had_pages = {now for old, now in self._now.items() if self._old.rows[old].identity in self._old.details}
        return sorted(flagged | had_pages | {row for row in written | self._words.keys() if isinstance(row, int)})

    def save(self, paged: list[Episode], links: Mapping[str, str]) -> None:
        """Write the record and the reasons. `paged` has the episodes of `paged_rows`, and `links` those just minted."""
        old, rows = self._old, self.record.stored.rows
        moved = {old.rows[before].identity: rows[now].identity for before, now in self._now.items()}
        kept = {moved[identity]: link for identity, link in old.links.items() if identity in moved}
        self.record = with_details(self.record, paged, {**kept, **links}, self._warn)
        # Read again: an editor holds no lock, and expanding replays can take minutes.
        as_read = read_reasons(self._path)
        remaining, lost = self._without_lost(as_read)
        reasons, notes = self._edited(remaining)
        if lost:
            self.retired = retire(self._archive, self._place.name, lost.encode())
        if remaining.source != as_read.source:  # before the record, or these words would sit on its episodes
            write(self._path, remaining.source.encode())
        write(self._archive.record_path(self._place.name), record_file.encode(self.record))
        if (latest := read_reasons(self._path)).source != remaining.source:  # saved while the record was written
            reasons, notes = self._edited(latest)
        if reasons.source != latest.source:
            write(self._path, reasons.source.encode())
        for note in notes:
            self._warn(str(note))

    def _about(self, entry: Entry, *, outside: bool = False) -> int | str | None:
        return entry.key if entry.key in REPORT_KEYS else self._keys.row(entry.key, outside=outside)

    def _without_lost(self, reasons: Reasons) -> tuple[Reasons, str]:
        """On --replace: the reasons that still apply, and what people wrote in those that do not."""
        if not self._place.replaces or not reasons.entries:
            return reasons, ""
        earlier, edit = self._place.earlier, Edit(reasons)
        staying = {entry.key for entry in reasons.entries if self._keeps_its_episode(entry.key)}
        # A verdict on other games, or on another policy, is no verdict on these.
        related = self._now and earlier.head.card.subjects == self.record.head.card.subjects if earlier else staying
        staying |= set(REPORT_KEYS) if related else {"title"}
        removed = [(entry, edit.remove(entry)) for entry in reasons.entries if entry.key not in staying]
        lost = [text.strip("\r\n") + "\n" for entry, text in removed if entry.text or has_own_words(text)]
        return edit.result(), "\n".join(lost)

    def _keeps_its_episode(self, key: str) -> bool:
        now = self._keys.row(key)
        if now is None:
            return False
        if self._place.earlier is None:
            # The old record does not load, and a plain folder name may have been another game's. Part of an id tells.
            row = self.record.stored.rows[now]
            return key != row.dir or any(part in f"{row.identity} {row.id}" for part in re.findall("[0-9a-f]{8}", key))
        return all(
            old in self._now and self._keys.counted(self._now[old]) == now for old in self._old_keys.matches(key)
        )

    def _edited(self, reasons: Reasons) -> tuple[Reasons, list[BadFile]]:
        """With the command line's words and the new stubs, and what the user should hear about that."""
        entries = {self._about(entry): entry for entry in sorted(reasons.entries, key=lambda e: bool(e.text))}
        rows, edit, notes = self.record.stored.rows, Edit(reasons), []
        for about, text in self._words.items():
            if entry := entries.get(about):
                if edit.set(entry, text) and entry.text:
                    notes.append(BadFile(self._path, f'"{entry.key}" is replaced. It said: {one_line(entry.text)}'))
            elif isinstance(about, int):
                edit.add(rows[about].key, text, self._facts(about))
            elif text:
                edit.add(about, text)
        reasons = edit.result()

        edit = Edit(reasons)
        for item in sorted((item for item in self._flagged.values() if item.place), key=lambda item: item.place):
            if item.row not in entries and item.row not in self._words:
                edit.add(rows[item.row].key, "", self._facts(item.row))
        try:
            return edit.result(), notes
        except BadFile as error:  # stubs are a convenience, and no cause to refuse a report
            return reasons, [*notes, error]

    def _facts(self, row: int) -> str:
        item, stored = self._flagged.get(row), self.record.stored
        facts = [", ".join(item.flags) or item.pick or "", item.draft] if item else ["not flagged"]
        return stub_comment(facts, stored.link(stored.rows[row]))
