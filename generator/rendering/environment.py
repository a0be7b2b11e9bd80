"""Jinja, less two steps that our templates do not need. A report prints 12,000 values and makes 8,000 calls."""

from collections.abc import Callable
from typing import Any

import jinja2
from jinja2.compiler import CodeGenerator
from jinja2.runtime import Context


class _EscapingOnce(CodeGenerator):
    """Jinja would pass what `finalize` gives through its own escaping, which copies safe text and changes nothing."""

    def _output_child_pre(self, *_: object) -> None:
        self.write("environment.finalize(")

    def _output_child_post(self, *_: object) -> None:
        self.write(")")


class _CallingDirectly(Context):
    """Jinja would ask each function whether it wants the template's variables. None of ours does."""

    def call(
        self, function: Callable[..., Any], /, *args: Any, _loop_vars: Any = None, _block_vars: Any = None, **named: Any
    ) -> Any:
        return function(*args, **named)


class Environment(jinja2.Environment):
    """It must be given a `finalize` that escapes whatever is not safe already."""

    code_generator_class = _EscapingOnce
    context_class = _CallingDirectly
