"""What we refuse to read. docs/inputs.md lists the same values."""

MIB = 1 << 20

EPISODES = 50_000
"""In a batch, or in one arm."""
ARMS = 20
"""In one comparison, the baseline included."""
SEATS = 64
POLICIES = 1_000
JSON_BYTES = 4 * MIB
"""episode.json, results.json and metrics.json."""
NAME_LENGTH = 200
"""Characters in an id, or in the name of a policy, a player or a room."""
OWN_METRICS = 200
"""In one metrics.json, and declared for one report."""
SQL_SECONDS = 10
SQL_MEMORY_BYTES = 1024 * MIB
"""For one metric's query."""
LIST_BYTES = 64 * MIB
"""A manifest, an index or another list of episodes."""
TEXT_BYTES = 8 * MIB
"""Reasons, findings, plans and mkdocs.yml."""
IMAGE_BYTES = 8 * MIB
"""An image in a person's words."""
RECORD_BYTES = 256 * MIB
EVENTS_BYTES = 512 * MIB
EVENT_LINE_BYTES = 1 * MIB
GAME_EVENTS = 5_000
"""Completed tasks, votes and meetings in one game."""
GAME_MOVES = 200_000
"""Times that the living enter or leave a room in one game."""
GAME_ROWS = 1_000_000
"""Positions, sightings or task attempts in one game."""
ROOMS = 200
LOG_BYTES = 1024 * MIB
"""A log, or what a telemetry zip expands to."""
LOG_LINE_BYTES = 1 << 16
"""The rest of a longer line is dropped."""
ZIP_LIST_BYTES = 1 * MIB
"""A zip's list of files."""
YAML_DEPTH = 32
YAML_NODES = 100_000
"""With every alias expanded."""
