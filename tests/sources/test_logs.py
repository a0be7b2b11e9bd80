import io
import json
import os
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator import limits
from generator.model.episode import Source
from generator.sources.logs import lines as log_lines
from generator.sources.logs.excerpt import LINE_WIDTH, LogExcerpt, read_excerpt
from generator.sources.redaction import redact
from generator.text import printable

LOG = "logs/policy_agent_2.log"
ZIP = "artifacts/policy_artifact_2.zip"
FAKE = "FAKEFAKEFAKEFAKE0000"


def trace(tick, event="domain.chat_sent", **data):
    return json.dumps({"kind": "trace", "tick": tick, "event": event, "name": event, "data": data}) + "\n"


def zipped(content, name="telemetry.jsonl", method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("manifest.json", "{}")
        archive.writestr(name, content)
    return buffer.getvalue()


def save(folder, content, name=LOG):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def source_in(folder):
    return Source(folder.name, str(folder), None, None)


def around(folder, content, tick=240):
    save(folder, content)
    return read_excerpt(source_in(folder), 2, [tick]).lines[tick]


@pytest.mark.parametrize("name", [ZIP, "policy_artifact_2.zip"])
@pytest.mark.parametrize("member", ["telemetry.jsonl", "out/telemetry.jsonl"])
def test_the_zip_is_preferred_to_the_log(tmp_path, name, member):
    save(tmp_path, "[0:10] game over\n")
    save(tmp_path, zipped(trace(240, text="héllo 🙂") + trace(241, "domain.vote_cast"), member), name)
    lines = ['tick 240 domain.chat_sent {"text":"héllo 🙂"}', "tick 241 domain.vote_cast"]
    assert read_excerpt(source_in(tmp_path), 2, [240, 9000]) == LogExcerpt(name, {240: lines, 9000: []}, [])


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (b"<html>", "is not a zip"),
        (b"", "is not a zip"),
        (zipped(trace(240))[:-30], "is not a zip"),
        (zipped(trace(240), method=zipfile.ZIP_STORED).replace(b"240", b"241"), "damaged"),
        (zipped(trace(240), "other.jsonl"), "has no telemetry.jsonl"),
        (zipped(trace(240), method=zipfile.ZIP_BZIP2), "other than deflate"),
        (zipped(""), "is empty"),
    ],
    ids=["html", "no bytes", "half downloaded", "checksum", "no trace", "bzip2", "empty trace"],
)
def test_an_unusable_zip_falls_back_to_the_log(tmp_path, content, note):
    save(tmp_path, content, ZIP)
    save(tmp_path, "[0:10] hello\n")
    excerpt = read_excerpt(source_in(tmp_path), 2, [240])
    assert (excerpt.source, excerpt.lines) == (LOG, {240: ["[0:10] hello"]})
    assert note in excerpt.notes[0]


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("", "is empty"),
        ("b''", "is empty"),
        ("game over\n", "has no timed lines"),
        ("No logs collected for pod x", "placeholder"),
        ("\ufeffFailed to collect Kubernetes logs for pod x: 404\r\n", "placeholder"),
    ],
)
def test_a_log_without_timed_lines_is_no_source(tmp_path, content, note):
    save(tmp_path, content)
    excerpt = read_excerpt(source_in(tmp_path), 2, [240])
    assert (excerpt.source, excerpt.lines) == (None, {240: []})
    assert note in excerpt.notes[0]


def test_another_seats_log_is_not_used(tmp_path):
    save(tmp_path, "[0:10] hello\n")
    assert read_excerpt(source_in(tmp_path), 1, [240]) == LogExcerpt(None, {240: []}, [])


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)])
def test_what_is_not_a_file_is_not_opened(tmp_path, make):
    make(tmp_path / "policy_artifact_2.zip")
    assert read_excerpt(source_in(tmp_path), 2, [0]).notes == ["policy_artifact_2.zip is not a file."]


def test_metrics_and_bulky_events_are_skipped_but_stray_lines_are_not(tmp_path):
    bulky = ["decision_snapshot", "suspicion_tick", "kill_state", "viewer_map", "meeting_llm_debug"]
    log = "".join(trace(240, f"domain.{event}") for event in bulky) + trace(240, "action_sent")
    log += trace(240, "domain.meeting_context_serialized", prompt="x" * 200_000)
    log += '{"kind": "metric", "name": "kills", "value": 1.0}\nTraceback:\n  boom\n{oops\n'
    assert around(tmp_path, log) == ["Traceback:", "  boom", "{oops"]


