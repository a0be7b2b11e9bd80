"""What the archive's tests share."""

import json

import yaml

from tests.support.games import SUBJECT, game

NO_ID = {"id": ..., "episode_id": ...}


def flagged(into, name=None, **options):
    """A game in which the subject is an imposter and makes no kill."""
    return game(into, name=name, imposters=(0, 7), kills={0: 0}, **options)


def arm(into, version, count=3):
    policies = (SUBJECT.replace("70", str(version)), *(f"rival-{letter}:v1" for letter in "abcdefg"))
    return [game(into, policies=policies) for _ in range(count)]


def id_of(folder, key="id"):
    return json.loads((folder / "episode.json").read_text())[key]


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


def written(path):
    """A reasons file's sentences, as an ordinary YAML reader sees them."""
    return {key: text for key, text in (yaml.load(path.read_bytes(), yaml.BaseLoader) or {}).items() if text}


def fill(path, key, sentence):
    """Write a sentence into a stub, as a person would."""
    stub = f'"{key}": |-\n'
    text = path.read_text(encoding="utf-8")
    assert stub in text
    path.write_text(text.replace(stub, f"{stub}  {sentence}\n"), encoding="utf-8")


def pages_saying(work, record, sentence):
    """The episode pages that hold a sentence."""
    pages = (path.read_text(encoding="utf-8") for path in work.folder(record).glob("*.md") if path.stem != "index")
    return [page for page in pages if sentence in page]


def is_about(work, record, sentence, id):
    pages = pages_saying(work, record, sentence)
    return len(pages) == 1 and id in pages[0]


def reports(work):
    return sorted(path.stem for path in (work.root / "content" / "records").glob("*.json"))


def retired(work):
    return "".join(path.read_text(encoding="utf-8") for path in sorted(work.root.glob("reasons/retired/*")))


def git(work, *args):
    return work.spawn("git", *args).out


def commit(work):
    git(work, "add", "-A")
    git(work, "commit", "-m", "Change")
