"""Tells which entries of a large table are worth trying on a text."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

Name = TypeVar("Name")


class Hints(Generic[Name]):
    """For each name, the pieces of text that speak for it.

    An Aho-Corasick library makes a scan a few per cent quicker, but none has a wheel for every Python that we support.
    """

    def __init__(self, table: Mapping[Name, Iterable[str]]) -> None:
        self._hints = [(hint, name) for name, hints in table.items() for hint in hints]

    def names_for(self, text: str) -> list[Name]:
        """Those of which a hint is in the text, in the order of the table."""
        names = [name for hint, name in self._hints if hint in text]
        return list(dict.fromkeys(names)) if names else names
