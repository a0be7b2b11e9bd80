"""episode.json, in the shape of a request row (`participants`) or of a recorded episode (`policy_results`)."""

import contextlib
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from itertools import repeat
from typing import Annotated, Any

import msgspec
from msgspec import Raw, Struct

from generator import limits
from generator.errors import BadFile
from generator.model.episode import UNKNOWN_POLICY, Name, Setting, Source, is_rule, pack_settings
from generator.sources.folders.json_files import decode, json_text


class _Participant(Struct, frozen=True, gc=False):
    position: int | None = None
    kind: str | None = None
    policy_name: Name | None = None
    version: int | None = None
    label: Name | None = None


class _Policy(Struct, gc=False):
    name: Name | None = None
    version: int | None = None


class _Agent(Struct, gc=False):
    agent_id: int | None = None


class _PolicyResult(Struct, gc=False):
    position: int | None = None
    policy: _Policy | None = None
    agents: list[_Agent] | None = None


class _Tags(Struct, gc=False):
    coworld_id: Name | None = None
    experience_request_id: Name | None = None


class Request(Struct, gc=False):
    """The fields that we use. Whatever else the file holds, such as user ids and error text, is never decoded."""

    id: Name | None = None
    episode_id: Name | None = None
    status: str | None = None
    created_at: str | float | None = None
    coworld_id: Name | None = None
    coworld_name: Name | None = None
    variant_name: Name | None = None
    coworld_version: Name | None = None
    experience_request_id: Name | None = None
    replay_url: str | None = None
    tags: _Tags | None = None
    participants: tuple[_Participant, ...] | None = None
    policy_results: list[_PolicyResult] | None = None
    game_config: dict[str, Raw] | None = None
    failed_agent_index: int | None = None
    failed_policy_index: int | None = None
    results: Raw = Raw()


_DECODER = msgspec.json.Decoder(Request, strict=False)
_Rule: Any = Annotated[float, msgspec.Meta(gt=-1e15, lt=1e15)] | bool
_CONFIG = msgspec.json.Decoder(dict[str, Raw])
_ENCODER = msgspec.json.Encoder()
_ANYTHING: "msgspec.json.Decoder[dict[str, Any]]" = msgspec.json.Decoder()


def request_text(source: Source) -> str | Raw:
    """The JSON that describes an episode: its row in a list, or its episode.json. Raises BadFile."""
    return Raw(source.row) if source.row else json_text(source.request or source.folder)


def read_request(source: Source) -> Request:
    """The description of an episode that has one. Raises BadFile."""
    return decode(request_text(source), _DECODER, source.request or source.folder)


def read_blamed_slot(error_info: str) -> int | None:
    """The seat that an error_info.json blames for a failure, if any. Raises BadFile."""
    return decode(json_text(error_info), _DECODER, error_info).failed_policy_index


def seat_labels(request: Request, path: str) -> tuple[str, ...]:
    """Each seat's `name:vN` by slot, up to the last that is known. Raises BadFile."""
    try:
        if request.participants:
            return _requested_seats(request.participants)
        return _recorded_seats(request.policy_results or ())
    except IndexError:
        raise BadFile(path, f"names a seat outside the limit of 0 to {limits.SEATS - 1}") from None


@lru_cache(maxsize=256)
def _requested_seats(participants: tuple[_Participant, ...]) -> tuple[str, ...]:
    """Cached, because a request seats its games in few ways."""
    seats: dict[int, str] = {}
    for index, who in enumerate(participants):
        if who.policy_name and who.version is not None:
            label: str | None = _label(who.policy_name, who.version)
        else:
            # A person's name and user id stay out of a published record.
            label = "human" if who.kind == "human" else who.label or who.policy_name
        if label:
            seats[index if who.position is None else who.position] = label
    return _in_slots(seats)


def _recorded_seats(entries: Iterable[_PolicyResult]) -> tuple[str, ...]:
    seats: dict[int, str] = {}
    for entry in entries:
        policy = entry.policy
        if policy is None or not policy.name:
            continue
        label = _label(policy.name, policy.version)
        seated = False
        for agent in entry.agents or ():
            if agent.agent_id is not None:
                seats[agent.agent_id] = label
                seated = True
        # `position` indexes the match's policies, not its seats, so it serves only when no seat is given.
        if not seated and entry.position is not None and entry.position >= 0:
            seats[entry.position] = label
    return _in_slots(seats)


def _in_slots(seats: dict[int, str]) -> tuple[str, ...]:
    """Raises IndexError for a slot that no game has."""
    if not seats:
        return ()
    last = max(seats)
    if min(seats) < 0 or last >= limits.SEATS:
        raise IndexError
    return tuple(map(seats.get, range(last + 1), repeat(UNKNOWN_POLICY)))


@lru_cache(maxsize=limits.POLICIES)
def _label(name: str, version: int | None) -> str:
    """Cached, so that a policy's seats share one string, which is quicker to send between processes and to look up."""
    return name if version is None else f"{name}:v{version}"


def created(request: Request) -> int | None:
    """Seconds since 1970. Raises ValueError for a spelling that could mean two dates, such as 01/02/2026."""
    value = request.created_at
    if value is None or value == "":
        return None
    if isinstance(value, str):
        when = datetime.fromisoformat(value.upper().replace("/", "-").removesuffix("UTC").removesuffix("GMT").strip())
        value = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    elif value > 1e11:  # milliseconds
        value /= 1000
    elif value < 1e9:  # not seconds since 1970, but perhaps 20260810 or a spreadsheet's count of days
        raise ValueError(value)
    if not 0 <= value < 1e11:
        raise ValueError(value)
    return int(value)


def read_config(path: str) -> dict[str, Raw]:
    """The config.json of a local run, which has the keys of `game_config`."""
    return decode(json_text(path), _CONFIG, path)


def packed_settings(config: dict[str, Raw]) -> str:
    """The rules of the game in a config, for `Episode.packed_settings`. Seat tokens are dropped undecoded."""
    # These change from game to game. Without them, a whole request shares one cache entry.
    for key in ("seed", "players", "slots", "tokens"):
        config.pop(key, None)
    return _rules(_ENCODER.encode(config))


@lru_cache(maxsize=256)
def _rules(config: bytes) -> str:
    """The numbers and switches, and the map. Other text may be a secret, and seeds are not settings."""
    rules: dict[str, Setting] = {}
    for key, value in decode(Raw(config), _ANYTHING, "game_config").items():
        if key == "mapPath" and isinstance(value, str):
            rules["map"] = value.replace("\\", "/").rpartition("/")[2].partition(".")[0]
        elif is_rule(key):
            with contextlib.suppress(msgspec.ValidationError):
                rules[key] = msgspec.convert(value, _Rule, strict=False)
    return pack_settings(rules)
