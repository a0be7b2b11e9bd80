"""Every metric, declared once. Tables, charts, tests, targets, the JSON and the glossary follow from METRICS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from generator.measures.figures import Family, MetricInfo, Scope
from generator.measures.seats import Seats, where_known
from generator.stats.estimates import Floats, Mask

BOTH: tuple[Scope, ...] = ("crew", "imposter")
CREW: tuple[Scope, ...] = ("crew",)
IMPOSTER: tuple[Scope, ...] = ("imposter",)

Formula = str | Callable[[Seats], Floats]
"""The name of a column of `seats`, or a function that gives a value for each seat."""


@dataclass(frozen=True)
class Metric:
    """Over a set of seats, a metric is the sum of `value` divided by the sum of `per`."""

    key: str
    label: str
    roles: tuple[Scope, ...]
    better: Literal["higher", "lower"] | None
    """None where neither side is better."""
    family: Family
    meaning: str
    value: Formula
    per: Formula | None = None
    """By default 1 for each seat, which makes the metric a mean."""
    rate: bool = False
    """Whether it is a share, from 0 to 1."""
    events: bool = False
    """Whether it is known only for episodes with a complete timeline."""
    team: bool = False
    """Whether a whole side shares its value, as with a win."""
    contested: bool = False
    """Whether teammates compete for it, as imposters do for victims, so that one seat's loss is another's gain."""
    any_scale: bool = False
    """Whether its unit is the user's choice, and so must not change a test."""
    signed: bool = False
    """Whether it can be negative even when no seat's value is. The intervals of other such means stop at 0."""
    most: Formula | None = None
    """The highest value that each seat could have, where a mean can come near it."""
    wording: str = ""
    """How a finding says it, after a policy's name, with `{}` for the figure."""
    own: bool = False
    """Whether a user declared it."""
    may_be_zero: bool = False
    """Whether its user says that 0 for every seat is a true value, and no sign of a misspelt name."""
    sources: tuple[str, ...] = ()
    """The plain names of what a user's metric reads, such as "events" or "metrics.json"."""
    sourced: Callable[[Seats], Mask] | None = None
    """For a user's metric, the seats that have all of those sources."""

    @property
    def info(self) -> MetricInfo:
        return MetricInfo(self.label, self.roles, self.better, self.rate, self.family)

    @property
    def sign(self) -> int:
        """-1 where lower is better, else 1."""
        return -1 if self.better == "lower" else 1


def low_tasks(s: Seats) -> Floats:
    """1 for a crew seat that did half of its tasks or fewer."""
    return where_known(s.crew & (2 * s["tasks"] <= s["quota"]), s["tasks"])


def nearly_won(s: Seats) -> Floats:
    """1 for a crew seat that lost with at least 85% of the team's tasks done."""
    close = 100 * s["team_tasks"] >= 85 * s["team_quota"]
    return where_known(s.crew & (s["lost"] == 1) & close, s["lost"], s["team_tasks"])


def no_kills(s: Seats) -> Floats:
    """1 for an imposter seat that made no kill."""
    return where_known(s.imposter & (s["kills"] == 0), s["kills"])


def missed_a_vote(s: Seats) -> Floats:
    """1 for a seat that let a vote time out."""
    return where_known(s["missed_votes"] > 0, s["missed_votes"])


def _best_score(s: Seats) -> Floats:
    """In win points a crewmate's win scores 1 and an imposter's at most 3. The reward has no such limit."""
    return np.where(s.in_win_points, np.fmax(s["score"], np.where(s.crew, 1.0, 3.0)), np.inf)


def _votes_for_a_player(s: Seats) -> Floats:
    return s["right_votes"] + s["wrong_votes"]


def _was_witnessed(s: Seats) -> Floats:
    return where_known(s["witnessed_kills"] > 0, s["witnessed_kills"])


