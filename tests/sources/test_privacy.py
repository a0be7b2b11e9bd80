"""Replay links, and what may never reach an archive."""

import json
import re

import pytest

from generator.model.links import is_permanent_viewer, is_public
from tests.sources.helpers import meeting, row, save_rows, whole_game
from tests.support.games import game

SITE = "https://softmax.com/observatory"
UNSAFE = [
    "https://host.invalid/a.replay?X-Amz-Signature=FAKE",
    "https://ann:FAKE@host.invalid/a.replay",
    "https://host.invalid/a.replay#FAKE",
    "http://host.invalid/FAKE.replay",
    "conductor:FAKE",
    "https://host.invalid/token/FAKE/a.replay",
    "https://host.invalid/token=FAKE/a.replay",
    "https://host.invalid/a.replay%3Fsig%3DFAKE",
    "https://host.invalid/d/x9FAKE4kq2/a.replay",
    "https://host.invalid/fake0fake0fake0fake0/a.replay",
    "https://host.invalid/11111111-1111-4111-8111-111111111111/22222222-2222-4222-8222-222222222222.replay",
    *(f"https://{host}/fake.replay" for host in ("10.0.0.5", "[::1]", "localhost", "minio", "host.invalid:9000")),
    *(f"https://store.{domain}/fake.replay" for domain in ("internal", "svc.cluster.local", "corp.example.com", "lan")),
    "javascript:alert('FAKE')",
    "https://host.invalid/FAKE.replay\n",
]


def links(work, folder):
    return {item["episode_dir"]: item["viewer_url"] for item in work.report("batch", folder)["flagged"]}


def flagged_game(into, name=None, **request):
    return game(into, name=name, imposters=(0, 1), kills={0: 0}, request=request)


def test_a_public_replay_gets_the_watch_page_in_both_shapes(work, tmp_path):
    replay = "https://host.invalid/r/4444.replay"
    flagged_game(tmp_path / "in", "request", id="ereq_1", episode_id="3333", replay_url=replay)
    recorded = {"id": "5555", "episode_id": ..., "coworld_id": ..., "tags": {"coworld_id": "cow_2"}}
    flagged_game(tmp_path / "in", "recorded", replay_url=replay, **recorded)
    query = "replay_uri=https%3A%2F%2Fhost.invalid%2Fr%2F4444.replay"
    assert links(work, tmp_path / "in") == {
        "request": f"{SITE}/coworld-replays/cow_1?{query}&episode_id=3333",
        "recorded": f"{SITE}/coworld-replays/cow_2?{query}&episode_id=5555",
    }


@pytest.mark.parametrize("path", ["replays/{}.replay", "replays/{}.json.z", "jobs/2026-09-01/{}/replay.z"])
def test_the_platforms_own_addresses_are_public(path):
    assert is_public("https://softmax-public.s3.amazonaws.com/" + path.format("3f4ed95a-aaf3-4c2f-9cb2-84f8b6febc3a"))


def test_any_other_address_gives_the_requests_page_or_no_link(work, tmp_path):
    expected = {}
    for number, address in enumerate([*UNSAFE, None]):
        request = flagged_game(tmp_path / "in", id=f"ereq_{number}", replay_url=address)
        expected[request.name] = f"{SITE}/v2?tab=overview&detail=episode-request:ereq_{number}"
        expected[flagged_game(tmp_path / "in", id=f"555{number}", replay_url=address).name] = None
    assert links(work, tmp_path / "in") == expected
    assert [
        name for name, content in work.files().items() if re.search(rb"(?i)fake(\.replay|0)|(?-i:FAKE)", content)
    ] == []


@pytest.mark.parametrize(
    ("ending", "permanent"),
    [
        ("index.html?v=2#replay=https%3A%2F%2Fhost.invalid%2Fa.replay", True),
        ("index.html?replay=https%3A%2F%2Fhost.invalid%2Fa.replay&v=2", True),
        ("index.html?v=2#replay=https%3A%2F%2Fhost.invalid%2Fa.replay%3Fsig%3DFAKE", False),
        ("index.html?v=2&grant=FAKE#replay=https%3A%2F%2Fhost.invalid%2Fa.replay", False),
        ("client/replay", False),
    ],
)
def test_only_the_static_viewer_of_a_public_replay_is_permanent(ending, permanent):
    viewer = "https://api.observatory.softmax-research.net/v2/coworlds/replays/static/cow_1/sha256%3Aab12/"
    assert is_permanent_viewer(viewer + ending) is permanent


@pytest.mark.parametrize("command", ["batch", "ab"])
def test_nothing_private_reaches_any_file(work, tmp_path, command):
    for arm, version in (("base", 70), ("cand", 71)):
        secret = f"FAKE{version}"
        people = [
            {"position": 0, "policy_name": "crewborg", "version": version, "player_id": secret, "player_name": secret},
            {"position": 1, "kind": "human", "user_id": secret, "name": secret},
        ]
        config = {"tokens": [secret], "apiKey": secret, "slots": [{"token": secret}], "mapPath": f"/{secret}/a.map"}
        config |= {"userId": 987654300 + version, "seed": version}
        private = dict.fromkeys(("requester_user_id", "live_url", "error", "error_type", "job_id"), secret)
        private |= {"participants": people, "game_config": config, "replay_url": UNSAFE[0], "tags": {"user": secret}}
        played = flagged_game(tmp_path / "in" / arm, **private)
        joined = row(0, "player_manifest", 1, label=f"blue({secret})", address=secret)
        save_rows(played, [joined, *whole_game(*meeting(200, {0: 2}))])
        (played / "logs").mkdir()
        (played / "logs/policy_agent_0.log").write_text(f"[0:08] my plan is {secret}\n")
        (played / "config.json").write_text(json.dumps(config))
        failed = flagged_game(tmp_path / "in" / arm, status="failed", **private)
        (failed / "error_info.json").write_text(json.dumps({"message": secret, "failed_policy_index": 0}))
        (flagged_game(tmp_path / "in" / arm) / "results.json").write_text(json.dumps({"scores": secret}))
    folders = [tmp_path / "in"] if command == "batch" else [tmp_path / "in/base", tmp_path / "in/cand"]
    done = work.run(command, *folders, "--json", "report.json")
    files = work.files() | {"standard output": done.out.encode()}
    secrets = b"FAKE", b"userId", bytes(tmp_path)
    assert [(name, secret) for name, content in files.items() for secret in secrets if secret in content] == []
