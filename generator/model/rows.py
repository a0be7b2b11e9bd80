"""The named columns of each table. A field's description is what `crewrift-gen query` lists for it."""

from typing import Annotated, Literal

from msgspec import Struct, field

from generator.model.counts import description
from generator.model.episode import Cause, ResultSource
from generator.model.links import offline_link
from generator.model.timeline import Ending, Fate, Role, TimelineState

Winner = Literal["crew", "imposter", "draw"]
VoteKind = Literal["player", "skip", "timeout"]
Snapshotted = Literal["yes", "skipped", "lost"]


class EpisodeRow(Struct, frozen=True, gc=False):
    """An episode. A record is published, so these are the only fields that it ever keeps of one."""

    identity: Annotated[str, description("Its identity: the game's id, else its request's, else a hash")] = field(
        name="episode"
    )
    dir: Annotated[str, description("The name of its folder")] = field(name="episode_dir")
    id: Annotated[str | None, description("The id in its episode.json")] = field(name="episode_id")
    created: Annotated[int | None, description("When it was created, in UTC")]
    cause: Annotated[Cause | None, description("Why it is excluded; null when it is clean")]
    winner: Annotated[Winner | None, description("crew, imposter or draw")]
    ended_by: Annotated[
        Ending | None,
        description("tasks_done, imposters_ejected, imposter_parity or time_limit"),
    ] = None
    results_from: Annotated[ResultSource | None, description("What gave its result: results, events or rewards")] = None
    finished: Annotated[bool | None, description("False if it could still get results when it was read")] = None
    timeline: Annotated[
        TimelineState | None,
        description("complete, partial or hash_failed; null without events"),
    ] = None
    start_tick: Annotated[int | None, description("The first tick of play")] = None
    end_tick: Annotated[int | None, description("The tick at which the game ended, or at which its events stop")] = None
    tasks_per_player: Annotated[
        int | None,
        description("Each crewmate's tasks, where a config or the events say"),
    ] = None
    quota: Annotated[
        int | None, description("tasks_per_player, or else the smallest usual number that fits the report")
    ] = None
    game_version: Annotated[str | None, description("The version of the game")] = None
    coworld_id: Annotated[
        str | None,
        description("The platform's id of that version, where the replay is public"),
    ] = None
    replay_url: Annotated[str | None, description("Its replay's address, if that is safe to publish")] = None
    cancelled: Annotated[bool | None, description("True if it was cancelled, and otherwise null")] = None
    own_key: str | None = None
    """Its key in the reasons file, where that is not the name of its folder."""
    request_id: str | None = None
    """The experience request that it belongs to."""
    settings: int | None = None
    """The checksum of its game settings, under which `Tables.settings` has them. None when no file gives any."""
    game: Annotated[str | None, description("The name of the game or of its variant")] = None
    build: int | None = None
    """A checksum of the platform's id of the game's version. It is kept even where that id may not be published."""
    settings_from_events: bool | None = None
    """True if it came with no config, so that its settings are only the few that its events name."""
    failed: bool | None = None
    """True if the platform marked it failed or cancelled."""
    pool: str | None = None
    """Equal for episodes that were requested or run together: the request's id, else the download folder's name."""
    kill_cooldown: Annotated[int | None, description("The ticks of play that a kill takes to become ready")] = None
    snapshots: Annotated[
        Snapshotted | None,
        description("yes if it has positions; skipped if they were not asked for; lost with their file"),
    ] = None
    position_ticks: Annotated[
        int | None, description("The ticks between its positions: 12, unless its events are coarser")
    ] = None
    map: int | None = None
    """The checksum of its map, under which `Tables.maps` has it."""
    detail: Literal["full", "page"] | None = None
    """`full` if it has all of its stays, chats and task attempts. Formats 1 and 2 kept only what an episode's `page`
    showed: stays that may lack brief visits, and chats without their ticks. For other episodes they kept none."""
    page: bool | None = None
    """True if it has a page in the report. It keeps the page through updates, so that a published address stays."""
    outcome: int | None = None
    """A checksum of its wins and counts, by which a copy is known. See `outcome_checksum`."""
    revision: int | None = None
    """Set when its results correct another report's. Of an episode's copies, the highest revision counts."""

    @property
    def key(self) -> str:
        return self.own_key or self.dir

    @property
    def time_order(self) -> tuple[int, str]:
        """Sorts the oldest first, as `in_time_order` does."""
        return self.created or 0, self.identity if self.created else self.dir

    @property
    def link(self) -> str | None:
        """Where to watch it."""
        return offline_link(self.coworld_id, self.replay_url, self.identity, self.id)


