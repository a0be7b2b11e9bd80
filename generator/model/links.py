"""Replay links, built offline and only from addresses that are safe to publish."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

from generator import limits

_SITE = "https://softmax.com/observatory"
# https, a domain name, and no port, user info, query or fragment. The last label rules out an IP address.
_ADDRESS = re.compile(r"https://(?P<host>(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})(?::443)?/(?P<path>[A-Za-z0-9._/-]{1,500})")
_PRIVATE_WORDS = re.compile(r"(?:^|[.-])(?:internal|intranet|corp|private|localhost|local|svc|vpce)(?:$|[.-])")
_PRIVATE_DOMAINS = (".lan", ".home", ".arpa", ".localdomain", ".test", ".consul", ".ts.net", ".nip.io", ".sslip.io")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Words, dates, times and short ids. Anything longer or more mixed may be a token.
_PLAIN_PIECE = re.compile(r"[A-Za-z]?[a-z]{0,15}|[a-z0-9]{1,8}|\d{8}T\d{4,6}Z?")
_SECRET_WORDS = re.compile(r"token|secret|signed|signature|grant|bearer|private|session|\b(?:sig|auth|keys?|sk)\b")
_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_STATIC_VIEWER = re.compile(
    r"https://api\.observatory\.softmax-research\.net/v2/coworlds/replays/static/[A-Za-z0-9_-]+/sha256%3A[A-Za-z0-9]+"
    r"/index\.html(?:\?v=\d+#replay=(?P<new>[A-Za-z0-9._~%-]+)|\?replay=(?P<old>[A-Za-z0-9._~%-]+)&v=\d+)"
)


def is_public(replay_url: str) -> bool:
    """Whether an address is safe to publish: anyone can reach its host, and no part of it can be a credential.

    A doubtful one is not. That costs little, since the request's own page is linked instead.
    """
    address = _ADDRESS.fullmatch(replay_url)
    # The platform names a replay by one uuid. A second one would be something else.
    return address is not None and _is_public_place(address["host"].lower(), _UUID.sub("", address["path"], count=1))


@lru_cache(maxsize=16)
def _is_public_place(host: str, path: str) -> bool:
    if _PRIVATE_WORDS.search(host) or host.endswith(_PRIVATE_DOMAINS):
        return False
    pieces = re.split("[._/-]", path)
    return all(map(_PLAIN_PIECE.fullmatch, pieces)) and not _SECRET_WORDS.search(" ".join(pieces).lower())


def is_permanent_viewer(viewer_url: str) -> bool:
    """Whether a minted link is the unsigned static viewer of a public replay. Other kinds expire or carry a grant."""
    match = _STATIC_VIEWER.fullmatch(viewer_url)
    return match is not None and is_public(unquote(match["new"] or match["old"]))


def episode_uuid(identity: str, id: str | None) -> str | None:
    """The platform's bare id of the game, where the identity is that and not a request's id or our own hash."""
    return identity if id and not identity.startswith("ereq_") and _ID.fullmatch(identity) else None


@lru_cache(maxsize=16)
def _encoded(place: str) -> str:
    """A batch's replays share their folder, and encoding it is most of the cost of a link."""
    return quote(place, safe="")


@lru_cache(maxsize=limits.EPISODES)
def offline_link(coworld_id: str | None, replay_url: str | None, identity: str, id: str | None) -> str | None:
    """The watch page of a public replay, else a request's own page, else nothing."""
    if coworld_id and replay_url and _ID.fullmatch(coworld_id) and is_public(replay_url):
        episode = f"&episode_id={identity}" if episode_uuid(identity, id) else ""
        place, _, file = replay_url.rpartition("/")  # a public file's name needs no encoding
        return f"{_SITE}/coworld-replays/{coworld_id}?replay_uri={_encoded(place)}%2F{file}{episode}"
    if id and id.startswith("ereq_") and _ID.fullmatch(id):
        return f"{_SITE}/v2?tab=overview&detail=episode-request:{id}"
    return None
