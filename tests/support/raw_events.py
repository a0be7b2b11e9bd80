"""The tables worked out afresh from a game's raw events, in the plainest way, to compare ours with."""

import json
from itertools import groupby, pairwise


class RawGame:
    """One events.jsonl. Each method gives a table's rows as a sorted list of tuples."""

    def __init__(self, folder):
        rows = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
        phases = [(row["ts"], row["value"]["phase"]) for row in rows if row["key"] == "phase"]
        self.over = next(tick for tick, phase in phases if phase == "GameOver")
        self.rows = [row for row in rows if row["ts"] <= self.over]
        self.rounds = [(tick, end) for (tick, phase), (end, _) in pairwise(phases) if phase == "Playing"]
        self.meetings = [tick for tick, phase in phases if phase == "MeetingCall"]
        self.deaths = {slot: tick for tick, slot, _ in self.of("died")}
        self.deaths |= {value["victim_slot"]: tick for tick, _, value in self.of("kill")}
        self.states = [each for each in self.of("player_state") if each[2]["phase"] == "Playing"]

    def of(self, *keys):
        return [
            (row["ts"], row["player"], row["value"] | {"key": row["key"]}) for row in self.rows if row["key"] in keys
        ]

    def meeting_at(self, tick):
        return sum(called <= tick for called in self.meetings)

    def votes(self):
        return sorted((self.meeting_at(tick), slot, tick) for tick, slot, _ in self.of("vote_cast"))

    def chats(self):
        return sorted((self.meeting_at(tick), tick, slot, value["text"]) for tick, slot, value in self.of("chat"))

    def stays(self):
        """Walks through the game a tick at a time."""
        found = []
        for slot in sorted({slot for _, slot, _ in self.of("player_joined")}):
            moves = {}
            for tick, mover, value in self.of("entered_room", "left_room"):
                if mover == slot:
                    moves.setdefault(tick, []).append(value)
            room, rooms = None, []
            for tick in range(self.over):
                for move in moves.get(tick, ()):
                    room = move["room"] if move["key"] == "entered_room" else None if move["room"] == room else room
                rooms.append(room)
            for first, end in self.rounds:
                ticks = range(first, min(end, self.deaths.get(slot, end)))
                for room, stay in groupby(ticks, rooms.__getitem__):
                    stay = list(stay)
                    found.append((slot, stay[0], stay[-1] + 1, room))
        return found

    def task_attempts(self):
        """(slot, tick, task, the tick of completion or None, x, y)."""
        stations = self.of("map_geometry")[0][2]["tasks"]
        events = sorted(self.of("started_task", "completed_task"), key=lambda each: each[1])
        found = []
        for (tick, slot, value), (then, who, following) in pairwise([*events, (0, None, {})]):
            if value["key"] == "started_task":
                done = then if who == slot and following["key"] == "completed_task" else None
                station = stations[value["task"]]
                found.append((slot, tick, value["task"], done, station["x"] + 7, station["y"] + 7))
        return found

    def positions(self, every=12):
        return sorted(
            (slot, tick, at["x"], at["y"], at["alive"]) for tick, slot, at in self.states if tick % every == 0
        )

    def sightings(self):
        return sorted(
            (slot, seen["target_slot"], seen["target_kind"] == "body", seen["tick_start"], seen["tick_end"])
            for _, slot, seen in self.of("player_visible_interval", "body_visible_interval")
        )

    def vents(self):
        """Where the cooldown rose. It is set to 30, and falls by one a tick."""
        by_seat = sorted(self.states, key=lambda each: each[1])
        return [
            (slot, tick - (30 - now["vent_cooldown"]))
            for (_, earlier_slot, before), (tick, slot, now) in pairwise(by_seat)
            if slot == earlier_slot and now["vent_cooldown"] > before["vent_cooldown"]
        ]

    def ready_ticks(self, slot):
        """The ticks of play in which its own cooldown was 0, and in how many stretches, each good to a tick."""
        total, stretches, was_ready = 0, 0, False
        for first, end in self.rounds:
            seen = [(tick, at) for tick, who, at in self.states if who == slot and first <= tick < end and at["alive"]]
            for (tick, at), (until, _) in pairwise([*seen, (end, None)]):
                ready = max(0, until - tick - at["kill_cooldown"])
                total, stretches, was_ready = total + ready, stretches + (ready and not was_ready), bool(ready)
        return total, stretches + 1

    def bodies(self):
        return sorted({(slot, at["kill_tick"], at["x"], at["y"]) for _, slot, at in self.of("body_state")})


QUERIES = {
    "votes": "SELECT meeting, voter_slot, tick, episode_dir FROM votes JOIN episodes USING (episode) WHERE tick > 0",
    "chats": "SELECT meeting, tick, slot, text, episode_dir FROM chats JOIN episodes USING (episode)",
    "stays": "SELECT slot, tick, s.end_tick, room, episode_dir FROM stays s JOIN episodes USING (episode)",
    "task_attempts": (
        "SELECT slot, tick, task, if(completed, t.end_tick, NULL) AS done, x, y, episode_dir "
        "FROM task_attempts t JOIN episodes USING (episode)"
    ),
    "positions": "SELECT slot, tick, x, y, alive, episode_dir FROM positions JOIN episodes USING (episode)",
    "sightings": (
        "SELECT slot, target_slot, body, tick, s.end_tick, episode_dir FROM sightings s JOIN episodes USING (episode)"
    ),
    "vents": "SELECT slot, tick, episode_dir FROM vents JOIN episodes USING (episode)",
}
"""For each method of `RawGame`, the query that should give the same rows, followed by the episode's folder."""


def queried(work, table, *options):
    """One of `QUERIES`, as sorted rows by episode folder."""
    by_folder = {}
    for row in work.query(f"{QUERIES[table]} ORDER BY ALL", *options):
        *values, folder = row.values()
        by_folder.setdefault(folder, []).append(tuple(values))
    return by_folder
