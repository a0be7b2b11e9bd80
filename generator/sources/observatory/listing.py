"""Which episodes an experience request, a round or a policy has."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from generator import limits
from generator.errors import CrewriftError, ObservatoryError
from generator.model.episode import ENDED_STATUSES
from generator.sources.observatory.client import Client, Refused, route
from generator.sources.observatory.rows import ApiRow

PAGE_SIZE = 100
RECENT_GAMES = 100
_NO_SUCH_ROUTE = (404, 405, 410)


class EpisodeList(Struct, frozen=True):
    """The episodes that the API lists for one request, round or policy."""

    rows: list[ApiRow]
    """Newest first."""
    planned: int | None = None
    """An experience request's size."""
    more_to_come: bool = False


class _Page(msgspec.Struct):
    entries: list[dict[str, Any]] | None = None
    next_cursor: str | None = None


class _Request(msgspec.Struct):
    status: str | None = None
    episode_count: int | None = None


def of_request(client: Client, id: str, most: int | None) -> EpisodeList:
    """The episodes of an experience request, or only the newest `most` of them."""
    request = client.json(route("v2", "experience-requests", id), _Request)
    rows = _rows(client.json(route("v2", "experience-requests", id, "episodes"), list[dict[str, Any]]))
    planned = request.episode_count or len(rows)
    return EpisodeList(
        _newest(rows, most), planned, len(rows) < (planned or 1) and request.status not in ENDED_STATUSES
    )


def of_round(client: Client, id: str, most: int | None) -> EpisodeList:
    """The episodes of a league round, or only the newest `most` of them.

    The first route gives each episode's seats and needs no login, but the official client does not use it, so it may
    go. The client's own route gives summaries, and each episode's seats are then asked for when it is saved.
    """
    try:
        return EpisodeList(_recent(client, route("v2", "rounds", id, "episodes"), most))
    except Refused as refusal:
        if refusal.status not in _NO_SUCH_ROUTE:
            raise
    return EpisodeList(_recent(client, route("v2", "rounds", id, "episode-requests"), most))


def of_policy(client: Client, policy: str, most: int | None) -> EpisodeList:
    """The newest games of `NAME:vN`, or of all the versions of `NAME`."""
    most = most or RECENT_GAMES
    paths = [route("v2", "policy-versions", version.id, "episode-requests") for version in _versions(client, policy)]
    return EpisodeList(_newest(chain.from_iterable(client.each(lambda path: _recent(client, path, most), paths)), most))


def _versions(client: Client, policy: str) -> list[ApiRow]:
    match = re.fullmatch(r"(.+):v?([0-9]+)", policy)
    query = {"name_exact": match[1], "version": match[2]} if match else {"name_exact": policy}
    # The user's own policy wins over someone else's of the same name.
    for scope in ({"mine": "true"}, {}):
        if versions := list(chain.from_iterable(_pages(client, route("stats", "policy-versions"), query | scope))):
            return versions
    raise CrewriftError(f"the server knows no policy {policy} that you may see; give its exact NAME or NAME:vN")


def _recent(client: Client, path: str, most: int | None) -> list[ApiRow]:
    rows: list[ApiRow] = []
    for page in _pages(client, path, {}):
        rows += page
        # The API promises no order, so stop early only after a full page's evidence that it is newest first.
        if most and len(rows) >= max(most, PAGE_SIZE):
            times = [row.created for row in rows]
            if times[0] > times[-1] and times == sorted(times, reverse=True):
                break
        if len(rows) > limits.EPISODES:
            raise ObservatoryError(f"the list is longer than the limit of {limits.EPISODES:,} episodes")
    return _newest(rows, most)


def _pages(client: Client, path: str, query: dict[str, str]) -> Iterator[list[ApiRow]]:
    params = query | {"limit": str(PAGE_SIZE)}
    seen = set()
    while True:
        page = client.json(path, _Page, params=params)
        yield _rows(page.entries or [])
        if not page.next_cursor:
            return
        if page.next_cursor in seen:
            raise Refused("a list whose pages repeat")
        seen.add(page.next_cursor)
        params["cursor"] = page.next_cursor


def _rows(entries: list[dict[str, Any]]) -> list[ApiRow]:
    if not all(entry.get("id") for entry in entries):
        raise Refused("a list with an entry that has no id")
    return [ApiRow(entry) for entry in entries]


def _newest(rows: Iterable[ApiRow], most: int | None) -> list[ApiRow]:
    # Pages shift while games are added, and two versions can meet in one game: both repeat a row.
    distinct = {row.id: row for row in rows}
    return sorted(distinct.values(), key=lambda row: (row.created, row.id), reverse=True)[:most]
