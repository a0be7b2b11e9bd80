"""Noticing that the tool's decision has turned under a person's verdict.

A verdict is in the reasons file and the decision is in the record, so they can change apart, even on two branches that
merge cleanly. The first of these that knows the verdict's present text says which decision it was written under:

1. The stamp, a comment that --verdict writes above it. That goes wherever the verdict goes.
2. The record's note of the verdict that stood when an update turned the decision.
3. Git, which has the record as it was when a verdict that was typed by hand was committed.
"""

import re
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import msgspec

from generator.archive import git
from generator.archive.reasons.parsing import Reasons, parse
from generator.archive.records.schema import Card, EarlierVerdict, Head
from generator.errors import BadFile
from generator.text import one_line

_STAMP = re.compile(r"^ *# The verdict \(([0-9a-f]{8})\) was given when the decision was: (.*?)\s*?\n", re.MULTILINE)


def outdated_verdict(card: Card, reasons: Reasons) -> str | None:
    """The decision under which the verdict in these reasons was written, if the report's has turned since."""
    verdict = reasons.text("verdict")
    if not verdict or not card.decision:
        return None
    checksum, note = _checksum(verdict), card.earlier_verdict
    stamps = {int(stamp[1], 16): stamp[2] for stamp in _STAMP.finditer(reasons.source)}
    written_under = stamps.get(checksum)
    if written_under is None and note:  # with no note the decision has never turned, and git need not be asked
        written_under = note.decision if note.checksum == checksum else _decision_in_git(reasons.path, checksum)
    return written_under if written_under and _has_turned(written_under, card) else None


def verdict_problem(card: Card, reasons: Reasons) -> BadFile | None:
    """What to tell the writer of an outdated verdict. None if the verdict stands, or if there is none."""
    written_under = outdated_verdict(card, reasons)
    if written_under is None:
        return None
    problem = (
        f"the verdict was written when the decision was `{written_under}`, and it is now `{_decision(card)}`. "
        "Rewrite it, or confirm it: add a few words to it, or give it again with --verdict"
    )
    return BadFile(reasons.path, problem, next(entry.line for entry in reasons.entries if entry.key == "verdict"))


def note_for_update(earlier: Card, card: Card, in_file: str, given: str | None) -> EarlierVerdict | None:
    """What an updated record must note, which is nothing until its decision turns for the first time.

    `in_file` is the reasons file's verdict, and `given` that of --verdict. Where no verdict is outdated, the note is
    of the empty text. It then only shows that a verdict from another branch may be older than the decision.
    """
    note, before = earlier.earlier_verdict, _decision(earlier)
    turned = _has_turned(before, card)
    if not note and not turned:
        return None
    # A command that is simply run again repeats its --verdict before anyone has seen the new decision.
    written_anew = given is not None and (_checksum(given) != _checksum(in_file) or not turned)
    written_under = note.decision if note and note.checksum == _checksum(in_file) else before
    if in_file and not written_anew and _has_turned(written_under, card):
        return EarlierVerdict(_checksum(in_file), written_under)
    return EarlierVerdict(_checksum(""), before if turned or not note else note.decision)


def with_stamp(reasons: Reasons, card: Card) -> Reasons:
    """The reasons, with a comment that ties the verdict which was just given to the card's decision."""
    verdict, note = reasons.text("verdict"), card.earlier_verdict
    if note and verdict and note.checksum == _checksum(verdict):  # it was only repeated, by the run that outdated it
        return reasons
    bare = parse(_STAMP.sub("", reasons.source), reasons.path)
    if not verdict:
        return bare
    key_start = next(entry.start for entry in bare.entries if entry.key == "verdict")
    line_start = bare.source.rfind("\n", 0, key_start) + 1 or int(bare.source.startswith("\ufeff"))
    indent, line_end = bare.source[line_start:key_start], "\r\n" if "\r\n" in bare.source else "\n"
    stamp = f"{indent}# The verdict ({_checksum(verdict):08x}) was given when the decision was: {_decision(card)}"
    if indent.strip():  # the file is written as {...}, and has no line for it
        return bare
    return parse(bare.source[:line_start] + stamp + line_end + bare.source[line_start:], reasons.path)


@lru_cache(maxsize=4096)  # `mkdocs serve` asks again after every save
def _decision_in_git(path: Path, checksum: int) -> str | None:
    """The decision that the report had when this verdict was committed to the reasons file. None if it never was."""
    folder = path.parent
    for change in git.file_changes(folder, "--no-merges", "HEAD", "--", f":(literal){path.name}"):
        if _checksum_in(change.after, path) == checksum != _checksum_in(change.before, path):
            record = f":(top,glob)**/records/{path.stem}.json"
            # A rebase puts the verdict on top of records that were made after it, but keeps the authors' times.
            versions = git.file_changes(folder, change.commit, "--", record)
            blob = next((version.after for version in versions if version.authored <= change.authored), None)
            return _decision_in(git.blob_text(folder, blob))
    return None


def _checksum_in(blob: str | None, path: Path) -> int | None:
    try:
        return _checksum(parse(git.blob_text(path.parent, blob), path).text("verdict"))
    except BadFile:
        return None


def _decision_in(record: str) -> str | None:
    try:
        return _decision(msgspec.json.decode(record, type=Head).card)
    except ValueError:
        return None


def _has_turned(written_under: str, card: Card) -> bool:
    """A `better` that was held back and no longer is has only been borne out."""
    now = _decision(card)
    return written_under != now and not (written_under.startswith("better, ") and now == "better")


def _decision(card: Card) -> str:
    """A `better` that is held back is another decision, and among several candidates so is another winner."""
    if card.winner and len(card.subjects) > 2:
        return one_line(f"{card.decision} for {card.winner}")
    return card.decision_label if card.decision == "better" else card.decision or ""


def _checksum(verdict: str) -> int:
    """Laying the text out anew does not change it."""
    return crc32(" ".join(verdict.split()).encode(errors="replace"))
