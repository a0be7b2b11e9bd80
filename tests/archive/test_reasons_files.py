"""Reasons files as people write and save them."""

import re
import resource

import pytest

from tests.archive.helpers import id_of, is_about, written

PLAIN = "title: Été 🚀\nfirst: |-\n  Hid in Café 🚀.\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(": ", ":\t"),
        PLAIN.rstrip(),
        "".join(f"    {line}\n" for line in PLAIN.splitlines()),
        f"---\n{PLAIN}summary: ~\nverdict: NULL\nfinding:\nquiet: null\n",
    ],
    ids=["byte-order mark", "windows", "tabs", "no last newline", "indented", "nulls"],
)
def test_an_ordinary_file_gives_the_same_pages_and_is_only_added_to(work, record, reasons, download, text):
    reasons.write_bytes(PLAIN.encode())
    work.run("batch", download)
    page = work.page(record)
    reasons.write_bytes(text.encode())
    assert work.run("batch", download).err == ""
    assert work.page(record) == page
    assert "# Été 🚀" in page
    assert is_about(work, record, "Hid in Café 🚀.", id_of(download / "first"))
    kept, added = reasons.read_bytes()[: len(text.encode())], reasons.read_bytes()[len(text.encode()) :]
    assert (kept, b'"second": |-' in added) == (text.encode(), True)
    assert added.count(b"\r\n") == (added.count(b"\n") if "\r" in text else 0)


def test_yaml_serves_for_yml_but_not_beside_it(work, record, reasons, download):
    other = reasons.rename(reasons.with_suffix(".yaml"))
    work.run("batch", download, "--title", "New")
    assert (written(other), reasons.exists()) == ({"title": "New"}, False)
    reasons.write_text("first: Another file.\n")
    assert "merge the two" in work.run("batch", download, status=2).err
    assert "merge the two" in work.run("check", status=1).out


def test_words_and_keys_that_look_like_other_types_stay_text(work, download):
    values = {"20260627_0729": "no", "0123": "12:30", "2026-06-27": "1e3"}
    for folder, name in zip(sorted(download.iterdir()), values, strict=True):
        folder.rename(download / name)
    record = work.report("batch", download)
    work.reasons(record).write_text("".join(f"{key}: {value}\n" for key, value in values.items()))
    assert work.run("batch", download).err == ""
    assert all(re.search(rf"(?<![\w:]){value}\s", work.page(record, key)) for key, value in values.items())


@pytest.mark.parametrize(
    ("line", "said"),
    [
        *((f"first: {text}", "is not valid YAML") for text in ("why: this", '"a" b', "'open", "@b", "`b` c", "- b")),
        ("first: [a] b", "a list or a mapping"),
        ("first: {a} b", "a list or a mapping"),
        ('first: "\\ud800"', "invalid Unicode"),
        ("first: *bold", "an alias"),
        ("first: |- on this line", "indented by two spaces"),
        ("Not indented.", "indented by two spaces"),
        ("\tfirst: x", "not tabs"),
        ("first: bell \x07", "control characters"),
        ("first: caf\udce9", "UTF-8"),
        ("<<<<<<< HEAD", "is not valid YAML"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_never_overwritten(work, reasons, download, line, said):
    reasons.write_bytes(f"# é\nquiet: |-\n{line}\nsecond: Fine.\n".encode(errors="surrogateescape"))
    before = work.files()
    error = work.run("batch", download, "--title", "New", "--name", "daily", "--replace", status=2).err
    assert "reasons/daily.yml:3: " in error
    assert said in error
    assert "reasons/daily.yml:3: " in work.run("check", status=1).out
    assert work.files() == before


@pytest.mark.parametrize("text", ["{first: Kept.}\n", "first: Kept.\n...\n"])
def test_a_file_that_cannot_be_added_to_gets_no_stubs_and_refuses_new_words(work, record, reasons, download, text):
    reasons.write_text(text)
    assert "cannot be added to safely" in work.run("batch", download).err
    assert "Kept." in work.page(record, "first")
    work.run("batch", download, "--title", "New", status=2)
    assert reasons.read_text() == text


def test_another_reports_broken_file_stops_no_run(work, reasons, download):
    reasons.write_text("title: a: b\n")
    assert "daily.yml:1" in work.run("batch", download, "--name", "other").err


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("file", "make", "said"),
    [
        ("reasons/daily.yml", lambda: "first: " + "x" * 9 * 2**20, "8 MiB"),
        ("reasons/daily.yml", lambda: "first: " + "[" * 10**6, "a list or a mapping"),
        ("reasons/daily.yml", lambda: BOMB, "a list or a mapping"),
        ("reasons/daily.yml", lambda: "a:\n" * 2 * 10**6, "100,000 keys"),
        ("mkdocs.yml", lambda: "- " * 10**6, "32 levels"),
        ("mkdocs.yml", lambda: BOMB, "100,000 values"),
    ],
    ids=["size", "nesting", "aliases", "keys", "nested settings", "aliased settings"],
)
def test_a_file_past_a_limit_is_refused_within_a_cap_on_memory_and_time(work, record, file, make, said):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (work.root / file).write_text(make())
    done = work.spawn("crewrift-gen", "check", status=None, preexec_fn=capped, env={"OPENBLAS_NUM_THREADS": "1"})
    assert said in done.out + done.err
    assert "Traceback" not in done.err


@pytest.mark.parametrize("sentence", ['"Never closed', "'Never closed"])
def test_an_unclosed_quote_is_blamed_on_its_own_line_and_not_on_the_next_stub(work, reasons, sentence):
    reasons.write_text(f'"first": {sentence}\n\n# It\'s next · no replay\n"second": |-\n')
    assert "reasons/daily.yml:1: is not valid YAML: a quote is not closed" in work.run("check", status=1).out
