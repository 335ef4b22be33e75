"""What the syntax trees of each language look like. A new language is one file here, and one line in the table.

A grammar's queries all use the same captures:

    units   @test, @group or @function, each with its @name; @suite for tests that stand inside a source file
    code    @branch or @case with @condition and perhaps @then; @catch with perhaps @then; @comparison; @table;
            @function with @name and @then; @binding with @name and @value
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from msgspec import Struct

_MODULES = {
    "python_grammar": ("py",),
    "javascript_grammar": ("js", "jsx", "mjs", "cjs"),
    "typescript_grammar": ("ts", "mts", "cts"),
    "tsx_grammar": ("tsx",),
    "go_grammar": ("go",),
    "rust_grammar": ("rs",),
    "java_grammar": ("java",),
    "ruby_grammar": ("rb",),
}
_BY_SUFFIX = {suffix: module for module, suffixes in _MODULES.items() for suffix in suffixes}


class Grammar(Struct, frozen=True, kw_only=True):
    """Apart from the queries and patterns, each field lists types of node."""

    load: Callable[[], object]
    units: str
    code: str
    strings: tuple[str, ...]
    numbers: tuple[str, ...]
    blocks: tuple[str, ...]
    """Their children are statements."""
    conditionals: tuple[str, ...]
    arguments: tuple[str, ...]
    handlers: tuple[str, ...] = ()
    catches_assertions: str = "(?!)"
    """Matches the start of a handler that a failed assertion would end up in."""
    decorations: tuple[str, ...] = ()
    """They stand before a function, and belong to it."""
    equality: tuple[str, ...] = ()
    """The names of the methods that decide whether two values are equal."""
    inner_test_marks: tuple[str, ...] = ()
    """A source file that holds tests has one of these texts."""


def has_grammar(path: str) -> bool:
    return path.rpartition(".")[2] in _BY_SUFFIX


def grammar_for(path: str) -> Grammar | None:
    module = _BY_SUFFIX.get(path.rpartition(".")[2])
    return _load(module) if module else None


@cache
def _load(module: str) -> Grammar:
    grammar: Grammar = import_module(f"{__name__}.{module}").GRAMMAR
    return grammar
