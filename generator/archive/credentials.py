"""Credentials pasted into what people write: reasons and plans, which git holds and the site publishes.

`sources.redaction` would also hide "the key: vote early" or a commit's hash. These are a person's own words, so only
what can hardly be anything but a credential counts here.
"""

import re

from generator.sources.redaction import HIDDEN, TOKEN_PREFIX

ADVICE = "holds a credential. Take it out, and treat it as leaked if this file was pushed"

_RANDOM = r"(?=[\w.~+/%=-]{0,64}\d)[\w.~+/%=-]{12,}+"
"""A long word with a digit in it."""
_FORMS = [
    re.compile(pattern)
    for pattern in (
        r"(?i)(?P<label>[?&][\w-]{0,30}(?:token|signature|sig|api_?key|secret|password)=)[\w.~+/%=-]{8,}+",
        r"(?P<label>://[^\s/:@]{1,200}+:)[^\s/@<$]++(?=@)",  # a password in an address
        rf"""(?i)(?P<label>(?:token|secret|password|api[_-]?key)["']? ?[:=] ?["']?|bearer ){_RANDOM}""",
        rf"(?P<label>\b)(?:{TOKEN_PREFIX}|sk-)(?=[\w.-]{{16}}){_RANDOM}",
    )
]
"""In each, the credential is what follows the label."""


def without_credentials(text: str) -> str:
    """The text as it may be published."""
    for form in _FORMS:
        text = form.sub(rf"\g<label>{HIDDEN}", text)
    return text


def credential_line(text: str) -> int | None:
    """The number of the first line that holds a credential, counting from 1."""
    starts = [found.start() for form in _FORMS if (found := form.search(text))]
    return text.count("\n", 0, min(starts)) + 1 if starts else None
