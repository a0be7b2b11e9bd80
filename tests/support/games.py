"""Constructed episodes, for cases whose right answer is plain arithmetic."""

import hashlib
import itertools
import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

SUBJECT = "crewborg:v70"
RIVALS = [f"rival-{letter}:v1" for letter in "abcdefg"]
START = datetime(2026, 9, 1, 12, tzinfo=UTC)
_numbers = itertools.count(1)


def game(
    into,
    *,
    policies=(SUBJECT, *RIVALS),
    imposters=(6, 7),
    winner="crew",
    tasks=None,
    kills=None,
    when=START,
    name=None,
    results=None,
    request=None,
):
    """Write a request-shaped episode under `into`, scored 3/1/0, and return its folder.

    Crew do 6 tasks and imposters make 1 kill, except for the seats in `tasks` and `kills`, which map slot to count.
    `winner` may be None. `results` and `request` replace keys of the two files; `...` as a value removes the key.
    """
    number, slots = next(_numbers), range(len(policies))
    is_imposter = [slot in imposters for slot in slots]
    win = [winner == ("imposter" if imposter else "crew") for imposter in is_imposter]
    zeros = [0] * len(policies)
    outcome = {
        "names": list(policies),
        "scores": [(3 if imposter else 1) * won for imposter, won in zip(is_imposter, win, strict=True)],
        "win": win,
        "tasks": [(tasks or {}).get(slot, 0 if is_imposter[slot] else 6) for slot in slots],
        "kills": [(kills or {}).get(slot, int(is_imposter[slot])) for slot in slots],
        "imposter": [int(imposter) for imposter in is_imposter],
        "crew": [int(not imposter) for imposter in is_imposter],
        **dict.fromkeys(("vote_players", "vote_skip", "vote_timeout", "connect_timeout", "disconnect_timeout"), zeros),
    }
    id = uuid.uuid5(uuid.NAMESPACE_OID, str(number))
    row = {
        "id": f"ereq_{id}",
        "episode_id": str(uuid.uuid5(id, "game")),
        "status": "completed",
        "coworld_id": "cow_1",
        "created_at": (when + timedelta(milliseconds=number)).isoformat(),
        "replay_url": f"https://replays.example.com/replays/{id}.replay",
        "game_config": {"tasksPerPlayer": 8, "maxGames": 1, "killCooldownTicks": 500, "seed": number},
        "participants": [
            {"position": slot, "policy_name": label.rpartition(":v")[0], "version": int(label.rpartition(":v")[2])}
            for slot, label in enumerate(policies)
        ],
    }
    folder = Path(into) / (name or f"game{number:06}_{id.hex[:8]}")
    folder.mkdir(parents=True)
    for file, content in (("results.json", outcome | (results or {})), ("episode.json", row | (request or {}))):
        (folder / file).write_text(json.dumps({key: value for key, value in content.items() if value is not ...}))
    return folder


def dead_game(into, culprit, *, policies=(SUBJECT, *RIVALS), **options):
    """A game that never began, because the seat `culprit` did not connect."""
    late = [int(slot == culprit) for slot in range(len(policies))]
    results = {"connect_timeout": late, "crew": [1 - mark for mark in late], "tasks": [0] * len(policies)}
    return game(into, policies=policies, imposters=(), winner=None, results=results, **options)


def games(into, count, **options):
    return [game(into, **options) for _ in range(count)]


def download(into, episodes):
    """Write a folder as `coworld xp-request download` does, and return each file's path by (request id, file name).

    `episodes` maps a request id to its files by name: bytes, or the state of a file that did not come.
    """
    lines, paths = [], {}
    Path(into).mkdir(parents=True, exist_ok=True)
    for id, files in episodes.items():
        for name, content in files.items():
            line = {"kind": "artifact", "episode_request_id": id, "filename": name, "state": content, "path": None}
            if isinstance(content, bytes):
                folder = Path(into) / hashlib.sha256(f"{id}{name}".encode()).hexdigest()
                folder.mkdir()
                line |= {"state": "completed", "path": f"{folder.name}/{name}"}
                (folder / "download.json").write_text(json.dumps(line))
                paths[id, name] = folder / name
                paths[id, name].write_bytes(content)
            lines.append(json.dumps(line) + "\n")
    with (Path(into) / "manifest.jsonl").open("a") as manifest:
        manifest.writelines(lines)
    return paths