# fmt: off
OUTCOMES = (
    Metric("win_rate", "Win rate", BOTH, "higher", "core",
           "The share of seats whose side won. Dead players win with their side, and nobody wins a draw.",
           "won", rate=True, team=True,
           wording="wins {} of its games"),
    Metric("score_mean", "Score", BOTH, "higher", "shown",
           "The mean score: win points or the reward, whichever most of the report's episodes use.",
           lambda s: s.comparable_score, team=True, most=_best_score),
    Metric("tasks_mean", "Tasks a game", CREW, "higher", "core",
           "Tasks completed, a ghost's included (Tasks/g).",
           "tasks", most=lambda s: np.fmax(s["quota"], s["tasks"]),
           wording="does {} tasks a game"),
    Metric("crew_low_tasks_rate", "Low-task games", CREW, "lower", "core",
           "The share of seats that did half of their tasks or fewer.",
           low_tasks, rate=True,
           wording="does half of its tasks or fewer in {} of its games"),
    Metric("crew_lost_nearly_won_rate", "Lost when nearly won", CREW, "lower", "shown",
           "The share of seats that lost with at least 85% of the team's tasks done. Losing sooner lowers it too.",
           nearly_won, rate=True, team=True),
    Metric("all_tasks_rate", "Finished its tasks", CREW, "higher", "shown",
           "The share of seats that did every one of their tasks.",
           lambda s: where_known(s["tasks"] >= s["quota"], s["tasks"]), rate=True),
    Metric("kills_mean", "Kills a game", IMPOSTER, "higher", "core",
           "Kills made (Kills/g).",
           "kills", contested=True,
           wording="makes {} kills a game"),
    Metric("imposter_no_kills_rate", "No-kill games", IMPOSTER, "lower", "core",
           "The share of seats that made no kill.",
           no_kills, rate=True, contested=True,
           wording="makes no kill in {} of its games"),
    Metric("no_vote_rate", "Games with a missed vote", BOTH, "lower", "core",
           "The share of seats that let at least one vote time out.",
           missed_a_vote, rate=True,
           wording="misses a vote in {} of its games"),
    Metric("votes_mean", "Votes for a player", BOTH, None, "shown",
           "Votes cast for a player (Voted/g).",
           "player_votes"),
    Metric("skips_mean", "Skipped votes", BOTH, None, "shown",
           "Votes cast to skip (Skip/g).",
           "skips"),
    Metric("missed_votes_mean", "Missed votes", BOTH, None, "shown",
           "Votes that timed out (NoVote/g).",
           "missed_votes"),
    Metric("penalty_mean", "Penalty points", BOTH, "lower", "shown",
           "100 a win + tasks + 10 a kill − the reward. Only where the reward is known.",
           "penalty"),
    Metric("vote_accuracy", "Vote accuracy", CREW, "higher", "exploratory",
           "Votes for an imposter, over votes for any player.",
           "right_votes", per=_votes_for_a_player, rate=True, events=True,
           wording="names an imposter in {} of its votes for a player"),
    Metric("net_votes_mean", "Net correct votes", CREW, "higher", "exploratory",
           "Votes for an imposter less votes for a crewmate, in a game.",
           lambda s: s["right_votes"] - s["wrong_votes"], events=True, signed=True,
           wording="casts {} net correct votes a game"),
    Metric("vote_coverage", "Vote coverage", CREW, None, "shown",
           "Votes for a player, over the meetings at which it was alive.",
           _votes_for_a_player, per="meetings_alive", rate=True, events=True),
    Metric("conversion_rate", "Right votes that ejected", CREW, "higher", "exploratory",
           "Of its votes for an imposter, the share whose target that meeting ejected.",
           "converted_votes", per="right_votes", rate=True, events=True,
           wording="gets an ejection from {} of its votes for an imposter"),
    Metric("misejections_mean", "Mis-ejections a game", CREW, "lower", "exploratory",
           "Ejected crewmates whom it voted for, in a game.",
           "misejections", events=True,
           wording="helps to eject {} crewmates a game"),
    Metric("killed_rate", "Killed", CREW, "lower", "exploratory",
           "The share of seats that were killed.",
           "killed", rate=True, events=True, contested=True,
           wording="is killed in {} of its games"),
    Metric("first_victim_rate", "Killed first", CREW, "lower", "exploratory",
           "The share of seats that were their game's first victim.",
           "first_victim", rate=True, events=True, contested=True,
           wording="is the first victim in {} of its games"),
    Metric("ejected_rate", "Ejected", BOTH, "lower", "exploratory",
           "The share of seats that were voted out.",
           "ejected", rate=True, events=True,
           wording="is ejected in {} of its games"),
    Metric("ejected_after_witnessed_rate", "Ejected after a witnessed kill", IMPOSTER, "lower", "exploratory",
           "Of the seats that killed with another crewmate in the room, the share that were voted out.",
           lambda s: s["ejected"] * _was_witnessed(s), per=_was_witnessed, rate=True, events=True,
           wording="is ejected in {} of the games in which it kills before a witness"),
    Metric("ticks_alive_mean", "Ticks alive", BOTH, "higher", "shown",
           "Ticks of play until death or the end, meetings not counted. A faster win lowers it too.",
           "ticks_alive", events=True),
    Metric("first_kill_ticks_mean", "Ticks to first kill", IMPOSTER, "lower", "exploratory",
           "Ticks of play until the seat's own first kill, among seats that killed.",
           "first_kill_ticks", events=True, contested=True,
           wording="takes {} ticks to make its first kill"),
    Metric("kill_ready_share", "Time with its kill ready", IMPOSTER, "lower", "exploratory",
           "The share of its life with its kill ready. Waiting too long raises it, and so does finding nobody.",
           "ready_ticks", per="ticks_alive", rate=True, events=True,
           wording="has its kill ready and unused for {} of its life"),
    Metric("meetings_called_mean", "Meetings called", BOTH, "higher", "shown",
           "Bodies reported and buttons pressed.",
           "meetings_called", events=True),
    Metric("idle_penalty_mean", "Idle penalty", CREW, "lower", "exploratory",
           "Points lost for standing still with tasks left, one for each 20 seconds.",
           "idle_penalty", events=True,
           wording="loses {} points a game for standing still"),
)
"""How a policy fares."""

