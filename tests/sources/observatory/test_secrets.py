"""Where the token comes from and goes, and what the server's text can and cannot do."""

import json

import pytest

from tests.support.observatory import TOKEN, Reply, refusal

LOGIN_FILE = """\
tokens:
  https://other.invalid/api: OTHER-SERVERS-TOKEN
  {server}: SAVED-USER-TOKEN
player_sessions:
  {server}:
    active: {active}
    cache:
      ply_1:
        token: SAVED-PLAYER-TOKEN
        expires_at: {expires}
"""


@pytest.fixture
def log_in(tmp_path):
    def write(text):
        (tmp_path / "credentials.yaml").write_text(text)
        return {"SOFTMAX_CONFIG_DIR": str(tmp_path)}

    return write


@pytest.mark.parametrize(
    ("active", "expires", "env", "token"),
    [
        ("ply_1", "'2999-01-01T00:00:00Z'", {}, "SAVED-PLAYER-TOKEN"),
        ("ply_1", "2999-01-01 00:00:00+00:00", {}, "SAVED-PLAYER-TOKEN"),
        ("ply_1", "'2020-01-01T00:00:00Z'", {}, "SAVED-USER-TOKEN"),
        ("null", "'2999-01-01T00:00:00Z'", {}, "SAVED-USER-TOKEN"),
        ("ply_1", "'2999-01-01T00:00:00Z'", {"SOFTMAX_TOKEN": "FROM-THE-SHELL\n"}, "FROM-THE-SHELL"),
    ],
)
def test_the_variable_then_the_active_player_then_the_user(platform, rows, fetch, log_in, active, expires, env, token):
    platform.token = token
    fetch("-n", 1, env=log_in(LOGIN_FILE.format(server=platform.url, active=active, expires=expires)) | env)
    assert {seen.headers["authorization"] for seen in platform.seen} == {f"Bearer {token}"}


def test_another_servers_token_is_not_sent(platform, rows, fetch, log_in):
    err = fetch(env=log_in("tokens: {'https://other.invalid/api': OTHER-SERVERS-TOKEN}"), status=2).err
    assert "you have no token" in err
    assert "run `softmax login`, or set SOFTMAX_TOKEN" in err
    assert ["authorization" in seen.headers for seen in platform.seen] == [False]


@pytest.mark.parametrize("suffix", ["/", "/observatory"])
def test_the_server_may_be_written_loosely(work, platform, rows, log_in, suffix):
    env = log_in(f"tokens: {{'{platform.url}': {TOKEN}}}")
    work.run("fetch", "--xreq", "xreq_1", "-n", 1, "--server", platform.url + suffix, "--out", "games", env=env)


def test_a_bad_token_file_or_address_is_not_quoted(work, platform, fetch, log_in):
    with_password = platform.url.replace("//", "//me:HUSH@")
    errors = [
        fetch(env={"SOFTMAX_TOKEN": "HUSH\nHUSH"}, status=2).err,
        fetch(env=log_in("tokens: {a: *HUSH}"), status=2).err,
        work.run("fetch", "--round", "round_1", "--server", with_password, "--out", "games", status=2).err,
    ]
    assert [error for error in errors if "HUSH" in error] == []
    assert not platform.seen


def test_a_refusal_that_echoes_the_token_is_redacted(platform, rows, fetch):
    platform.fail("/xreq_1", refusal(401, [{"msg": f"bad Bearer {TOKEN}"}], X_Request_Id=TOKEN))
    err = fetch(status=2).err
    assert "did not accept your token" in err
    assert "bad Bearer [redacted]" in err
    assert TOKEN not in err


def test_storage_gets_no_token_after_a_redirect(platform, rows, fetch):
    platform.redirect_files = True
    assert "Missing" not in fetch().out
    assert len(platform.asked(host="storage")) == 4 * 4
    assert TOKEN not in repr(platform.asked(host="storage"))


def test_a_replay_falls_back_to_its_own_address_with_no_token(platform, rows, fetch, saved):
    platform.fail("/replay", 403)
    rows[0]["replay_url"] = "conductor:abc"
    assert "Missing replay for 1 episode, not permitted (403)" in fetch().out
    assert (saved()[rows[1]["id"]] / "replay.json").read_bytes() == platform.files[rows[1]["id"]]["artifacts/replay"]
    assert ["authorization" in seen.headers for seen in platform.asked(host="storage")] == [False] * 3


def test_a_401_from_storage_is_not_about_the_login(platform, rows, fetch):
    platform.redirect_files = True
    platform.fail("/results", 401, times=1, host="storage")
    assert "Missing results.json for 1 episode, refused (401)" in fetch().out


def test_no_credential_reaches_a_file(work, platform, rows, fetch, saved):
    public = "https://replays.example.com/replays/1.replay"
    rows[0].update(replay_url=f"{public}?signature=HUSH", live_url="wss://live.invalid/HUSH", status="failed")
    rows[0].update(error=f"{TOKEN} could not join ws://game.invalid/player?token=HUSH")
    rows[0]["game_config"].update(tokens=["HUSH"], slots=[{"role": "crew", "token": "HUSH"}])
    platform.files[rows[0]["id"]]["artifacts/error-info"] = {"message": rows[0]["error"]}
    rows[1]["replay_url"] = public
    fetch("--no-replay")

    assert [name for name, data in work.files().items() if b"HUSH" in data or TOKEN.encode() in data] == []
    signed, unsigned = (json.loads((saved()[row["id"]] / "episode.json").read_text()) for row in rows[:2])
    assert (signed["replay_url"], unsigned["replay_url"]) == (None, public)
    assert signed["game_config"]["slots"] == [{"role": "crew"}]


def test_names_from_the_server_stay_inside_the_folder(tmp_path, work, platform, rows, fetch, saved):
    ids = ["..", "../../escaped", str(tmp_path / "escaped"), "a\\..\x00\x1b[2J`?#", "x" * 400 + "1", "x" * 400 + "2"]
    listed = [rows[0] | {"id": id, "created_at": "../..", "replay_url": None} for id in ids]
    platform.fail("/episodes", Reply(body=listed))
    platform.fail("/results", Reply(body=b"{}", headers={"Content-Disposition": 'attachment; filename="../../x"'}))
    platform.fail("/policy-artifacts", Reply(body=[{"position": "../../../x", "has_log": True}]))
    done = fetch()

    assert set(saved()) == set(ids)
    assert all(path.is_relative_to(work.root / "games") for path in tmp_path.rglob("*") if path.is_file())
    assert all(seen.path.startswith("/api/observatory/v2/e") for seen in platform.seen)
    assert "Missing logs for 6 episodes" in done.out
    assert "\x1b" not in done.out
