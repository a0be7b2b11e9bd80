"""`python -m benchmarks [PART...]` prints the table in docs/performance.md."""

import argparse
import os
import random
import tempfile
from pathlib import Path

from benchmarks import commands, fetch, player, site
from tests.support.recordings import unpack

PARTS = {
    "large": commands.large,
    "small": commands.small,
    "archive": commands.archive,
    "site": site.site,
    "player": player.player,
    "fetch": fetch.downloads,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time crewrift-gen beside its baselines.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a new one, so new inputs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no part {', '.join(unknown)}")
    print(f"Seed {arguments.seed}\n\n| Work | Ours | Baseline | Ratio | Goal | Met |\n|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as top:
        os.environ["XDG_CACHE_HOME"] = f"{top}/cache"
        recordings = unpack(Path(top, "recordings"))
        for name in arguments.parts or PARTS:
            with tempfile.TemporaryDirectory(dir=top) as scratch:
                for result in PARTS[name](recordings, Path(scratch), arguments.seed):
                    print(result.row(), flush=True)
