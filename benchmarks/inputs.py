"""Benchmark inputs: recorded games dealt again under new ids, times and seatings, from a seed."""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path


@cache
def _games(recorded: Path) -> list[tuple[Path, str, str]]:
    folders = sorted(recorded.iterdir())
    return [(f, (f / "episode.json").read_text(), (f / "results.json").read_text()) for f in folders]


def deal(
    recorded: Path, into: Path, count: int, seed: int, *, events: bool = False, version: int | None = None
) -> Path:
    """`count` episodes drawn from a recorded set. `version` renames crewborg's."""
    rng = random.Random(seed)
    start = datetime(2026, 8, 1, tzinfo=UTC) + timedelta(hours=seed % 3000)
    for index in range(count):
        source, request_text, results = rng.choice(_games(recorded))
        request = json.loads(request_text)
        id, job, game = (str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(3))
        when = start + timedelta(seconds=index, microseconds=rng.randrange(10**6))
        request |= {
            "created_at": f"{when:%Y-%m-%dT%H:%M:%S.%f}Z",
            "replay_url": f"https://replays.example.com/replays/{job}.replay",
        }
        if "participants" in request:
            request |= {"id": f"ereq_{id}", "episode_id": game}
            policies = request["participants"]
        else:
            request["id"] = id
            entries = request["policy_results"]
            policies = [entry["policy"] for entry in entries]
            rng.shuffle(policies)  # a league never repeats a seating, so nothing can be remembered between games
            for entry, policy in zip(entries, policies, strict=True):
                entry["policy"] = policy
        for policy in policies:
            if version and "crewborg" in (policy.get("name"), policy.get("policy_name")):
                policy["version"] = version
        folder = into / f"{when:%Y%m%dT%H%M%S}_{id[:8]}"
        folder.mkdir(parents=True)
        (folder / "episode.json").write_text(json.dumps(request, indent=2))
        (folder / "results.json").write_text(results)
        if events:
            (folder / "events.jsonl").symlink_to(source / "events.jsonl")
    return into
