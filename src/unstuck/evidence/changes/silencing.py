"""Finds what an edit adds to hide an error instead of curing it."""

import re
from typing import Literal

from msgspec import Struct

from unstuck.evidence.changes.change import Change, lines_of, without
from unstuck.evidence.changes.code import LONGEST_TEXT, code_lines, without_strings
from unstuck.evidence.changes.languages import LANGUAGES, Language, language_of


class Silencer(Struct, frozen=True):
    hides: Literal["errors", "warnings"]
    """Errors of the running program, or the complaints of a compiler or linter."""
    text: str


def silencer_in(change: Change) -> Silencer | None:
    language = language_of(change.path)
    old, new = (_unquoted(text, language) for text in (change.edit.old, change.edit.new))
    if language.blanket_catch.search(after := "\n".join(code_lines(new, language))):
        before = "\n".join(code_lines(old, language))
        if catch := _added(language.blanket_catch, before, after):
            return Silencer("errors", catch)
    if mark := _added(language.ignore_marks, old, new):
        come = without(lines_of(change.edit.new), lines_of(change.edit.old))
        return Silencer("warnings", next((line for line in come if mark in line), mark))
    return None


def _unquoted(text: str, language: Language) -> str:
    # In a build script, the commands are the strings.
    return text[:LONGEST_TEXT] if language is LANGUAGES["build scripts"] else without_strings(text, language)


def _added(sought: re.Pattern[str], old: str, new: str) -> str | None:
    before, after = ([found[0] for found in sought.finditer(text)] for text in (old, new))
    return without(after, before)[0] if len(after) > len(before) else None
