"""What we refuse to read. docs/formats.md lists the same values."""

MIB = 1 << 20

EPISODES = 50_000
"""In a batch, or in one arm."""
SEATS = 64
POLICIES = 1_000
JSON_BYTES = 4 * MIB
"""episode.json, results.json and metrics.json."""
TEXT_BYTES = 8 * MIB
"""Reasons, findings and mkdocs.yml."""
RECORD_BYTES = 256 * MIB
EVENTS_BYTES = 512 * MIB
EVENT_LINE_BYTES = 1 * MIB
GAME_EVENTS = 5_000
"""Completed tasks, votes and meetings in one game."""
LOG_BYTES = 1024 * MIB
"""A log, or what a telemetry zip expands to."""
YAML_DEPTH = 32
YAML_NODES = 100_000
"""With every alias expanded."""
