"""Hides credentials in chat, which a policy can leak by mistake and which pages publish.

`redaction.redact` is made for logs and would hide the end of "the key: vote red". So it sees only lines that hold
something which plain talk does not.
"""

import re
from functools import lru_cache

from generator.sources.redaction import HIDDEN, redact

_KEPT_LENGTH = 200
_SEARCHED_LENGTH = 1_000
"""Longer than what is kept, so that a secret which the cut would split is still known whole."""

_NO_PLAIN_WORD = r"(?=\S{6})\S*[\d_]\S*"
_NOT_PLAIN_TALK = re.compile(
    r"[^ -~]|[=@\\]|%[23]|--|sk-|ply_|[\w.-]{16}|passw|passphrase|pwd|token|api.?key|authorization|credential|jwt"
    rf"|(?:keys?|secret|pass|auth|sig|signature|cookies?|session_?id|bearer)\W+{_NO_PLAIN_WORD}",
    re.IGNORECASE,
)
_TOLD = re.compile(rf"\b((?:password|token|key|secret)(?: is)? ){_NO_PLAIN_WORD}", re.IGNORECASE)
_LONG_WORD = re.compile(r"[\w+=-]{20,}")
_LETTER_BESIDE_DIGIT = re.compile(r"[A-Za-z]\d|\d[A-Za-z]")


@lru_cache(maxsize=4096)
def _safe(text: str) -> str:
    if not _NOT_PLAIN_TALK.search(text):
        return text
    hidden = _LONG_WORD.sub(_unless_random, _TOLD.sub(rf"\1{HIDDEN}", redact(text)))
    return hidden if HIDDEN in hidden else text


def safe_chat(text: str) -> str:
    """A chat message as it may be stored: without credentials, and cut to a bounded length."""
    return _safe(text[:_SEARCHED_LENGTH])[:_KEPT_LENGTH]


def _unless_random(word: re.Match[str]) -> str:
    """A token that nothing names still mixes letters and digits, as no word or policy name does."""
    return HIDDEN if len(_LETTER_BESIDE_DIGIT.findall(word[0])) >= 3 else word[0]
