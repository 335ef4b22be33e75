"""Tells which entries of a large table are worth trying on a text, in one pass over it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

Name = TypeVar("Name")


class Hints(Generic[Name]):
    """For each name, the pieces of text that speak for it. With fewer than about twenty pieces, `in` is quicker."""

    def __init__(self, table: Mapping[Name, Iterable[str]]) -> None:
        self._table = table
        self._names = list(table)

    def names_for(self, text: str) -> list[Name]:
        """Those of which a hint is in the text, in the order of the table."""
        rows: set[int] = set()
        for _, rows_of_hint in self._automaton.iter(text):
            rows |= rows_of_hint
        return [self._names[row] for row in sorted(rows)] if rows else []

    @cached_property
    def _automaton(self) -> Any:
        from ahocorasick import Automaton

        automaton = Automaton()
        for row, hints in enumerate(self._table.values()):
            for hint in hints:
                automaton.add_word(hint, automaton.get(hint, set()) | {row})
        automaton.make_automaton()
        return automaton
