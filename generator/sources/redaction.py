"""Makes a line of a private log safe to print: no credentials and no terminal control codes.

Hiding too much is the lesser harm, so a value whose end is unclear is hidden to the end of the line.
Every repeat below is possessive, bounded or unable to fail, which keeps the time linear.
"""

import re
from collections.abc import Iterator

from generator.text import printable

HIDDEN = "[redacted]"

# Any number of backslashes, because JSON is nested in JSON strings. `\token` is a name, not a tab.
_ESCAPE = re.compile(
    r"(?<!\\)(\\++)(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|x([0-9][0-9a-fA-F])|(033|[bfnr/]|t(?!oken)))"
)
# A window title or a link, raw or escaped. It may end in a backslash, which would seem to start another escape.
_TITLE = re.compile(r"\x1b\][^\x07\x1b]*+\x1b\\|(?<!\\)(\\++)(u001b|x1b)\][^\\]*+\1\2\1\1")
_SHORT_ESCAPES = {"033": "\x1b", "b": "\b", "f": "\f", "r": "\r", "n": " ", "t": " ", "/": "/"}
# Only the usual sequences go whole: taking any letter as the end of one could take the first letter of a name.
_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-9;:?]++[A-HJKmhl]|\x1b\[[HJKm]?|\x1b\(B|\x1b\][^\x07\x1b]*+(?:\x07|\x1b\\)"
    r"|[\n\xad\u200b-\u200d\u2060]"
)

# `keys: player_name,bot` lists the fields of a message. A list of short words in lower case holds no secret.
_FIELD_LIST = r"""\\*+["']?[:=](?-i:[ \[(]*+(?:[\\"']*+[a-z_]{1,24}+[\\"']*+(?:, ?|(?=[\s\])}]|$))){1,64}+)(?<![, ])"""
_NAME = (
    r"(?:(?:token(?!s\\*+[\"']?[:=] ?\d{1,7}\b)|secret|passw|credential|signature|api_?key|(?:access|private)_?key)"
    rf"[\w-]{{0,30}}+|key|keys(?!{_FIELD_LIST})|sig|auth|pass|pwd|jwt|session_?id)"
)
# A bare % counts, because a control code before the 3D of %3D makes it a sequence, which is removed.
_IS = r"""\\*+["']?\]?\s*+(?:=>|[:=]|%(?:(?:25)?3[ad])?)\s*+"""
_QUOTED = r"""b?(?P<quote>\\*+["']).*?(?:(?<!\\)(?P=quote)|$)"""
# A bare value may run into the next pair, as in `key=a,secret: "b c"`, and must then take that value too.
_BARE = (
    r"""(?:(?!b["'])[^\s&,"'\\\[{(]|(?<![:=\s])[b\[{(]|,(?![\s"'\\])|\\++(?!["'])|(?<=\w)["'](?=\w)|(?<=[:=])\s++)*+"""
)
_VALUE = rf"{_BARE}(?:(?<=[:=\s>])(?:{_QUOTED}|[\[{{(].*))?"
TOKEN_PREFIX = r"(?:A[KS]IA|AIza|gh[opsur]_|github_pat_|xox[abprs]-|[rs]k_live_|hf_|eyJ)"
"""How the tokens of well-known services begin."""
_SECRETS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"{_NAME}{_IS}(?P<secret>(?:(?:basic|token)\s++)?{_VALUE})",
        rf"(?:authorization|cookies?|passphrase|password(?=:)){_IS}(?P<secret>{_QUOTED}|.*)",
        rf"""[(\[]b?\\*+["'][\w-]{{0,30}}(?:{_NAME}|authorization|cookie)\\*+["'],\s*+(?P<secret>{_QUOTED})""",
        rf"--[\w-]{{0,30}}(?:token|key|secret|password)\s++(?P<secret>{_QUOTED}|\S++)",
        rf"""bearer(?:\s|%20)*+(?P<secret>(?<=\s){_QUOTED}|[^\s"'\\]++)""",
        # The ellipsis ends a line that was cut, perhaps before its @.
        r"://(?P<secret>[^\s/]+)(?:@|…$)",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<secret>.*)",
        r"(?P<secret>(?<![a-z])(?:sk-[\w\0-]{8,}|ply_[\w\0-]{4,}))",
        rf"(?-i:(?P<secret>{TOKEN_PREFIX}[\w\0.-]{{16,}}))",
    )
]


def redact(line: str) -> str:
    """The line with whatever looks like a credential hidden, and without control codes."""
    line = _without_codes(line)
    # All patterns see the same text, so that one cannot hide the name by which another finds its value.
    spans = sorted(span for pattern in _SECRETS for span in _spans(pattern, line) if span[0] < span[1])
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += line[done:start], HIDDEN
        done = max(done, end)
    return printable("".join(parts) + line[done:])


def _spans(pattern: re.Pattern[str], line: str) -> Iterator[tuple[int, int]]:
    """A name inside a value may mean that its quote was never closed, so the value's end is unclear."""
    resume = end = 0
    while match := pattern.search(line, resume):
        if match.start() < end:
            yield match.start(), len(line)
            return
        start, end = match.span("secret")
        yield start, end
        resume = start if start > match.start() else end


def _without_codes(line: str) -> str:
    """Codes are removed, not blanked, so that a name or a secret that one splits is whole again."""
    line = _ESCAPE.sub(_character, _TITLE.sub("\0", line))
    line = _SEQUENCE.sub("\0", line)
    pieces = "".join(old if old == new else "\0" for old, new in zip(line, printable(line), strict=True)).split("\0")
    joined = "".join(pieces)
    # These two count only at the start of a word ("task-", "reply_"), so a code before them stays as a break.
    start = 0
    for index, piece in enumerate(pieces):
        if start and piece and joined.startswith(("sk-", "ply_"), start):
            pieces[index] = "\0" + piece
        start += len(piece)
    return "".join(pieces)


def _character(escape: re.Match[str]) -> str:
    backslashes, wide, narrow, short = escape.groups()
    character = _SHORT_ESCAPES[short] if short else chr(int(wide or narrow, 16))
    # A quote stays escaped, or it would seem to end the value that holds it.
    if character in "\"'":
        return backslashes + character
    # Each level of nesting doubles an escape's backslashes; those beyond a power of two belong to the text.
    size = len(backslashes)
    return character if character == "/" else backslashes[: size & (size - 1)] + character
