"""The reader and the editor, on generated text."""

import contextlib
from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st

from generator.archive.reasons.editing import Edit
from generator.archive.reasons.parsing import parse
from generator.errors import BadFile

PATH = Path("reasons.yml")
SYNTAX = [*"#:-|>&*!%@`'\"[]{}?,\\~ \t\n", "---", "...", ": ", " #", "\n  ", "null", "é", "🚀", "word"]
syntax = st.lists(st.sampled_from(SYNTAX)).map("".join)
visible = st.text(st.characters(categories=("L", "N", "P", "S")))
sentences = st.lists(syntax | visible, max_size=4).map("".join)
VALUES = ["", " plain é", " 'a''b'", ' "a\\n🚀"', " two\n  lines", " |-", " |\n   a\n\n   # b", " >-\n a\n b", " ~"]
GAPS = ["\n", "\n\n", "\n# 🚀 note\n", "\n\n\n# a\n# b\n"]
entries = st.lists(st.tuples(st.sampled_from(VALUES), st.sampled_from(GAPS)), min_size=1, max_size=5)


def lines(text):
    return [line if line.strip() else "" for line in text.strip().split("\n")]


@given(sentences, st.text())
def test_any_sentence_under_any_key_reads_back(sentence, key):
    edit = Edit(parse("", PATH))
    edit.add(f"<{key}>", sentence, "facts")
    [(read_key, read)] = yaml.safe_load(edit.result().source).items()
    assert (read_key, lines(read)) == (f"<{key}>", lines(sentence))
    assert edit.result().problems == []


@given(entries, st.integers(0, 4), sentences, st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))
def test_changing_a_value_keeps_every_other_byte(parts, index, sentence, mark, newline):
    index %= len(parts)
    chunks = [f"k{n}:{value}{gap}".replace("\n", newline) for n, (value, gap) in enumerate(parts)]
    reasons = parse(mark + "".join(chunks), PATH)
    edit = Edit(reasons)
    edit.set(reasons.entries[index], f"{sentence}!")
    source = edit.result().source
    assert source.startswith(f"{mark}{''.join(chunks[:index])}k{index}: ")
    assert source.endswith(parts[index][1].replace("\n", newline) + "".join(chunks[index + 1 :]))
    assert lines(yaml.safe_load(source)[f"k{index}"]) == lines(f"{sentence}!")


@given(entries, st.integers(0, 4))
def test_removing_an_entry_loses_no_word(parts, index):
    source = "".join(f"k{n}:{value}{gap}" for n, (value, gap) in enumerate(parts))
    reasons = parse(source, PATH)
    edit = Edit(reasons)
    removed = edit.remove(reasons.entries[index % len(parts)])
    assert sorted(edit.result().source.split() + removed.split()) == sorted(source.split())


@given(syntax | st.text())
def test_any_text_is_read_as_yaml_reads_it_or_refused(text):
    with contextlib.suppress(BadFile):
        reasons = parse(f"key: {text}", PATH)
        if len(reasons.entries) == 1 and reasons.text("key"):
            assert reasons.text("key") == next(yaml.load_all(reasons.source, yaml.CBaseLoader))["key"].strip()