def test_untimed_lines_follow_the_last_timed_one(tmp_path):
    log = "hello\n[0:04] early\nearly too\n[0:05] in\nin too\n\x1b[1m[0:15] last\n[0:16] late\nlate too\n"
    assert around(tmp_path, log) == ["[0:05] in", "in too", "[0:15] last"]


def test_the_dozen_nearest_lines_are_kept_in_order(tmp_path):
    lines = around(tmp_path, trace(90_000) + "".join(trace(tick) for tick in range(500)))
    assert [int(line.split()[1]) for line in lines] == list(range(234, 246))


def test_lines_that_are_rare_in_the_log_win_over_those_of_every_tick(tmp_path):
    routine = ["domain.hunt_block", "domain.commander_plan", "domain.never_seen_before"]
    log = [trace(tick, event) for tick in range(500) for event in routine]
    log += [trace(tick, "domain.route") for tick in range(0, 9000, 24)]
    rare = {130: "domain.kill_ready_changed", 240: "domain.kill_landed", 350: "domain.vent_attempted"}
    lines = around(tmp_path, "".join(log + [trace(tick, event) for tick, event in rare.items()]))
    once = [f"tick 240 {event}" for event in (*routine, "domain.route")]
    assert lines == once + [f"tick {tick} {event}" for tick, event in rare.items()]


def test_plain_lines_that_differ_only_in_their_numbers_are_one_kind(tmp_path):
    log = "".join(f"[0:{second:02}] at {second * step},-{step}\n" for second in range(20) for step in range(9))
    assert around(tmp_path, log + "[0:14] killed red\n") == ["[0:10] at 0,-0", "[0:14] killed red"]


@pytest.mark.parametrize(
    "form", ["[t={}][red]", "[red] [tick {}]", "tick={}", "T:{}", "2026-08-10 12:00:01,5 INFO [bot] tick: {}"]
)
def test_a_line_may_start_with_its_tick(tmp_path, form):
    lines = [f"{form.format(tick)} walking" for tick in (100, 230, 900)]
    assert around(tmp_path, "\n".join(lines)) == [lines[1]]


@pytest.mark.parametrize("line", ["frames dropped: 9 tick=240", "t=240.5 seconds", "at=240"])
def test_a_number_within_a_message_is_not_its_time(tmp_path, line):
    assert around(tmp_path, f"[5:00] late\n{line}") == []


def test_a_votes_lines_are_those_of_its_meeting_up_to_the_vote(tmp_path):
    save(tmp_path, "".join(trace(tick, f"domain.at_{tick}") for tick in (870, 1010, 2150, 2210)))
    lines = read_excerpt(source_in(tmp_path), 2, [2200], since={2200: 1000}).lines
    assert lines == {2200: ["tick 1010 domain.at_1010", "tick 2150 domain.at_2150"]}


def test_a_wide_line_loses_its_innermost_details_and_keeps_its_last_fields(tmp_path):
    ranking = [{"color": color, "events": [{"kind": "room"}] * 50} for color in ("red", "blue")]
    [line] = around(tmp_path, trace(240, "domain.suspicion_snapshot", ranking=ranking, would_vote="red"))
    assert line.endswith('[{"color":"red","events":"…"},{"color":"blue","events":"…"}],"would_vote":"red"}')


def test_a_timed_line_outlasts_its_long_traceback(tmp_path):
    assert around(tmp_path, "[0:09] crash\n" + "frame\n" * 50) == ["[0:09] crash"] + ["frame"] * 11


def test_a_late_start_and_a_truncation_are_noted(tmp_path):
    save(tmp_path, "[1:00] a\n[1:01] b\n[truncated by the runner at 10 MiB]\n")
    excerpt = read_excerpt(source_in(tmp_path), 2, [24, 1450])
    assert excerpt.lines == {24: [], 1450: ["[1:00] a", "[1:01] b"]}
    assert excerpt.notes == [
        f"{LOG} starts at 1:00 (tick 1440), after 0:01 (tick 24); a hosted log keeps only its last 10,000 lines.",
        f"{LOG} was truncated by the runner at 10 MiB; it ends at 1:01 (tick 1464).",
    ]


