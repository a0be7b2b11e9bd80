"""Replay links, built offline and only from addresses that are safe to publish."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

_SITE = "https://softmax.com/observatory"
# https, a plain host, and neither user info, a query nor a fragment: any of those can carry a credential.
_PUBLIC = re.compile(r"https://[A-Za-z0-9.-]+(?::\d+)?/[A-Za-z0-9._~%+=,:/-]{0,500}")
_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_STATIC_VIEWER = re.compile(
    r"https://api\.observatory\.softmax-research\.net/v2/coworlds/replays/static/[A-Za-z0-9_-]+/sha256%3A[A-Za-z0-9]+"
    r"/index\.html(?:\?v=\d+#replay=(?P<new>[A-Za-z0-9._~%-]+)|\?replay=(?P<old>[A-Za-z0-9._~%-]+)&v=\d+)"
)


def is_public(replay_url: str) -> bool:
    return _PUBLIC.fullmatch(replay_url) is not None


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


def offline_link(coworld_id: str | None, replay_url: str | None, identity: str, id: str | None) -> str | None:
    """The watch page of a public replay, else a request's own page, else nothing."""
    if coworld_id and replay_url and _ID.fullmatch(coworld_id) and is_public(replay_url):
        episode = f"&episode_id={identity}" if episode_uuid(identity, id) else ""
        place, _, file = replay_url.rpartition("/")
        return f"{_SITE}/coworld-replays/{coworld_id}?replay_uri={_encoded(place)}%2F{quote(file, safe='')}{episode}"
    if id and id.startswith("ereq_") and _ID.fullmatch(id):
        return f"{_SITE}/v2?tab=overview&detail=episode-request:{id}"
    return None