class SeatRow(Struct, frozen=True, gc=False):
    """A seat's result and fate. The rest of its columns are those of `SeatCounts`."""

    slot: Annotated[int, description("The seat's number, from 0")]
    policy: Annotated[str, description("The policy in it, as name:vN")]
    role: Annotated[Role | None, description("crew or imposter")]
    won: Annotated[bool | None, description("Whether its side won")]
    score: Annotated[float | None, description("Its score: win points, or the reward in older versions of the game")]
    tasks: Annotated[int | None, description("Tasks completed, a ghost's included")]
    kills: Annotated[int | None, description("Kills made")]
    player_votes: Annotated[int | None, description("Votes cast for a player")]
    skips: Annotated[int | None, description("Votes cast to skip")]
    missed_votes: Annotated[int | None, description("Votes that timed out, as its results count them")]
    at_fault: bool | None
    """True if it timed out, or the platform blamed it for a failure."""
    color: Annotated[str | None, description("Its colour, by which chat names it")]
    fate: Annotated[Fate | None, description("survived, killed or ejected")]
    death_tick: Annotated[int | None, description("When it was killed or ejected")]
    tasks_given: Annotated[int | None, description("The tasks that a crewmate was given, where its events say")] = None


class KillRow(Struct, frozen=True, gc=False):
    tick: Annotated[int, description("When it happened")]
    killer_slot: Annotated[int | None, description("The imposter's seat")]
    victim_slot: Annotated[int, description("The victim's seat")]
    room: Annotated[str | None, description("Where; null in a corridor")]
    x: Annotated[int | None, description("Where the body lay, in pixels from the left; null without snapshots")] = None
    y: Annotated[int | None, description("The same, from the top")] = None


class MeetingRow(Struct, frozen=True, gc=False):
    meeting: Annotated[int, description("Its number within the episode, from 1")]
    tick: Annotated[int, description("When it was called")]
    end_tick: Annotated[int, description("When it ended")]
    caller_slot: Annotated[int | None, description("Who called it")]
    body_slot: Annotated[int | None, description("Whose body was reported; null if the button was pressed")]
    ejected_slot: Annotated[int | None, description("Whom it ejected; null if nobody")]
    finished: bool
    """False when the events stop before its outcome."""
    x: Annotated[
        int | None, description("Where its caller last was, in pixels from the left; null without snapshots")
    ] = None
    y: Annotated[int | None, description("The same, from the top")] = None


class VoteRow(Struct, frozen=True, gc=False):
    meeting: Annotated[int, description("The meeting's number")]
    voter_slot: Annotated[int, description("Whose vote it was")]
    target_slot: Annotated[int | None, description("Whom it named; null unless kind is player")]
    kind: Annotated[VoteKind, description("player, skip or timeout")]
    tick: Annotated[int | None, description("When it was cast; null for a timeout")] = None


class ChatRow(Struct, frozen=True, gc=False):
    meeting: Annotated[int, description("The meeting's number")]
    tick: Annotated[int | None, description("When it was sent")]
    slot: Annotated[int, description("Who sent it")]
    text: Annotated[str, description("The message, with anything like a credential hidden")]


class TaskRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The seat that did it")]
    tick: Annotated[int, description("When it was completed")]


class RewardRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The seat")]
    reason: Annotated[str, description("The game's reason, such as killing or standing still")]
    points: Annotated[int, description("The points for that reason in the whole game")]


class OwnMetricRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The seat")]
    metric: Annotated[str, description("The metric's key, as declared")]
    value: Annotated[
        float | None, description("Its value or numerator in metrics.json, or the count in the seat's log")
    ]
    per: Annotated[float | None, description("Its denominator, where metrics.json gives one")]
    log_event: Annotated[str | None, description("The event that was counted; null for a value from metrics.json")]
    query: Annotated[str | None, description("A checksum of the query that gave it from the log")] = None
    tick: Annotated[int | None, description("The moment that shows it best")] = None


class SettingRow(Struct, frozen=True, gc=False):
    key: Annotated[str, description("The setting's name in the game's config, such as killCooldownTicks")]
    value: Annotated[str, description("Its value as text, such as 500, true or croatoan")]


class StayRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The living seat")]
    room: Annotated[str | None, description("Where; null in a corridor")]
    tick: Annotated[int, description("When it arrived, or when play resumed")]
    end_tick: Annotated[int, description("When it left or died, or when play stopped")]


class TaskAttemptRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The seat, alive or a ghost")]
    task: Annotated[int | None, description("The task's number on the map")]
    tick: Annotated[int, description("When it was started")]
    end_tick: Annotated[
        int, description("When it was completed, or else the first tick by which it was known to be over")
    ]
    completed: Annotated[bool, description("Whether it was completed")]
    x: Annotated[
        int | None, description("The middle of the task's station, in pixels from the left; null without a map")
    ]
    y: Annotated[int | None, description("The same, from the top")]
    interrupted: Annotated[bool, description("Whether a meeting, the seat's death or the end of the game cut it short")]


class PositionRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The seat")]
    tick: Annotated[int, description("A tick of play that is a multiple of episodes.position_ticks")]
    x: Annotated[int, description("Pixels from the left of the map")]
    y: Annotated[int, description("Pixels from the top of the map")]
    alive: Annotated[bool, description("False for a ghost")]


class SightingRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The living seat that saw")]
    target_slot: Annotated[int, description("The seat that it saw, or whose body it saw")]
    body: Annotated[bool, description("Whether it was the body")]
    tick: Annotated[int, description("The first tick in view")]
    end_tick: Annotated[int, description("The first tick out of view")]


class VentRow(Struct, frozen=True, gc=False):
    slot: Annotated[int, description("The imposter")]
    tick: Annotated[int, description("When it came out of the other vent, which takes no time")]
