"""A plan's YAML as values that know their line, so that every mistake is reported at its place."""

from collections.abc import Collection
from pathlib import Path

import yaml
from msgspec import Struct

from generator import safe_yaml
from generator.errors import BadFile
from generator.text import nearest_hint, one_line

_MERGE = "tag:yaml.org,2002:merge"


class PlanValue(Struct, frozen=True):
    """One value of the file. Each method takes it as one kind of value, and raises BadFile if it is another."""

    path: Path
    node: yaml.Node
    name: str
    """What a message calls it."""
    line: int

    def error(self, problem: str) -> BadFile:
        return BadFile(self.path, problem, self.line)

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_empty(self) -> bool:
        return self.node.value.strip() in safe_yaml.NULLS if self.is_text else not self.node.value

    def text(self) -> str:
        if not self.is_text:
            raise self.error(f"{self.name} must be a single value, not a list or a mapping. Put any text in quotes.")
        if self.is_empty:
            raise self.error(f"{self.name} has no value.")
        return str(self.node.value).strip()

    def choice(self, choices: Collection[str]) -> str:
        """One of these words, in any case."""
        if (word := self.text().lower()) not in choices:
            raise self.error(f"{self.name} cannot be {self.text()}. {nearest_hint(word, choices)}")
        return word

    def items(self) -> list["PlanValue"]:
        """The items of a list. Any other value is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [] if self.is_empty else [self]
        return [PlanValue(self.path, node, self.name, safe_yaml.line_of(node)) for node in self.node.value]

    def entries(self, example: str) -> dict[str, "PlanValue"]:
        """The values of a mapping, by key. A list of mappings is read as one mapping, and `<<` merges another in."""
        merged: dict[str, PlanValue] = {}
        own: dict[str, PlanValue] = {}
        for item in self.items():
            if not item.is_mapping:
                raise item.error(f"{self.name} must have keys and values, as in `{example}`.")
            for key_node, node in item.node.value:
                line = safe_yaml.line_of(key_node)
                key = one_line(PlanValue(self.path, key_node, "A key", line).text())
                entry = PlanValue(self.path, node, key, line)
                if key_node.tag == _MERGE:
                    merged = entry.entries(example) | merged
                elif key in own:
                    raise entry.error(f"{key} is here twice; the first is on line {own[key].line}. Keep one.")
                else:
                    own[key] = entry
        return merged | own

    def known_entries(self, noun: str, known: Collection[str], example: str) -> dict[str, "PlanValue"]:
        """As `entries`, where every key must be one of those known."""
        entries = self.entries(example)
        for key, entry in entries.items():
            if key in known:
                continue
            if key.partition(":")[0] in known:
                raise entry.error(f"`{key}` needs a space after its colon.")
            if entry.is_empty and not key.isidentifier():
                cure = "Write a number with a point, and put quotes around text"
                raise entry.error(f"A comma ends the value before `{key}`. {cure}.")
            raise entry.error(f"There is no {noun} `{key}`. {nearest_hint(key, known)}")
        return entries
