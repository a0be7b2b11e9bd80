"""The measures of what a policy does that have names of their own. To add one, add it to BEHAVIOURS.

`declaration.py` explains the parts of each. The scan tests these beside the many that `grammar/` generates.
"""

import numpy as np
from msgspec.structs import replace

from generator.measures.counts import chances_passed_up
from generator.measures.declaration import (
    BOTH,
    CREW,
    IMPOSTER,
    NO_TICK,
    Metric,
    Rows,
    Words,
    averaged,
    counted,
    over_time,
    share_of_time,
)
from generator.measures.movement import CLOSE_PX
from generator.measures.needs import COOLDOWN, DETAIL, EVENTS, QUOTA, ROOMS, SNAPSHOTS, TASK_STARTS
from generator.measures.play import NOBODY, Acts
from generator.measures.seats import Seats
from generator.stats.estimates import Indexes
from generator.text import TICKS_A_SECOND

_RIGHT_AND_WRONG = ("vote_accuracy", "net_votes_mean")
"""The outcomes that count its right and its wrong votes."""


def _passed_up(s: Seats) -> Rows:
    chances, worth_watching = chances_passed_up(s)
    ticks, rest = chances.ticks.astype(float), s.play.alive - s.play.passed_up
    tick = np.where(worth_watching, chances.tick, NO_TICK)
    untimed_rest = replace(over_time(rest, np.zeros(len(rest))), tick=None)
    return Rows(chances.seat, ticks, ticks, tick, chances.ticks, chances.other) + untimed_rest


def _share_with(acts: Acts, witness: Indexes) -> Rows:
    """The share of these acts that have a witness, whom their words then name."""
    return averaged(replace(acts, other=witness), witness != NOBODY)


def _ghost_tasks(s: Seats) -> Rows:
    deaths = s.play.deaths
    return Rows(deaths.seat, s.play.ghost_tasks[deaths.seat], s.play.tasks_left_at_death[deaths.seat], deaths.tick)


def _bodies_reported(s: Seats, encounters: Acts) -> Rows:
    encounters = encounters[s.crew[encounters.seat]]
    return averaged(encounters, s.play.reported(encounters))


def _self_reports(s: Seats) -> Rows:
    """A kill that ends the game leaves no body to report."""
    kills = s.play.kills[s.play.kills.tick < s.of_episode("end_tick")[s.play.kills.seat]]
    return averaged(kills, s.play.reported(kills))


def _seen_vents(s: Seats) -> Rows:
    witness = s.movement.witness(s.movement.vents, s.crew)
    return counted(replace(s.movement.vents, other=witness)[witness != NOBODY])


