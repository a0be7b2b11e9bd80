"""An episode as the other layers see it, whatever files it came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Annotated, Literal
from zlib import crc32

from msgspec import Meta, Struct, json, msgpack

from generator import limits
from generator.model.timeline import Role, Timeline
from generator.text import listing

Cause = Literal[
    "unreadable",
    "no_results",
    "duplicate",
    "no_winner",
    "connect_timeout",
    "disconnect_timeout",
    "failed_status",
    "roles_missing",
    "no_play",
    "several_games",
]
CAUSES: dict[Cause, tuple[str, str]] = {
    "unreadable": ("unreadable", "A file is cut off, malformed or past a limit."),
    "no_results": ("no results", "Nothing says how it went: it is still running, failed, or was not downloaded."),
    "duplicate": ("duplicate", "Another folder or file holds the same episode, which counts once."),
    "no_winner": ("no winner", "Only its rewards are known, and they do not show who won: it may have been drawn."),
    "connect_timeout": ("connect timeout", "A seat never connected, so the game never began."),
    "disconnect_timeout": ("disconnect timeout", "A seat stayed away for 720 ticks, which aborts the game."),
    "failed_status": ("failed status", "The platform marked it failed or cancelled."),
    "roles_missing": ("roles missing", "A seat has no role, or one side is empty."),
    "no_play": ("no play", "Nobody completed a task, made a kill or cast a vote."),
    "several_games": ("several games", "Its counters add up more than one game."),
}
"""Each cause's label and meaning, in the order in which they are tried."""

ResultSource = Literal["results", "events", "rewards"]
"""results.json; a complete timeline; or only each seat's reward, which gives roles and wins and nothing else."""

ROLES: tuple[Role, Role] = ("crew", "imposter")
ROLE_OF: dict[str, Role | None] = {"c": "crew", "i": "imposter", "?": None}
"""The letters of `Episode.roles`."""

UNKNOWN_POLICY = "unknown policy"
"""In an episode without results, the label of a seat that no file names."""
FAILED_STATUSES = ("failed", "cancelled")
ENDED_STATUSES = ("completed", *FAILED_STATUSES)
REFUSAL_NOTE = "results.refused"
"""The file that `fetch` leaves in an episode's folder when the platform does not let the user read its results."""
RETRY_NOTE = "results.pending"
"""The file that `fetch` leaves when the server failed to deliver an episode's results, which a later run will get."""

_NOT_A_RULE = re.compile("seed|token|secret|passw|user", re.IGNORECASE)

Name = Annotated[str, Meta(max_length=limits.NAME_LENGTH)]
Counts = tuple[Annotated[int, Meta(ge=0, le=1_000_000)] | None, ...]
SeatFlags = tuple[Annotated[int, Meta(ge=0, le=1_000_000)] | bool | None, ...]
Scores = tuple[Annotated[float, Meta(ge=-1e12, le=1e12)] | None, ...]
Setting = float | bool | str
Ratios = tuple[tuple[float, float] | None, ...]
"""A numerator and a denominator for each seat, or None to leave the seat out."""


class Results(Struct, frozen=True, gc=False, omit_defaults=True):
    """results.json: arrays by slot. None, for an array or within one, means unknown."""

    scores: Annotated[Scores, Meta(max_length=limits.SEATS)]
    names: tuple[Name | None, ...] | None = None
    win: SeatFlags | None = None
    imposter: SeatFlags | None = None
    crew: SeatFlags | None = None
    tasks: Counts | None = None
    kills: Counts | None = None
    vote_players: Counts | None = None
    vote_skip: Counts | None = None
    vote_timeout: Counts | None = None
    connect_timeout: SeatFlags | None = None
    disconnect_timeout: SeatFlags | None = None

    @property
    def counts(self) -> tuple[Counts | None, ...]:
        """What the seats did: their tasks, kills, votes for players, skips and missed votes."""
        return self.tasks, self.kills, self.vote_players, self.vote_skip, self.vote_timeout


NO_RESULTS = Results(())


class Source(Struct, frozen=True, gc=False, array_like=True):
    """Where an episode's files are."""

    name: str
    folder: str
    request: str | None
    """Its episode.json, or the list that holds its `row`."""
    results: str | None
    events: str | None = None
    replay: str | None = None
    metrics: str | None = None
    error_info: str | None = None
    id: str | None = None
    """From a download's list or from its own name, for an episode that came without an episode.json."""
    config: str | None = None
    """The config.json of a local run."""
    logs: tuple[str, ...] = ()
    """The seats' logs and zips that a manifest ties to it. Other layouts keep them at known places."""
    download: str | None = None
    """The folder of the manifest or index that lists it."""
    why_no_results: Literal["not_produced", "cancelled", "refused"] | None = None
    """Set when its download says that results will never come."""
    loose: bool = False
    """Its files share `folder` with other episodes' files, and `name` is a file's."""
    row: bytes | None = None
    """The JSON that describes it in a list of episodes, which stands in for an episode.json."""
    results_pending: bool = False
    """Its download says that results are still to come, so its rewards are not the last word."""


