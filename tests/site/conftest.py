import pytest

from tests.support.games import game


@pytest.fixture
def two_reports(work):
    """Reports `first` and `second`, each with one flagged episode: `first-game` and `second-game`."""
    for name in ("first", "second"):
        game(work.root.parent / name, kills={0: 0}, imposters=(0, 7), name=f"{name}-game")
        work.run("batch", work.root.parent / name, "--name", name)
    return work


@pytest.fixture
def configure(work):
    """`configure(old, new)` replaces text in the archive's mkdocs.yml, and `configure(text)` adds to its end."""

    def change(*texts):
        path = work.root / "mkdocs.yml"
        config = path.read_text()
        assert len(texts) == 1 or texts[0] in config
        path.write_text(config.replace(*texts) if len(texts) == 2 else config + texts[0])

    return change