# fmt: off
BEHAVIOURS = (
    Metric("passed_up_share", "Chances passed up", IMPOSTER, "lower", "behaviour",
           "The share of its life with its kill ready and exactly one living crewmate in its room.",
           _passed_up,
           Words("<spends|spent> {} of its life in a room with a lone crewmate, its kill ready and unused",
                 "passes up [more|fewer] chances to kill",
                 "passed up a kill for {lasting}, alone with {other} {where}"),
           needs=ROOMS + COOLDOWN, rate=True, lane="chance passed up", low_shown_by=("first_kill_ticks_mean",),
           bears_on="kills_mean"),
    Metric("lone_crew_share", "Time with a lone crewmate", IMPOSTER, "higher", "behaviour",
           "The share of its life with exactly one living crewmate in its room.",
           lambda s: share_of_time(s.play.with_lone_crewmate, s.play.alive),
           Words("<spends|spent> {} of its life in a room with a lone crewmate",
                 "finds a lone crewmate [more|less] often",
                 "[was {where} with a lone crewmate|found no lone crewmate] for {lasting}"),
           needs=ROOMS, rate=True, bears_on="kills_mean", about_place=True),
    Metric("witnessed_kill_rate", "Kills with a crewmate in the room", IMPOSTER, "lower", "behaviour",
           "The share of its kills made with another living crewmate in the room, who may not have seen it.",
           lambda s: _share_with(s.play.kills, s.play.crewmate_in_room(s.play.kills)),
           Words("<makes|made> {its:kill} with another crewmate in the room", "kills in company [more|less] often",
                 "{act}, with [{other}|no other crewmate] in the room"),
           needs=ROOMS, rate=True, lane="kill in company", bears_on="ejected_rate"),
    Metric("seen_kill_rate", "Kills in view", IMPOSTER, "lower", "behaviour",
           "The share of its kills made while another living crewmate had it in view.",
           lambda s: _share_with(s.play.kills, s.movement.witness(s.play.kills, s.crew)),
           Words("<makes|made> {its:kill} in view of another crewmate", "is seen killing [more|less] often",
                 "{act}, [in view of {other}|unseen]"),
           needs=SNAPSHOTS, rate=True, lane="kill in view", bears_on="ejected_rate", replaces="witnessed_kill_rate"),
    Metric("linger_ticks_mean", "Time by the body", IMPOSTER, "lower", "behaviour",
           "Ticks from a kill in a room until it leaves that room, or play stops.",
           lambda s: averaged(s.play.lingering, s.play.lingering.ticks),
           Words("<stays|stayed> in the room for {} after a kill", "[stays longer|spends less time] by the body",
                 "{act}, and stayed in the room for {lasting}"),
           needs=ROOMS, unit="ticks", bears_on="ejected_rate"),
    Metric("self_report_rate", "Own kills reported", IMPOSTER, None, "behaviour",
           "The share of its kills whose body it reported itself, leaving out a kill that ends the game.",
           _self_reports,
           Words("<reports|reported> {its:own kill}", "reports its own kills [more|less] often",
                 "{act}, and [reported the body itself|did not report the body]"),
           needs=EVENTS, rate=True, bears_on="ejected_rate"),
    Metric("seen_vents_mean", "Vents in view", IMPOSTER, "lower", "behaviour",
           "Its uses of a vent while a living crewmate had it in view, per game.",
           _seen_vents,
           Words("<makes|made> {count:vent jump} in view of a crewmate", "is seen using a vent [more|less] often",
                 "{act}, in view of {other}"),
           needs=SNAPSHOTS, lane="vent in view", bears_on="ejected_rate"),
    Metric("ghost_task_rate", "Tasks done as a ghost", CREW, "higher", "behaviour",
           "Of the tasks that it had left when it died, the share that it went on to do.",
           _ghost_tasks,
           Words("<does|did> {its:remaining task} once it <is|was> dead", "does [more|fewer] tasks as a ghost",
                 "died with tasks left"),
           needs=QUOTA, rate=True, bears_on="tasks_mean"),
    Metric("abandoned_task_rate", "Tasks abandoned", CREW, "lower", "behaviour",
           "Of the times that it started a task, the share in which it gave up. A meeting or its death does not count.",
           lambda s: averaged(s.play.attempts, s.play.abandoned(s.play.attempts)),
           Words("<abandons|abandoned> {the:task} that it <starts|started>", "abandons [more|fewer] tasks",
                 "started a task {where} and [abandoned it|stayed at it]"),
           needs=TASK_STARTS, rate=True, lane="task abandoned", bears_on="tasks_mean"),
    Metric("stall_share", "Time stalled", CREW, "lower", "behaviour",
           "The share of its life in stretches of over 15 seconds in one room or corridor, with tasks left and none "
           "completed.",
           lambda s: share_of_time(s.play.stalls, s.play.alive),
           Words("<is|was> stalled for {} of its life", "spends [more|less] time in one room with no task done",
                 "[stalled for {lasting} {where}|went {lasting} without a stall]"),
           needs=ROOMS + QUOTA, rate=True, lane="stalled", bears_on="tasks_mean", by_room=True),
    Metric("report_rate", "Bodies in its room reported", CREW, "higher", "behaviour",
           "Of the bodies that it shared a room with while alive, seen or not, the share that it reported.",
           lambda s: _bodies_reported(s, s.play.beside_bodies),
           Words("<reports|reported> {the:body} that it <shares|shared> a room with", "reports [more|fewer] bodies",
                 "was {where} with the body of {other}, and [reported it|was not the one to report it]"),
           needs=ROOMS, rate=True, contested=True, lane="body in the room"),
    Metric("seen_body_report_rate", "Bodies in view reported", CREW, "higher", "behaviour",
           "Of the bodies that it had in view while alive, the share that it reported.",
           lambda s: _bodies_reported(s, s.movement.bodies_in_view),
           Words("<reports|reported> {the:body} that it <sees|saw>", "reports [more|fewer] of the bodies that it sees",
                 "had the body of {other} in view, and [reported it|was not the one to report it]"),
           needs=SNAPSHOTS, rate=True, contested=True, lane="body in view", replaces="report_rate"),
    Metric("wrong_vote_rate", "Votes for a crewmate", CREW, "lower", "behaviour",
           "The share of the meetings at which it was alive in which it voted for a crewmate.",
           lambda s: averaged(s.ballots.every, s.ballots.for_own_side(s.ballots.every)),
           Words("<votes|voted> for a crewmate in {its:meeting}", "votes for a crewmate [more|less] often",
                 "[voted for {other}, a crewmate|did not vote for a crewmate]"),
           needs=EVENTS, in_meetings=True, rate=True, bears_on="net_votes_mean", counted_in=_RIGHT_AND_WRONG),
    Metric("right_vote_rate", "Votes for an imposter", CREW, "higher", "behaviour",
           "The share of the meetings at which it was alive in which it voted for an imposter.",
           lambda s: averaged(s.ballots.every, s.ballots.for_other_side(s.ballots.every)),
           Words("<votes|voted> for an imposter in {its:meeting}", "votes for an imposter [more|less] often",
                 "[voted for {other}, an imposter|did not vote for an imposter]"),
           needs=EVENTS, in_meetings=True, rate=True, bears_on="net_votes_mean", counted_in=_RIGHT_AND_WRONG),
    Metric("skip_rate", "Votes skipped", BOTH, None, "behaviour",
           "The share of the meetings at which it was alive in which it voted to skip.",
           lambda s: averaged(s.ballots.every, s.ballots.is_kind(s.ballots.every, "skip")),
           Words("<skips|skipped> {its:vote}", "skips [more|fewer] votes", "[skipped|did not skip] the vote"),
           needs=EVENTS, in_meetings=True, rate=True),
    Metric("missed_vote_rate", "Votes missed", BOTH, "lower", "behaviour",
           "The share of the meetings at which it was alive in which its vote timed out.",
           lambda s: averaged(s.ballots.every, s.ballots.is_kind(s.ballots.every, "timeout")),
           Words("<misses|missed> {its:vote}", "misses [more|fewer] votes",
                 "[went into a meeting in which its vote timed out|voted in time]"),
           needs=EVENTS, in_meetings=True, rate=True, bears_on="no_vote_rate", counted_in=("no_vote_rate",)),
    Metric("vote_delay_mean", "Time to vote", BOTH, None, "behaviour",
           "The seconds from the call of a meeting until its vote or its skip.",
           lambda s: averaged(s.ballots.cast, s.ballots.delay(s.ballots.cast) / TICKS_A_SECOND),
           Words("<votes|voted> {} after a meeting <is|was> called", "votes [later|sooner]",
                 "voted {} into the meeting"),
           needs=DETAIL, in_meetings=True, unit="seconds"),
    Metric("first_vote_rate", "Votes cast first", BOTH, None, "behaviour",
           "The share of its votes and skips that were cast before any other in their meeting, or on the same tick.",
           lambda s: averaged(s.ballots.cast, s.ballots.count_others(s.ballots.cast, when=-1) == 0),
           Words("<casts|cast> {its:vote} before anyone else <has|had> voted", "votes first [more|less] often",
                 "[was|was not] the first to vote"),
           needs=DETAIL, in_meetings=True, rate=True, contested=True),
    Metric("lone_vote_rate", "Votes cast alone", BOTH, None, "behaviour",
           "Of its votes for a player, the share for one whom nobody else voted for in that meeting.",
           lambda s: averaged(s.ballots.named, s.ballots.count_others(s.ballots.named, same=True) == 0),
           Words("<gives|gave> {its:vote} to a player whom nobody else <chooses|chose>",
                 "votes alone [more|less] often", "voted for {other}, [and nobody else did|as others did]"),
           needs=EVENTS, in_meetings=True, rate=True),
    Metric("alone_share", "Time alone", CREW, None, "behaviour",
           "The share of its life as the only living player in a room.",
           lambda s: share_of_time(s.play.alone_in_room, s.play.alive),
           Words("<spends|spent> {} of its life alone in a room", "spends [more|less] time alone",
                 "[was alone {where}|was never alone in a room] for {lasting}"),
           needs=ROOMS, rate=True, about_place=True),
    Metric("close_share", "Time close to others", BOTH, None, "behaviour",
           f"The share of its life within {CLOSE_PX} px of another living player.",
           lambda s: share_of_time(s.movement.within_px(CLOSE_PX), s.play.alive),
           Words(f"<spends|spent> {{}} of its life right beside another player (within {CLOSE_PX} px)",
                 "keeps [closer to|farther from] other players",
                 "[kept right beside another player|came close to nobody] for {lasting}"),
           needs=SNAPSHOTS, rate=True, about_place=True),
    Metric("button_calls_mean", "Button presses", BOTH, None, "behaviour",
           "Meetings called with the button, per game.",
           lambda s: counted(s.play.buttons),
           Words("presses the button {} times per game", "presses the button [more|less] often",
                 "pressed the button", game="called {count:meeting} with the button"),
           needs=EVENTS),
    Metric("chats_mean", "Chat messages", BOTH, None, "behaviour",
           "Messages per game. The game records only a meeting's first six, so this is a lower bound.",
           lambda s: counted(s.ballots.messages),
           Words("<sends|sent> {count:chat message}", "chats [more|less]", "sent a message"),
           needs=DETAIL, in_meetings=True, low_shown_by=("vote_coverage", "skip_rate")),
)
# fmt: on