class OwnMetric(Struct, frozen=True):
    """One metric of an episode's metrics.json."""

    ratios: Ratios
    paired: bool
    """Given as numerators and denominators rather than as values."""


class Episode(Struct, frozen=True, gc=False, array_like=True):
    """One game as it was read from its files, before it becomes rows of the tables."""

    source: Source
    identity: str
    cause: Cause | None
    """Why it is excluded; None when it is clean."""
    id: str | None = None
    created: int | None = None
    """Seconds since 1970, UTC."""
    policies: tuple[str, ...] = ()
    roles: str = ""
    """A letter per seat: c, i, or ? when unknown."""
    wins: str = ""
    """A letter per seat: 1, 0, or ? when unknown."""
    results: Results = NO_RESULTS
    """Scores, tasks, kills and votes alone."""
    at_fault: tuple[int, ...] = ()
    """The seats that timed out, or the one that the platform blamed for a failure."""
    finished: bool = False
    """False while it may yet get results: it is still running or being downloaded, even if its rewards count."""
    tasks_per_player: int | None = None
    """None unless its config or its events state it."""
    packed_settings: str = ""
    """As one string, which a whole request shares and which is quick to compare and to copy."""
    coworld_id: str | None = None
    game_version: str | None = None
    replay_url: str | None = None
    request_id: str | None = None
    timeline: Timeline | None = None
    own_metrics: Mapping[str, OwnMetric] | None = None
    results_from: ResultSource | None = None
    """What told us how the game went; None when nothing did."""
    failed: bool = False
    """The platform marked it failed or cancelled."""
    cancelled: bool = False
    """Somebody stopped it, so it was not played to its end."""
    blamed_slot: int | None = None
    """The seat that the platform blamed for a failure. It is in `at_fault` too, once the seats are known."""
    settings_from_events: bool = False
    """It came with no config, so its settings are the few that its events name."""
    game: str | None = None
    """The name of the game or of its variant, such as crewrift_prime."""
    download_name: str | None = None
    """The name of the folder into which it was downloaded. None for a folder above those that the user gave."""
    outcome: int | None = None
    """The `outcome_checksum` of its wins and results; None without results."""
    replay_is_public: bool = False
    """Whether `replay_url` is safe to publish."""

    @property
    def dir(self) -> str:
        """The name of its folder or file."""
        return self.source.name

    @property
    def settings(self) -> Mapping[str, Setting]:
        return unpack_settings(self.packed_settings)

    @property
    def ran(self) -> bool:
        """Whether it counts towards Ops%: it has results or a seat to blame, and is no copy."""
        return self.cause != "duplicate" and bool(self.roles or self.at_fault)


def in_time_order(episodes: Iterable[Episode]) -> list[Episode]:
    """Oldest first, so that how the folders are named or split changes no figure, even in its last digit."""
    return sorted(episodes, key=lambda e: (e.created or 0, e.identity if e.created else e.source.name))


def outcome_checksum(wins: str, counts: Sequence[Counts | None]) -> int:
    """48 bits that stand for each seat's win, tasks, kills, votes for players, skips and missed votes.

    Scores are left out, since results that were rebuilt from events may be scored in another scheme.
    """
    return int.from_bytes(blake2b(msgpack.encode((wins, counts)), digest_size=6).digest())


def by_cause(causes: Iterable[Cause | None]) -> dict[Cause, int]:
    """How often each cause occurs, in the order of CAUSES."""
    counted = Counter(causes)
    return {cause: counted[cause] for cause in CAUSES if counted[cause]}


def causes_in_words(causes: dict[Cause, int]) -> str:
    """Such as `no results (2) and duplicate (1)`."""
    return listing([f"{CAUSES[cause][0]} ({number:,})" for cause, number in causes.items()])


def is_rule(key: str) -> bool:
    """Whether a key of a config names a rule of the game, and may so be compared and published."""
    return len(key) <= limits.NAME_LENGTH and not _NOT_A_RULE.search(key)


def pack_settings(settings: Mapping[str, Setting]) -> str:
    """The settings as one string, which is equal for equal settings and empty for none."""
    return json.encode(settings, order="sorted").decode() if settings else ""


@lru_cache(maxsize=256)
def unpack_settings(packed: str) -> Mapping[str, Setting]:
    """The reverse of `pack_settings`."""
    return json.decode(packed or "{}", type=dict[str, Setting])


@lru_cache(maxsize=256)
def settings_checksum(packed: str) -> int:
    """A number by which the tables refer to these settings."""
    return crc32(packed.encode())


def stated_quota(settings: Mapping[str, Setting]) -> int | None:
    """Tasks per player, if the settings give it."""
    quota = int(settings.get("tasksPerPlayer", 0))
    return quota if quota > 0 else None


def policy_name(label: str) -> str:
    """`crewborg` for `crewborg:v70`."""
    name, _, version = label.rpartition(":v")
    return name if name and version.isascii() and version.isdigit() else label


def policy_order(label: str) -> tuple[str, int, str]:
    """Sorts v9 before v10."""
    return policy_name(label), len(label), label
