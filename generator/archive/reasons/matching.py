"""A reasons file read against its record: which words are about which episode."""

from msgspec import Struct

from generator.archive.reasons.keys import KeyFinder
from generator.archive.reasons.parsing import Reasons
from generator.archive.reasons.verdicts import outdated_verdict
from generator.archive.records.schema import Record
from generator.errors import BadFile


class WrittenWords(Struct, frozen=True):
    """What people wrote about one report, with each reason tied to its episode."""

    reasons: Reasons
    episodes: dict[int, str] = {}
    """By row, in the file's order."""
    problems: list[BadFile] = []
    outdated_verdict: str | None = None
    """The decision under which the verdict was written, if the report's decision has turned since."""


def words_for(record: Record, reasons: Reasons) -> WrittenWords:
    """Match each entry of the reasons file to its episode. Keys that name none, or several, become problems."""
    outdated = outdated_verdict(record.head.card, reasons)
    words, keys = WrittenWords(reasons, {}, list(reasons.problems), outdated), KeyFinder(record.stored)
    for entry in reasons.entries:
        row = keys.row(entry.key)
        if row is not None and entry.text:
            words.episodes[row] = f"{words.episodes.get(row, '')} {entry.public_text}".strip()
        elif complaint := keys.complaint(entry.key):
            words.problems.append(BadFile(reasons.path, complaint, entry.line))
    return words
