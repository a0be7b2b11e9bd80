"""The manual's recipes, pasted as they stand, against counts made from the raw files."""

import json
import math
import re
import zipfile
from collections import Counter, defaultdict

import pytest
import yaml

from tests.reports.cases import declare
from tests.support.cli import Workplace
from tests.support.raw_events import RawGame
from tests.support.recordings import PROJECT

MANUAL = (PROJECT / "docs" / "metrics.md").read_text(encoding="utf-8")
[PLAN] = re.findall(r"```yaml\n(.*?)```", MANUAL[MANUAL.index("## Recipes") :], re.DOTALL)
RECIPES = yaml.safe_load(PLAN)["metrics"]
BUILT_IN_TWINS = {"caught_one": "imposter_ejected_rate", "voted_first": "first_vote_rate"}


class Seat:
    """One seat of a game. Each recipe's method gives its numerator and its denominator."""

    def __init__(self, folder, game, slot):
        self.folder, self.game, self.slot = folder, game, slot
        imposters = json.loads((folder / "results.json").read_text())["imposter"]
        self.roles = ["imposter" if imposter else "crew" for imposter in imposters]
        self.colors = {who: value["label"].partition("(")[0] for _, who, value in game.of("player_joined")}
        self.votes = [(game.meeting_at(t), t, who, value.get("target_slot")) for t, who, value in game.of("vote_cast")]
        self.own_votes = [(meeting, tick, target) for meeting, tick, who, target in self.votes if who == slot]
        self.chats = [(meeting, tick, text) for meeting, tick, who, text in game.chats() if who == slot]

    def trace(self, event):
        with zipfile.ZipFile(self.folder / "artifacts" / f"policy_artifact_{self.slot}.zip") as archive:
            lines = map(json.loads, archive.read("telemetry.jsonl").splitlines())
        return [line["data"] for line in lines if line.get("event") == f"domain.{event}"]

    def caught_one(self):
        """An imposter can die in no other way."""
        return any(self.roles[slot] == "imposter" for slot in self.game.deaths), 1

    def persuaded(self):
        followers = accusations = 0
        for meeting, _, target in self.own_votes:
            named = [t for m, t, text in self.chats if m == meeting and self.colors.get(target) in words(text)]
            if named:
                accusations += 1
                later = [who for m, t, who, whom in self.votes if (m, whom) == (meeting, target) and t > min(named)]
                followers += len(set(later) - {self.slot})
        return followers, accusations

    def voted_first(self):
        preceded = [any(m == meeting and t < tick for m, t, _, _ in self.votes) for meeting, tick, _ in self.own_votes]
        return preceded.count(False), len(preceded)

    def sus_messages(self):
        results = json.loads((self.folder / "results.json").read_text())
        meetings = sum(results[key][self.slot] for key in ("vote_players", "vote_skip", "vote_timeout"))
        return sum("sus" in words(text) for _, _, text in self.chats), meetings

    def silent_skips(self):
        paths = [data["path"] for data in self.trace("meeting_decision")]
        return paths.count("silent_skip"), len(self.trace("meeting_vote_selected"))

    def top_suspect_right(self):
        imposters = {color for slot, color in self.colors.items() if self.roles[slot] == "imposter"}
        rankings = [data["ranking"] for data in self.trace("suspicion_snapshot") if data["ranking"]]
        tops = [max(ranking, key=lambda suspect: suspect["p"])["color"] for ranking in rankings]
        return sum(color in imposters for color in tops), len(tops)

    def died_alone(self):
        """From the snapshot of the kill's own tick, which the table of positions does not keep, or else the last."""
        for tick, _, kill in self.game.of("kill"):
            has_positions = any(t % 12 == 0 and abs(t - tick) < 12 for t, _, _ in self.game.states)
            if kill["victim_slot"] == self.slot and has_positions:  # a round can be shorter than 12 ticks
                states = {who: at for t, who, at in self.game.of("player_state") if t <= tick}
                place = states[self.slot]["x"], states[self.slot]["y"]
                living = [who for who in states if self.game.deaths.get(who, math.inf) > tick]
                crew = [states[who] for who in living if self.roles[who] == "crew"]
                return all(math.dist(place, (at["x"], at["y"])) > 64 for at in crew), 1
        return 0, 0

    def self_votes(self):
        return sum(target == self.slot for _, _, target in self.own_votes), 1


def words(text):
    return re.findall(r"\w+", text.lower())


def counted(folders, keys):
    """By policy, role and recipe, the sums of the seats' numerators and denominators."""
    totals = defaultdict(Counter)
    for folder in folders:
        game = RawGame(folder)
        for who in json.loads((folder / "episode.json").read_text())["participants"]:
            seat, policy = Seat(folder, game, who["position"]), f"{who['policy_name']}:v{who['version']}"
            role = seat.roles[seat.slot]
            for key in keys:
                has_source = "log" not in RECIPES[key].get("query", "") or who["policy_name"] == "crewborg"
                if has_source and RECIPES[key].get("role", role) == role:
                    value, per = getattr(seat, key)()
                    totals[policy, role, key].update(total=value, over=per)
    return {cell: (sums["total"], sums["over"]) for cell, sums in totals.items() if sums["over"]}


def reported(tmp_path, folder, keys):
    work = Workplace(tmp_path / "archive")
    declare(work, **{key: RECIPES[key] for key in keys})
    found = {}
    for policy, figures in work.report("batch", folder)["policies"].items():
        for role in ("crew", "imposter"):
            metrics = figures[role]["metrics"]
            for key in (key for key in keys if key in metrics and metrics[key]["value"] is not None):
                found[policy, role, key] = metrics[key]["total"], metrics[key]["over"]
                assert metrics[BUILT_IN_TWINS.get(key, key)]["value"] == metrics[key]["value"]
    return found


def test_every_recipe_equals_a_count_from_real_games(tmp_path, real):
    expected = counted(sorted(real("crewborg").iterdir()), RECIPES)
    assert reported(tmp_path, real("crewborg"), RECIPES) == expected
    assert len(RECIPES) == 8
    assert {key for (_, _, key), (total, _) in expected.items() if total} >= RECIPES.keys() - {"self_votes"}


def test_the_recipes_on_chat_and_votes_equal_a_count_from_scripted_games(tmp_path, recordings):
    keys = ["caught_one", "persuaded", "voted_first", "sus_messages", "self_votes"]
    expected = counted(sorted((recordings / "ab-base").iterdir()), keys)
    assert reported(tmp_path, recordings / "ab-base", keys) == expected
    assert {key for (_, _, key), (total, _) in expected.items() if total} >= set(keys[:4])


@pytest.mark.parametrize("may_be_zero", [True, False])
def test_no_self_votes_passes_only_because_it_may_be_zero(work, recordings, tmp_path, may_be_zero):
    plan = tmp_path / "plan.yml"
    plan.write_text(PLAN if may_be_zero else PLAN.replace("may_be_zero: true", ""))
    record = work.report("ab", recordings / "ab-base", recordings / "ab-cand", "--plan", plan)
    guards = [each for each in record["arms"][0]["checks"] if each["metric"] == "self_votes"]
    assert {bool(guard["passed"]) for guard in guards} == {may_be_zero}
