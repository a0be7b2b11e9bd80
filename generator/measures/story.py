"""Phrases about one seat's game, for drafted reasons and fact sheets."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from generator.model.episode import CAUSES, Episode
from generator.model.timeline import Timeline
from generator.text import count, listing, moment

if TYPE_CHECKING:
    from generator.measures.seats import Seats


def fate(timeline: Timeline, slot: int, names: Sequence[str]) -> str:
    """Such as `was killed by copycat:v44 in Med Bay at 6:05 (tick 8763)`."""
    seat = timeline.seats[slot]
    if seat.fate == "killed" and seat.killer is not None:
        return (
            f"was killed by {names[seat.killer]}{f' in {seat.room}' if seat.room else ''} at {moment(seat.tick or 0)}"
        )
    if seat.fate == "ejected":
        return f"was ejected by meeting {timeline.ejected_at(slot)} at {moment(seat.tick or 0)}"
    if seat.fate == "survived":
        return "survived"
    return "never played" if timeline.start is None else f"was alive when the events stop, at {moment(timeline.end)}"


def culprits(policies: Sequence[str], at_fault: Sequence[int]) -> str:
    return listing([f"{policies[slot]} (seat {slot})" for slot in at_fault], most=3)


def failure(episode: Episode) -> str:
    """Names whose seat broke an excluded episode."""
    who = culprits(episode.policies, episode.at_fault)
    if episode.cause == "connect_timeout":
        return f"{who} never connected, so the game never began."
    if episode.cause == "disconnect_timeout":
        tasks = episode.results.tasks
        done = f" with {count(sum(filter(None, tasks)), 'task')} done" if tasks else ""
        return f"{who} disconnected and timed out, which aborted the game{done}."
    return f"The platform blamed {who} for the failure ({CAUSES[episode.cause or 'failed_status'][0]})."


class Seat:
    """One row of the seat table."""

    def __init__(self, seats: "Seats", episodes: Sequence[Episode], index: int) -> None:
        self._seats = seats
        self.index = index
        self.slot: int = seats.slot.item(index)
        self.episode: Episode = episodes[seats.episode.item(index)]
        self.imposter = self.episode.roles[self.slot] == "i"
        self.who = f"{self.episode.policies[self.slot]} as {'imposter' if self.imposter else 'crew'}"

    def of(self, column: str) -> float:
        value: float = self._seats[column].item(self.index)
        return value

    @property
    def outcome(self) -> str:
        return "win" if self.episode.wins[self.slot] == "1" else "loss" if "1" in self.episode.wins else "draw"

    @property
    def fared(self) -> str:
        return "played" if "?" in self.episode.wins else {"win": "won", "loss": "lost", "draw": "drew"}[self.outcome]

    @property
    def team_tasks(self) -> str:
        done, quota = self.of("team_tasks"), self.of("team_quota")
        return (
            f"all {quota:.0f} of the crew's tasks" if done == quota else f"{done:.0f} of the crew's {quota:.0f} tasks"
        )

    @property
    def effort(self) -> str:
        done = self.of("kills" if self.imposter else "tasks")
        return f" with {count(done, 'kill' if self.imposter else 'task')}" if done >= 0 else ""

    @property
    def other_imposters(self) -> str:
        e = self.episode
        labels = [e.policies[slot] for slot, role in enumerate(e.roles) if role == "i" and slot != self.slot]
        if len(labels) > 1 and len(set(labels)) == 1:
            return f"{len(labels)} seats of {labels[0]}"
        return listing(labels, most=2)

    @property
    def partners_kills(self) -> str:
        partners, kills = self.other_imposters, self.of("team_kills")
        if partners == self.episode.policies[self.slot]:
            partners = "its other seat"
        return f" while {partners} made {kills:.0f}" if partners and kills > 0 else ""

    @property
    def thrown_teammate(self) -> str:
        timeline = self.episode.timeline
        assert timeline is not None
        return listing(
            [
                f"crewmate {self.episode.policies[vote]} in meeting {number}"
                for number, vote in timeline.votes(self.slot)
                if isinstance(vote, int) and timeline.threw_teammate(self.slot, vote, timeline.meetings[number - 1])
            ]
        )

    def aftermath(self, told_tasks: bool = False) -> str:
        """A sentence on its fate and on how the game ended."""
        e, parts = self.episode, []
        if e.timeline and e.timeline.seats[self.slot].fate != "unknown":
            parts.append(f"it {fate(e.timeline, self.slot, e.policies)}")
        tasks = f" with {self.team_tasks} done" if self.of("team_tasks") >= 0 and not told_tasks else ""
        kills = self.of("team_kills")
        if "?" in e.wins:
            pass
        elif self.outcome == "draw":
            parts.append(f"the game was drawn{tasks}")
        elif self.imposter:
            parts.append(f"the imposters {self.fared}{tasks}")
        elif self.outcome == "win":
            parts.append(f"the crew beat {self.other_imposters}{tasks}")
        else:
            parts.append(f"the win went to {self.other_imposters}")
            parts[-1] += f" after {count(kills, 'kill')}" if kills >= 0 else ""
        sentence = "; ".join(parts)
        return f"{sentence[:1].upper()}{sentence[1:]}." if parts else ""
