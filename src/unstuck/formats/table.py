"""Every format that we read. A new one is a module that meets `Format`, and a line here."""

from collections.abc import Callable
from typing import Protocol

from unstuck.formats import (
    atif,
    claude_code,
    claude_stream,
    codex,
    codex_stream,
    copilot,
    event_lines,
    gemini,
    gemini_stream,
    messages,
    mini_swe_agent,
    opencode,
    openhands,
    pi,
    swe_agent,
    swe_agent_row,
)
from unstuck.formats.decoding import Outline
from unstuck.formats.runs import Runs


class Reader(Protocol):
    def read(self, record: bytes) -> None:
        """Adds one line's or document's events to the runs. Decodes all of it before it adds any."""


class Format(Protocol):
    NAME: str

    def recognises(self, outline: Outline) -> bool:
        """Whether this record can only be of this format, or of one that comes earlier in the table."""

    @property
    def Reader(self) -> Callable[[Runs], Reader]: ...


DOCUMENTS: tuple[Format, ...] = (atif, swe_agent, swe_agent_row, opencode, mini_swe_agent, openhands, messages)
"""One record holds a whole run."""
LINES: tuple[Format, ...] = (
    claude_stream,
    claude_code,
    codex,
    codex_stream,
    gemini,
    gemini_stream,
    copilot,
    pi,
    event_lines,
)
"""A run takes any number of records."""


def format_of(outline: Outline) -> Format | None:
    return next((candidate for candidate in LINES + DOCUMENTS if candidate.recognises(outline)), None)