BEHAVIOURS = (
    Metric("passed_up_share", "Chances passed up", IMPOSTER, "lower", "behaviour",
           "The share of its life with its kill ready and exactly one living crewmate in its room.",
           "passed_up_ticks", per="ticks_alive", rate=True, events=True,
           wording="is with a lone crewmate, its kill ready and unused, for {} of its life"),
    Metric("lone_crew_share", "Time with a lone crewmate", IMPOSTER, "higher", "behaviour",
           "The share of its life with exactly one living crewmate in its room.",
           "lone_crew_ticks", per="ticks_alive", rate=True, events=True,
           wording="is with a lone crewmate for {} of its life"),
    Metric("witnessed_kill_rate", "Witnessed kills", IMPOSTER, "lower", "behaviour",
           "The share of its kills made with another living crewmate in the room.",
           "witnessed_kills", per="kills", rate=True, events=True,
           wording="makes {} of its kills with a witness in the room"),
    Metric("linger_ticks_mean", "Ticks by the body", IMPOSTER, "lower", "behaviour",
           "Ticks from a kill in a room until it leaves that room, or play stops.",
           "linger_ticks", per="room_kills", events=True,
           wording="stays by the body for {} ticks after a kill"),
    Metric("ghost_task_rate", "Tasks done as a ghost", CREW, "higher", "behaviour",
           "Of the tasks that it had left when it died, the share that it went on to do.",
           "ghost_tasks", per="tasks_left_at_death", rate=True, events=True,
           wording="does {} of its remaining tasks once it is dead"),
    Metric("stall_share", "Time stalled", CREW, "lower", "behaviour",
           "The share of its life in stretches of over 15 seconds in one place, with tasks left and none completed.",
           "stall_ticks", per="ticks_alive", rate=True, events=True,
           wording="is stalled for {} of its life"),
    Metric("report_rate", "Bodies reported", CREW, "higher", "behaviour",
           "Of the bodies that it shared a room with while alive, the share that it reported.",
           "bodies_reported", per="bodies_seen", rate=True, events=True, contested=True,
           wording="reports {} of the bodies that it comes across"),
    Metric("wrong_vote_rate", "Votes for a crewmate", CREW, "lower", "behaviour",
           "The share of the meetings at which it was alive in which it voted for a crewmate.",
           "wrong_votes", per="meetings_alive", rate=True, events=True,
           wording="votes for a crewmate in {} of its meetings"),
    Metric("right_vote_rate", "Votes for an imposter", CREW, "higher", "behaviour",
           "The share of the meetings at which it was alive in which it voted for an imposter.",
           "right_votes", per="meetings_alive", rate=True, events=True,
           wording="votes for an imposter in {} of its meetings"),
    Metric("missed_vote_rate", "Votes missed", BOTH, "lower", "behaviour",
           "The share of the meetings at which it was alive in which its vote timed out.",
           "timed_out_votes", per="meetings_alive", rate=True, events=True,
           wording="lets its vote time out in {} of its meetings"),
    Metric("alone_share", "Time alone", CREW, None, "behaviour",
           "The share of its life as the only living player in a room.",
           "alone_ticks", per="ticks_alive", rate=True, events=True),
    Metric("button_calls_mean", "Button presses", BOTH, None, "behaviour",
           "Meetings called with the button, in a game.",
           "button_calls", events=True),
    Metric("chats_mean", "Chat messages", BOTH, None, "behaviour",
           "Messages in a game. The game records only a meeting's first six, so this is a lower bound.",
           "chats", events=True),
)
"""What a policy does."""
# fmt: on

METRICS = OUTCOMES + BEHAVIOURS
BUILT_IN = {metric.key: metric for metric in METRICS}

OPS_KEY = "ops_fail_rate"
OPS = MetricInfo("Own timeouts", ("all",), "lower", rate=True, family="core")
OPS_MEANING = (
    "The share of the episodes that ran in which the policy's own seat timed out, or was blamed for a failure (Ops%)."
)
"""Declared apart, because it counts episodes, excluded ones too, where the others count clean seats."""
