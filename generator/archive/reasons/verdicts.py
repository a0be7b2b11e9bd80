"""Noticing that the tool's decision has turned under a person's verdict.

When an update changes the decision, the record notes which verdict stood then. The note holds until that text changes
or is given again with --verdict, so the reasons file itself is never touched.
"""

from zlib import crc32

from generator.archive.reasons.parsing import Reasons
from generator.archive.records.schema import Card, EarlierVerdict
from generator.errors import BadFile


def outdated_verdict(card: Card, verdict: str) -> str | None:
    """The decision under which this verdict was written, if the report's decision has turned since."""
    note = card.earlier_verdict
    return note.decision if note and verdict and note.checksum == _checksum(verdict) else None


def verdict_problem(card: Card, reasons: Reasons) -> BadFile | None:
    """What to tell the writer of an outdated verdict."""
    written_under = outdated_verdict(card, reasons.text("verdict"))
    if written_under is None:
        return None
    problem = (
        f"the verdict was written when the decision was `{written_under}`, and it is now `{_decision(card)}`. "
        "Rewrite it, or confirm it: add a few words to it, or give it again with --verdict"
    )
    return BadFile(reasons.path, problem, next(entry.line for entry in reasons.entries if entry.key == "verdict"))


def note_for_update(earlier: Card, card: Card, standing: str, given: str | None) -> EarlierVerdict | None:
    """What an updated record must note. `standing` is the reasons file's verdict, and `given` that of --verdict."""
    if not standing or (given is not None and _checksum(given) != _checksum(standing)):
        return None
    # A command that is simply run again repeats its --verdict before anyone has seen the new decision.
    if given is not None and _decision(earlier) == _decision(card):
        return None
    written_under = outdated_verdict(earlier, standing) or _decision(earlier)
    if written_under is None or written_under == _decision(card):
        return None
    if written_under.startswith("better, ") and _decision(card) == "better":  # it has only been borne out
        return None
    return EarlierVerdict(_checksum(standing), written_under)


def _decision(card: Card) -> str | None:
    """A `better` that is held back is another decision, and among several candidates so is another winner."""
    if card.winner and len(card.subjects) > 2:
        return f"{card.decision} for {card.winner}"
    return card.standing if card.decision == "better" else card.decision


def _checksum(verdict: str) -> int:
    """Laying the text out anew does not change it."""
    return crc32(" ".join(verdict.split()).encode(errors="replace"))
