"""What a game's events say of each seat, as counts and as the moments behind them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


def description(meaning: str) -> Meta:
    """A column's description, which `crewrift-gen query` lists."""
    return Meta(description=meaning)


class SeatCounts(Struct, array_like=True, gc=False):
    """Each field is a column of the `seats` table. Durations are ticks of play: meetings do not count."""

    ticks_alive: Annotated[int | None, description("Ticks of play until its death or the end of the game")] = None
    reward: Annotated[int | None, description("The sum of its score events")] = None
    idle_penalty: Annotated[int | None, description("Points lost for standing still")] = None
    chats: Annotated[int | None, description("Chat messages; the game records only a meeting's first six")] = None

    meetings_alive: Annotated[int | None, description("Meetings in which it had a vote")] = None
    meetings_called: Annotated[int | None, description("Bodies reported and buttons pressed")] = None
    button_calls: Annotated[int | None, description("Meetings that it called with the button")] = None
    right_votes: Annotated[int | None, description("Votes for a player on the other side")] = None
    wrong_votes: Annotated[int | None, description("Votes for a player on its own side")] = None
    timed_out_votes: Annotated[int | None, description("Meetings in which it let its vote time out")] = None
    converted_votes: Annotated[int | None, description("Right votes whose target that meeting ejected")] = None
    misejections: Annotated[
        int | None, description("As crew, other crewmates whom it voted for and who were ejected")
    ] = None

    first_victim: Annotated[int | None, description("1 if it was the first to be killed, else 0")] = None
    tasks_left_at_death: Annotated[int | None, description("Tasks that it had left at its death; 0 if it lived")] = None
    ghost_tasks: Annotated[int | None, description("Tasks done when dead")] = None
    stall_ticks: Annotated[
        int | None, description("Ticks in stretches of over 15 s in one place with no task done")
    ] = None
    alone_ticks: Annotated[int | None, description("Ticks as the only living player in a room")] = None
    bodies_seen: Annotated[int | None, description("Bodies that it shared a room with while alive")] = None
    bodies_reported: Annotated[int | None, description("Those of the bodies seen that it reported")] = None

    first_kill_ticks: Annotated[int | None, description("Ticks of play until its first kill; null without one")] = None
    ready_ticks: Annotated[int | None, description("Ticks alive with its kill ready")] = None
    lone_crew_ticks: Annotated[int | None, description("Ticks with exactly one living crewmate in its room")] = None
    passed_up_ticks: Annotated[int | None, description("Those of the lone crew ticks with its kill ready")] = None
    witnessed_kills: Annotated[int | None, description("Kills with another living crewmate in its room")] = None
    room_kills: Annotated[int | None, description("Kills made in a room, and not in a corridor")] = None
    linger_ticks: Annotated[int | None, description("Ticks from each room kill until it left, or play stopped")] = None


MomentKind = Literal["kill_ready", "passed_up", "witnessed", "linger", "stall", "body_passed"]


class Moment(Struct, frozen=True, array_like=True, gc=False):
    """A stretch of one seat's game that shows a behaviour. Each field is a column of the `moments` table."""

    slot: Annotated[int, description("The seat that did it")]
    kind: Annotated[MomentKind, description("kill_ready, passed_up, witnessed, linger, stall or body_passed")]
    tick: Annotated[int, description("When it began, on the replay's clock")]
    ticks: Annotated[int, description("How long it lasted, in ticks of play")]
    room: Annotated[str | None, description("Where; null in a corridor, and for kill_ready")] = None
    other_slot: Annotated[
        int | None, description("The crewmate spared, a witness, the victim, or whose body it was")
    ] = None
