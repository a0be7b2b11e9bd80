"""Putting a run into the archive, so that an interruption at any step loses no reason."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from generator.archive.layout import Archive
from generator.archive.reasons.editing import Edit
from generator.archive.reasons.keys import REPORT_KEYS, KeyFinder, with_keys
from generator.archive.reasons.parsing import Reasons, ReasonsEntry, read_reasons
from generator.archive.reasons.retiring import retire
from generator.archive.reasons.stubs import generated_lines, has_own_words, stub_comment
from generator.archive.reasons.verdicts import note_for_update, with_stamp
from generator.archive.records import storage
from generator.archive.records.building import with_pages
from generator.archive.records.schema import Record, Stored
from generator.errors import BadFile, Warn, shown
from generator.files import write
from generator.model.tabulating import tabulate
from generator.sources.sameness import pair_episodes
from generator.text import one_line


class ReportWriter:
    """Stores a record, and brings its reasons file up to date.

    Use it while holding the archive's lock. Nothing is written before `save`.
    """

    def __init__(
        self,
        archive: Archive,
        record: Record,
        earlier: Record | None,
        replaces: bool,
        warn: Warn,
    ) -> None:
        """`earlier` is the report that has its name now, if there is one that loads."""
        self._archive, self._earlier, self._replaces, self._warn = archive, earlier, replaces, warn
        self._name = record.head.name
        self._path = archive.reasons_path(self._name)
        self._as_read = read_reasons(self._path)
        self._old = earlier.stored if earlier else Stored(tabulate([]))
        self._old_keys = KeyFinder(self._old)
        old, new = self._old.tables, record.stored.tables
        self._moved = pair_episodes(old, range(len(old.episodes)), new, range(len(new.episodes)), guess=not replaces)
        """For each episode of the earlier report that is still here, its old number and its new one."""
        self.record = replace(record, stored=self._keyed(record.stored))
        self._keys = KeyFinder(self.record.stored)
        self._flagged = {item.row: item for item in record.figures.listed}
        self._given: dict[int | str, str] = {}
        """The command line's words, by episode number or by the report's key."""
        self.retired: list[Path] = []
        """Where `save` put words that lost their place."""
        if not (earlier or replaces) and any(entry.text for entry in self._as_read.entries):
            warn(f"{shown(self._path)} was there before this report; see that its reasons are about these episodes")

    def _keyed(self, stored: Stored) -> Stored:
        """Every key that named an episode goes on naming it, whatever the folders are called now."""
        meant = {entry.key: self._old_keys.row(entry.key) for entry in self._as_read.entries}
        in_use = {key: self._moved[old] for key, old in meant.items() if old is not None and old in self._moved}
        earlier_keys = {new: self._old.rows[old].key for old, new in sorted(self._moved.items(), reverse=True)}
        rows = with_keys(stored.rows, earlier_keys, in_use)
        stored = replace(stored, tables=stored.tables.with_episodes(rows))
        keys = KeyFinder(stored)
        aliases = {normalize("NFC", key): row for key, row in in_use.items() if keys.row(key) != keys.counted(row)}
        return replace(stored, aliases=aliases)

    def take_words(self, words: Mapping[str, str | None], given: Reasons | None) -> None:
        """Note what the command line tells us to write: the report's own keys, and a file of reasons."""
        if given:
            for problem in given.problems:
                self._warn(str(problem))
            for entry in given.entries:
                row_or_key = self._row_or_key(entry, outside=True)
                if row_or_key is None:
                    why = f"{self._keys.complaint(entry.key, outside=True)}; its reason was not taken"
                    self._warn(str(BadFile(given.path, why, entry.line)))
                elif entry.text:
                    self._given[row_or_key] = "\n\n".join(filter(None, (self._given.get(row_or_key), entry.text)))
        for key, text in words.items():
            if key == "finding" and text is not None and not text.strip():  # as a failed export leaves
                self._warn("the file of --finding is empty, so the finding is unchanged")
            elif text is not None:
                self._given[key] = text

    def paged_rows(self, keep_earlier: bool) -> list[int]:
        """The numbers of the episodes that get pages.

        With `keep_earlier`, every episode that had a page is among them, so that a published address stays.
        """
        written = {self._row_or_key(entry) for entry in self._without_lost(self._as_read)[0].entries if entry.text}
        paged = {row for row, item in self._flagged.items() if item.page}
        paged |= {row for row in written | self._given.keys() if isinstance(row, int)}
        if self._earlier and keep_earlier:
            listed = {item.row for item in self._earlier.figures.listed if item.page or item.place}
            paged |= {new for old, new in self._moved.items() if self._old.rows[old].page or old in listed}
        return sorted(paged)

    def save(self, paged: Collection[int], links: Mapping[str, str]) -> None:
        """Write the record and the reasons. `paged` are the `paged_rows`, and `links` those just minted."""
        old_rows, rows = self._old.rows, self.record.stored.rows
        identities = {old_rows[old].identity: rows[new].identity for old, new in self._moved.items()}
        kept = {identities[identity]: link for identity, link in self._old.links.items() if identity in identities}
        self.record = with_pages(self.record, set(paged), {**kept, **links})

        # Read again: an editor holds no lock, and minting links can take minutes.
        as_read = read_reasons(self._path)
        remaining, lost = self._without_lost(as_read)
        self._note_turned_decision(remaining)
        reasons, notes, replaced = self._edited(remaining)
        self._retire("\n".join(filter(None, (lost, replaced))))
        if remaining.source != as_read.source:  # before the record, or these words would sit on its episodes
            write(self._path, remaining.source.encode())
        storage.save(self.record, self._archive.record_path(self._name))
        if (latest := read_reasons(self._path)).source != remaining.source:  # saved while the record was written
            reasons, notes, replaced = self._edited(latest)
            self._retire(replaced)
        if reasons.source != latest.source:
            write(self._path, reasons.source.encode())
        for note in notes:
            self._warn(str(note))

    def _retire(self, text: str) -> None:
        if text:
            self.retired.append(retire(self._archive, self._name, text.encode()))

    def _note_turned_decision(self, reasons: Reasons) -> None:
        if self._earlier:
            head, given = self.record.head, self._given.get("verdict")
            note = note_for_update(self._earlier.head.card, head.card, reasons.text("verdict"), given)
            self.record = replace(self.record, head=replace(head, card=replace(head.card, earlier_verdict=note)))

    def _row_or_key(self, entry: ReasonsEntry, *, outside: bool = False) -> int | str | None:
        """One of the report's own keys, or an episode's number, or None for a key that names neither."""
        return entry.key if entry.key in REPORT_KEYS else self._keys.row(entry.key, outside=outside)

    def _without_lost(self, reasons: Reasons) -> tuple[Reasons, str]:
        """The reasons that still apply, and what people wrote in those that do not."""
        keys = {entry.key for entry in reasons.entries}
        if self._replaces:
            staying = set(filter(self._keeps_its_episode, keys))
            staying |= set(REPORT_KEYS) if self._is_related(staying) else {"title"}
        else:  # an update loses only folders that held nothing of an episode
            staying = {key for key in keys if self._old_keys.row(key) is None or self._keys.matches(key)}
        if keys <= staying:
            return reasons, ""
        edit, generated = Edit(reasons), generated_lines(self._earlier)
        removed = [(entry, edit.remove(entry)) for entry in reasons.entries if entry.key not in staying]
        lost = [text.strip("\r\n") + "\n" for entry, text in removed if entry.text or has_own_words(text, generated)]
        return edit.result(), "\n".join(lost)

    def _is_related(self, staying: set[str]) -> bool:
        """Whether what was said of the replaced report is about this one too: the same policies, some same games."""
        if self._earlier is None:
            return bool(staying)
        before, now = self._earlier.head.card, self.record.head.card
        return bool(self._moved) and (before.subjects == now.subjects or before.versions == now.versions)

    def _keeps_its_episode(self, key: str) -> bool:
        now = self._keys.row(key)
        if now is None:
            return False
        if self._earlier is None:
            # The old record does not load, and a plain folder name may have been another game's. Part of an id tells.
            row = self.record.stored.rows[now]
            return key != row.dir or any(part in f"{row.identity} {row.id}" for part in re.findall("[0-9a-f]{8}", key))
        return all(
            old in self._moved and self._keys.counted(self._moved[old]) == now for old in self._old_keys.matches(key)
        )

    def _edited(self, reasons: Reasons) -> tuple[Reasons, list[BadFile], str]:
        """The file with the command line's words and the new stubs, warnings about that, and the entries replaced."""
        entries = {self._row_or_key(entry): entry for entry in sorted(reasons.entries, key=lambda e: bool(e.text))}
        rows, edit, notes, replaced = self.record.stored.rows, Edit(reasons), [], []
        for row_or_key, text in self._given.items():
            if entry := entries.get(row_or_key):
                if edit.set(entry, text) and entry.text:
                    notes.append(BadFile(self._path, f'"{entry.key}" is replaced. It said: {one_line(entry.text)}'))
                    replaced.append(reasons.source[entry.start : entry.end] + "\n")
            elif isinstance(row_or_key, int):
                edit.add(
                    rows[row_or_key].key, text, stub_comment(self.record, row_or_key, self._flagged.get(row_or_key))
                )
            elif text:
                edit.add(row_or_key, text)
        reasons = edit.result()
        if "verdict" in self._given:
            reasons = with_stamp(reasons, self.record.head.card)

        edit = Edit(reasons)
        for item in sorted((item for item in self._flagged.values() if item.place), key=lambda item: item.place):
            if item.row not in entries and item.row not in self._given:
                edit.add(rows[item.row].key, "", stub_comment(self.record, item.row, item))
        try:
            reasons = edit.result()
        except BadFile as error:  # stubs are a convenience, and no cause to refuse a report
            notes.append(error)
        return reasons, notes, "\n".join(replaced)
