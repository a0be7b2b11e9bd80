"""The measures of how a policy fares. `declaration.py` explains the parts of each."""

import numpy as np
from msgspec.structs import replace

from generator.measures.counts import first_victims, reward_points
from generator.measures.declaration import (
    BOTH,
    CREW,
    IMPOSTER,
    Metric,
    Rows,
    Words,
    averaged,
    counted,
    per_seat,
    share_of_time,
)
from generator.measures.needs import COOLDOWN, DETAIL, EVENTS, ROOMS
from generator.measures.play import NOBODY, Acts
from generator.measures.seats import Seats, where_known
from generator.stats.estimates import Floats

_FEW_TASKS = ("stall_share", "killed_rate", "ejected_rate")
_NO_KILL = ("passed_up_share", "kill_ready_share", "ejected_rate")
_KILL = ("first_kill_ticks_mean",)
_MISSED_VOTE = ("missed_vote_rate",)
_VOTE = ("vote_coverage",)
_NO_VOTE = ("skip_rate", *_MISSED_VOTE)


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


def _deaths(s: Seats, fate: str) -> Acts:
    return s.play.deaths[s[fate][s.play.deaths.seat] == 1]


def _imposter_ejected(s: Seats) -> Rows:
    """For each seat, the first ejection of an imposter in its game."""
    ejections = _deaths(s, "ejected")
    ejections = ejections[s.imposter[ejections.seat]]
    which, seat = s.play.others(ejections)
    return counted(Acts.of(seat, ejections.tick[which], other=ejections.seat[which]).firsts())


def _converted_votes(s: Seats) -> Rows:
    right = s.ballots.named[s.ballots.for_other_side(s.ballots.named)]
    return averaged(right, s.ballots.ejecting(right))


def _net_votes(s: Seats) -> Rows:
    return counted(s.ballots.named, np.where(s.ballots.for_other_side(s.ballots.named), 1, -1))


def _ejected_after_witnessed(s: Seats) -> Rows:
    witness = s.play.crewmate_in_room(s.play.kills)
    kills = replace(s.play.kills, other=witness)[witness != NOBODY].firsts()
    return averaged(kills, s["ejected"][kills.seat])


def _first_kill(s: Seats) -> Rows:
    kills = s.play.kills.firsts()
    return averaged(kills, s.play.played(kills))