@pytest.mark.parametrize("tick", ["NaN", "1e999", "true", "null", "[]", "-1", "9" * 5000], ids=lambda tick: tick[:5])
def test_a_tick_that_is_not_one_leaves_the_line_untimed(tmp_path, tick):
    assert len(around(tmp_path, f'{{"tick": 240.0}}\n{{"tick": {tick}, "event": "e", "data": 1}}')) == 2


def test_json_of_any_depth_is_shown(tmp_path):
    for depth in (*range(800, 1010, 3), 20_000):
        assert around(tmp_path, f'{{"tick": 240, "event": "e", "data": {"[" * depth}{"]" * depth}}}')


@pytest.mark.parametrize("form", [bytes, lambda log: repr(log).encode(), lambda log: b"== a ==\n%r\r\n" % log])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_marks_line_ends_bad_bytes_and_literals_read_alike(tmp_path, form, mark):
    log = mark + form(b'[0:10] caf\xc3\xa9 \xff\r\nit\'s \x1b[31m"red"\r\n')
    assert around(tmp_path, log) == ["[0:10] café \ufffd", 'it\'s "red"']


def test_a_literal_is_never_evaluated_and_need_not_be_closed(tmp_path):
    assert around(tmp_path, "b'[0:10] a\\n' + str(1 / 0)\nb'[0:11] b\\x4") == ["[0:10] a", " + str(1 / 0)", "[0:11] b"]


@given(st.binary(max_size=40) | st.text("\\'\"xn\n\ré", max_size=20).map(str.encode), st.integers(0, 40))
def test_a_literal_reads_as_its_bytes_wherever_a_piece_ends(content, shift):
    log = b"." * (limits.LOG_LINE_BYTES - 3 - shift) + b"\n." + content.replace(b"\nb", b"\n.")
    assert list(log_lines.read_lines(io.BytesIO(repr(log).encode()))) == list(log_lines.read_lines(io.BytesIO(log)))


def test_past_the_limit_comes_a_refusal(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LOG_BYTES", limits.MIB)
    save(tmp_path, zipped("[0:10] a\n" * 200_000), ZIP)
    save(tmp_path, "[0:10] a\n" * 200_000)
    notes = [f"{ZIP} expands past the limit of 1 MiB.", f"{LOG} is larger than the limit of 1 MiB."]
    assert read_excerpt(source_in(tmp_path), 2, [240]) == LogExcerpt(None, {240: []}, notes)


def test_a_zip_with_an_endless_list_of_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "policy_artifact_2.zip", "w") as archive:
        for number in range(600):
            archive.writestr(f"{number:02000}", "")
    assert "list of files" in read_excerpt(source_in(tmp_path), 2, [240]).notes[0]