# fmt: off
OUTCOMES = (
    Metric("win_rate", "Win rate", BOTH, "higher", "core",
           "The share of seats whose side won. Dead players win with their side, and nobody wins a draw.",
           lambda s: per_seat(s["won"]),
           Words("wins {} of its games", "wins [more|less] often", game="[won|did not win]"),
           rate=True, team=True),
    Metric("score_mean", "Score", BOTH, "higher", "shown",
           "The mean score: win points or the reward, whichever most of the report's episodes use.",
           lambda s: per_seat(s.comparable_score),
           Words("<scores|scored> {count:point}", "scores [more|less]"),
           team=True, most=_best_score),
    Metric("tasks_mean", "Tasks per game", CREW, "higher", "core",
           "Tasks completed, a ghost's included (Tasks/g).",
           lambda s: per_seat(s["tasks"]),
           Words("<finishes|finished> {count:task}", "finishes [more|fewer] tasks"),
           most=lambda s: np.fmax(s["quota"], s["tasks"]), low_shown_by=_FEW_TASKS),
    Metric("crew_low_tasks_rate", "Low-task games", CREW, "lower", "core",
           "The share of seats that did half of their tasks or fewer.",
           lambda s: per_seat(low_tasks(s)),
           Words("does half of its tasks or fewer in {} of its games", "has [more|fewer] games with few tasks done",
                 game="did [no more|more] than half of its tasks"),
           rate=True, high_shown_by=_FEW_TASKS),
    Metric("crew_lost_nearly_won_rate", "Lost when nearly won", CREW, "lower", "shown",
           "The share of seats that lost with at least 85% of the team's tasks done. Losing sooner lowers it too.",
           lambda s: per_seat(nearly_won(s)),
           Words("loses {} of its games with the tasks nearly done", "loses [more|fewer] games that were nearly won",
                 game="[lost|did not lose] with the tasks nearly done"),
           rate=True, team=True, high_shown_by=_FEW_TASKS),
    Metric("all_tasks_rate", "Finished its tasks", CREW, "higher", "shown",
           "The share of seats that did every one of their tasks.",
           lambda s: per_seat(where_known(s["tasks"] >= s["quota"], s["tasks"])),
           Words("finishes all of its tasks in {} of its games", "finishes all of its tasks [more|less] often",
                 game="[finished|did not finish] all of its tasks"),
           rate=True, low_shown_by=_FEW_TASKS),
    Metric("kills_mean", "Kills per game", IMPOSTER, "higher", "core",
           "Kills made (Kills/g).",
           lambda s: per_seat(s["kills"]),
           Words("<makes|made> {count:kill}", "makes [more|fewer] kills"),
           contested=True, high_shown_by=_KILL, low_shown_by=_NO_KILL),
    Metric("imposter_no_kills_rate", "No-kill games", IMPOSTER, "lower", "core",
           "The share of seats that made no kill.",
           lambda s: per_seat(no_kills(s)),
           Words("makes no kill in {} of its games", "has [more|fewer] games without a kill", game="made [no|a] kill"),
           rate=True, contested=True, high_shown_by=_NO_KILL, low_shown_by=_KILL),
    Metric("no_vote_rate", "Games with a missed vote", BOTH, "lower", "core",
           "The share of seats that let at least one vote time out.",
           lambda s: per_seat(missed_a_vote(s)),
           Words("misses a vote in {} of its games", "misses a vote in [more|fewer] games", game="missed [a|no] vote"),
           rate=True, high_shown_by=_MISSED_VOTE, low_shown_by=_VOTE),
    Metric("votes_mean", "Votes for a player", BOTH, None, "shown",
           "Votes cast for a player (Voted/g).",
           lambda s: per_seat(s["player_votes"]),
           Words("<names|named> a player in {count:vote}", "votes for a player [more|less] often"),
           high_shown_by=_VOTE, low_shown_by=_NO_VOTE),
    Metric("skips_mean", "Skipped votes", BOTH, None, "shown",
           "Votes cast to skip (Skip/g).",
           lambda s: per_seat(s["skips"]),
           Words("<skips|skipped> {count:vote}", "skips [more|fewer] votes"),
           high_shown_by=("skip_rate",), low_shown_by=_VOTE),
    Metric("missed_votes_mean", "Missed votes", BOTH, None, "shown",
           "Votes that timed out (NoVote/g).",
           lambda s: per_seat(s["missed_votes"]),
           Words("<misses|missed> {count:vote}", "misses [more|fewer] votes"),
           high_shown_by=_MISSED_VOTE, low_shown_by=_VOTE),
    Metric("penalty_mean", "Penalty points", BOTH, "lower", "shown",
           "100 per win + tasks + 10 per kill − the reward. Only where the reward is known.",
           lambda s: per_seat(s["penalty"]),
           Words("<loses|lost> {count:point} to penalties", "loses [more|fewer] points to penalties"),
           high_shown_by=(*_MISSED_VOTE, "stall_share")),
    Metric("vote_accuracy", "Vote accuracy", CREW, "higher", "exploratory",
           "Votes for an imposter, over votes for any player.",
           lambda s: averaged(s.ballots.named, s.ballots.for_other_side(s.ballots.named)),
           Words("<names|named> an imposter in {its:vote} for a player", "is right [more|less] often when it votes",
                 "voted for {other}, [an imposter|a crewmate]"),
           needs=EVENTS, rate=True),
    Metric("net_votes_mean", "Net correct votes", CREW, "higher", "exploratory",
           "Votes for an imposter less votes for a crewmate, per game.",
           _net_votes,
           Words("<casts|cast> a net {count:correct vote}", "casts [more|fewer] correct votes",
                 "voted for {other}, [an imposter|a crewmate]", game="ended with a net count of {} for correct votes"),
           needs=EVENTS, signed=True, low_shown_by=_NO_VOTE),
    Metric("vote_coverage", "Vote coverage", CREW, None, "shown",
           "Votes for a player, over the meetings at which it was alive.",
           lambda s: averaged(s.ballots.every, s.ballots.every.other != NOBODY),
           Words("<votes|voted> for a player in {its:meeting}", "votes for a player [more|less] often",
                 "[voted for {other}|voted for nobody]"),
           needs=EVENTS, rate=True),
    Metric("conversion_rate", "Right votes that ejected", CREW, "higher", "exploratory",
           "Of its votes for an imposter, the share whose target that meeting ejected.",
           _converted_votes,
           Words("<gets|got> an ejection from {its:vote} for an imposter",
                 "gets [more|fewer] of the imposters that it votes for ejected",
                 "voted for {other}, an imposter, who was [then|not] ejected"),
           needs=EVENTS, rate=True),
    Metric("misejections_mean", "Mis-ejections per game", CREW, "lower", "exploratory",
           "Ejected crewmates whom it voted for, per game.",
           lambda s: counted(s.ballots.misejections),
           Words("<helps|helped> to eject {count:crewmate}", "helps to eject [more|fewer] crewmates",
                 "voted out {other}, a crewmate"),
           needs=EVENTS, low_shown_by=_VOTE),
    Metric("imposter_ejected_rate", "Games with an imposter ejected", CREW, "higher", "shown",
           "The share of its games as crew in which at least one imposter was ejected.",
           _imposter_ejected,
           Words("sees an imposter ejected in {} of its games", "sees an imposter ejected in [more|fewer] games",
                 "saw {other}, an imposter, ejected", game="saw [an|no] imposter ejected"),
           needs=EVENTS, rate=True, team=True, low_shown_by=_VOTE + _NO_VOTE),
    Metric("following_votes_mean", "Votes that follow its own", BOTH, "higher", "shown",
           "For each of its votes for a player, the votes that others then cast for the same player.",
           lambda s: averaged(s.ballots.named, s.ballots.count_others(s.ballots.named, when=1, same=True)),
           Words("<is|was> followed by {} of the other players each time that it <names|named> somebody",
                 "is followed by [more|fewer] voters", "voted for {other}, and was followed by {} of the others"),
           needs=DETAIL),
    Metric("votes_received_mean", "Votes received per meeting", BOTH, "lower", "shown",
           "The votes that others cast for it, per meeting at which it was alive.",
           lambda s: averaged(s.ballots.every, s.ballots.received(s.ballots.every)),
           Words("<draws|drew> votes from {} of the other players per meeting", "draws [more|fewer] votes",
                 "was in a meeting at which {} of the others voted for it"),
           needs=EVENTS),
    Metric("killed_rate", "Killed", CREW, "lower", "exploratory",
           "The share of seats that were killed.",
           lambda s: counted(_deaths(s, "killed")),
           Words("is killed in {} of its games", "is killed [more|less] often", "was killed by {other}",
                 game="[was|was not] killed"),
           needs=EVENTS, rate=True, contested=True),
    Metric("first_victim_rate", "Killed first", CREW, "lower", "exploratory",
           "The share of seats that were their game's first victim.",
           lambda s: counted(first_victims(s)),
           Words("is the first victim in {} of its games", "is the first victim [more|less] often",
                 "was killed by {other}", game="[was|was not] the first victim"),
           needs=EVENTS, rate=True, contested=True),
    Metric("ejected_rate", "Ejected", BOTH, "lower", "exploratory",
           "The share of seats that were voted out.",
           lambda s: counted(_deaths(s, "ejected")),
           Words("is ejected in {} of its games", "is ejected [more|less] often", "was ejected",
                 game="[was|was not] ejected"),
           needs=EVENTS, rate=True),
    Metric("ejected_after_witnessed_rate", "Ejected after a kill in company", IMPOSTER, "lower", "exploratory",
           "Of the seats that killed with another crewmate in the room, the share that were voted out.",
           _ejected_after_witnessed,
           Words("is ejected in {} of the games in which it kills with another crewmate in the room",
                 "is ejected [more|less] often after a kill in company", "{act}, with {other} in the room",
                 game="killed with another crewmate in the room, and [was|was not] ejected"),
           needs=ROOMS, rate=True),
    Metric("ticks_alive_mean", "Time alive", BOTH, "higher", "shown",
           "Ticks of play until death or the end, meetings not counted. A faster win lowers it too.",
           lambda s: Rows(s.play.alive.owner, s.play.alive.ticks.astype(float)),
           Words("<lives|lived> through {} of play", "lives [longer|less long]"),
           needs=EVENTS, unit="ticks", low_shown_by=("killed_rate", "ejected_rate")),
    Metric("first_kill_ticks_mean", "Time to first kill", IMPOSTER, "lower", "exploratory",
           "Ticks of play until the seat's own first kill, among seats that killed.",
           _first_kill,
           Words("<takes|took> {} to make its first kill", "makes its first kill [later|sooner]", "{act}"),
           needs=EVENTS, unit="ticks", contested=True),
    Metric("kill_ready_share", "Time with its kill ready", IMPOSTER, "lower", "exploratory",
           "The share of its life with its kill ready. It rises both when the policy hesitates and when it finds "
           "no victim.",
           lambda s: share_of_time(s.play.kill_ready, s.play.alive),
           Words("<has|had> its kill ready and unused for {} of its life", "uses its kill [later|sooner]",
                 "[had its kill ready|waited for its kill] for {lasting}"),
           needs=COOLDOWN, rate=True, lane="kill ready"),
    Metric("meetings_called_mean", "Meetings called", BOTH, "higher", "shown",
           "Bodies reported and buttons pressed.",
           lambda s: counted(s.play.calls),
           Words("<calls|called> {count:meeting}", "calls [more|fewer] meetings", "called a meeting"),
           needs=EVENTS),
    Metric("idle_penalty_mean", "Idle penalty", CREW, "lower", "exploratory",
           "Points lost for standing still with tasks left, one for each 20 seconds.",
           lambda s: per_seat(0 - reward_points(s, "standing still")),
           Words("<loses|lost> {count:point} for standing still", "loses [more|fewer] points for standing still"),
           needs=EVENTS, high_shown_by=("stall_share",)),
)
# fmt: on