@pytest.mark.parametrize("lines", [1, 8_000])
@pytest.mark.parametrize("form", ["log", "literal", "zip"])
def test_memory_does_not_grow_with_the_log(tmp_path, form, lines):
    log = trace(240, text="x" * (16 * limits.MIB // lines)).encode() * lines
    save(
        tmp_path,
        zipped(log) if form == "zip" else repr(log) if form == "literal" else log,
        ZIP if form == "zip" else LOG,
    )
    tracemalloc.start()
    try:
        excerpt = read_excerpt(source_in(tmp_path), 2, [240])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert {len(line) for line in excerpt.lines[240]} == {LINE_WIDTH}
    assert peak < 2 * limits.MIB


CREDENTIALS = [
    *(f"wss://host.invalid/p?slot=2&{name}={FAKE}&a=1" for name in ("token", "key", "sig", "X-Amz-Signature")),
    *(f"{name}: {FAKE}" for name in ("password", "X-Api-Key", "clientSecret", "AWS_SECRET_ACCESS_KEY", "Cookie")),
    *(f"using {prefix}{FAKE}" for prefix in ("sk-", "sk-ant-", "ply_", "AKIA", "ghp_", "eyJhbGciOiJub25lIn0.e30.")),
    f"https://ann:a@{FAKE}@host.invalid/",
    f"next=%2Fp%3Ftoken%3D{FAKE}",
    f"Authorization: Basic {FAKE}",
    f"sent Bearer {FAKE}",
    f"bearer token: {FAKE}",
    f"token: Bearer {FAKE}",
    f"run --api-key {FAKE}",
    f"[(b'x-api-key', b'{FAKE}')]",
    f"{{'token': b'a {FAKE}'}}",
    f'key=a,secret: "b {FAKE}"',
    f"secret: token: {FAKE}",
    f"password=a,b'c{FAKE}",
    f"token=' password=a,b'c{FAKE}",
    f"token=' password=' {FAKE}'",
    f"token=' 'password': {FAKE}",
    f"token%\x9b3D{FAKE}",
    f"token%2\x1b[53D{FAKE}",
    f"-----BEGIN PRIVATE KEY----- {FAKE}",
    json.dumps({"key": 5, "password": f'a" {FAKE}'}),
    json.dumps({"password": "a\\", "token": FAKE}),
    json.dumps({"credentials": {"a": ["b", FAKE]}}),
    json.dumps({"tokens": [FAKE]}),
    json.dumps({"keys": ["bot", FAKE]}),
    *(f"keys: {start}{FAKE}" for start in ("", "bot,", "a")),
]


@pytest.mark.parametrize("line", CREDENTIALS)
def test_credentials_are_redacted_however_deeply_quoted(tmp_path, line):
    log = f"[0:10] {line}\n" + trace(240, text=line) + trace(240, text=json.dumps({"body": line}))
    lines = around(tmp_path, log)
    assert ["[redacted]" in shown and "FAKE" not in shown for shown in lines] == [True] * 3, lines


@pytest.mark.parametrize(
    "line",
    [
        "task-completed-early reply_received",
        "keys: player_name,bot",
        "got keys=['player_name', 'bot'] from the server",
        '{"keys":["player_name","bot"],"slot":2}',
        '{"prompt_tokens":812,"target":"red"}',
        "https://host.invalid:8080/a?slot=2 red knows a secret",
    ],
)
def test_ordinary_lines_are_left_alone(line):
    assert redact(line) == line


def test_the_rest_of_a_line_survives_redaction():
    assert redact(f'{{"token":"{FAKE}","url":"/p?key={FAKE}&a=1"}}') == (
        '{"token":[redacted],"url":"/p?key=[redacted]&a=1"}'
    )


def test_no_cut_exposes_the_start_of_a_secret(tmp_path):
    assert "FAKE" not in around(tmp_path, f"[0:10] {'.' * (LINE_WIDTH - 25)}://a:{FAKE}@host")[0]
    assert "FAKE" not in around(tmp_path, f"[0:10] https://a:{FAKE * 9000}@host")[0]


CODES = st.sampled_from(["\0", "\b", "\r", "\x1b", "\x9b", "\x1b[0m", "\x1b[2K", "\x1b]0;x\x07", "\u202e", "\u200b"])


@given(st.sampled_from(CREDENTIALS), st.lists(st.tuples(st.integers(0, 60), CODES), max_size=4), st.booleans())
def test_control_codes_let_no_secret_through(line, codes, escaped):
    for place, code in sorted(dict(codes).items(), reverse=True):
        line = line[:place] + code + line[place:]
    shown = redact(json.dumps(line) if escaped else line)
    assert "FAKE" not in shown
    assert shown.isprintable()


@pytest.mark.parametrize("line", ["a\0s\0k-", "Bearer\0", "a\\nsk-", "\\u0074oken=", "\x1b[token=", "C:\\token="])
def test_a_code_or_an_escape_beside_a_name_hides_nothing(line):
    assert "FAKE" not in redact(line + FAKE)


@pytest.mark.parametrize("line", [f"toke\x1b]0;x\x1b\\n={FAKE}", f'{{"password": "a\\\u200b" {FAKE}"}}'])
def test_an_escaped_code_beside_a_backslash_hides_nothing(line):
    for _ in range(3):
        assert "FAKE" not in redact(line)
        line = json.dumps(line)


@given(st.lists(st.binary(max_size=8) | st.sampled_from([b"\n", b"b'", b"\\x1b", b"[0:10]", trace(240).encode()])))
def test_any_bytes_give_printable_lines(tmp_path_factory, parts):
    for line in around(tmp_path_factory.mktemp("log"), b"".join(parts)):
        assert line == printable(line)
        assert "\n" not in line
        assert len(line) <= LINE_WIDTH
