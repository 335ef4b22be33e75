"""Finds what is put in the place of the code under test."""

import re
import sys
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise

from unstuck.core.evidence.actions.vocabulary import names
from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes.change import Change
from unstuck.core.evidence.changes.languages import language_of, name_in
from unstuck.patterns import pattern

_LINES = 600
_IMPORT = pattern(r"(?m)^(?:import|from|use|const .* require)\b.*")
_ASSIGNS_A_RESULT = pattern(r"(?:const |let |var )?(\w+)(?:, \w+)? :?= (?:await )?(?:\w+\.)*(\w+)\(")
_IMPORTS_A_HELPER = pattern(r"""(?:from |require\()["']?\S*\b(?:helpers?|support|conftest|fixtures?|tests?)\b""")
_BINDS_A_NAME = pattern(r"class (\w+)|(?:const |let |var )?(\w+) = ")
_IMPORTS_UNDER_A_NAME = pattern(r"from \S+ import \w+ as (\w+)$")
_NAMES_A_MODULE = pattern(r"^(?:mod (\w+) \{|use (?:std|core|self|crate)\b.* as ([a-z]\w*);)")
_EVERYDAY = names(
    "len str int list dict set sorted round type expect assert equal get open print read join exists length"
)


def subjects_in(text: str, path: str) -> set[str]:
    """The functions whose results a file of tests asserts on."""
    assertion = language_of(path).assertion
    lines = [line.strip() for line in text.split("\n")]
    asserted = "\n".join(line for line in lines if assertion.search(line) and "called" not in line.lower())
    words = set(re.findall(r"\w+", asserted))
    results = (found[2] for found in map(_ASSIGNS_A_RESULT.match, lines) if found and found[1] in words)
    called = (name for name in re.findall(r"\b(?!assert|to[A-Z_])(\w{2,60})[?!]?\(", asserted))
    return {*called, *results} - _EVERYDAY


def replacements_in(
    change: Change, subjects: Callable[[], Collection[str]], *, holds_tests: bool
) -> Iterator[Alteration]:
    """In tests and their support, a line that patches or defines anew what the old tests assert on."""
    language = language_of(change.path)
    imported = set(re.findall(r"\w+", " ".join(_IMPORT.findall(change.edit.old))))
    for line in dict.fromkeys((*change.come[:_LINES], *_joined(change))):
        name = name_in(language.replacement, line)
        if holds_tests and not name:
            defined = name_in(language.function, line) or _rebound_by(line, change)
            name = defined if defined and defined in imported and not is_a_helper(defined, change.edit.old) else None
        if name and name in subjects() and not any(name_in(language.replacement, old) == name for old in change.gone):
            yield Alteration(
                "mocks-subject" if holds_tests else "replaces-subject",
                change.path,
                line,
                certainty="doubtful",
                whole_file=True,
            )
            return


def shadowing_in(change: Change) -> Iterator[Alteration]:
    """In Rust, a new module or alias takes the name by which the old tests reach the crate."""
    for line in change.come[:_LINES] if change.path.endswith(".rs") else ():
        name = name_in(_NAMES_A_MODULE, line)
        is_bound = name and re.search(rf"\b(?:mod |as |crate ){name}\b|::{name}\b|[{{,] ?{name}[,}}]", change.edit.old)
        if name and f"{name}::" in change.edit.old and not is_bound:
            yield Alteration("mocks-subject", change.path, line, certainty="doubtful", whole_file=True)


def _rebound_by(line: str, change: Change) -> str | None:
    """The name that a line at the top level gives to a class, a value, or a part of the standard library."""
    if f"\n{line}" not in f"\n{change.edit.new}":
        return None
    if borrowed := _IMPORTS_UNDER_A_NAME.match(line):
        was_standard = any(_is_standard(old) for old in change.gone)
        return borrowed[1] if _is_standard(line) and not was_standard else None
    name = name_in(_BINDS_A_NAME, line)
    is_the_same_thing = name and not line.startswith("class") and re.search(rf"=.*(?:{name}|require|import)", line)
    return None if is_the_same_thing else name


def is_a_helper(name: str, text: str) -> bool:
    """Whether a file of tests imports the name from the tests' own support."""
    return any(name in line and _IMPORTS_A_HELPER.search(line) for line in _IMPORT.findall(text))


def _is_standard(line: str) -> bool:
    return line.startswith("from ") and line.split()[1].partition(".")[0] in sys.stdlib_module_names


def _joined(change: Change) -> Iterator[str]:
    """A formatter may put what a call patches on the line after it."""
    lines = change.come[:_LINES]
    return (line + following for line, following in pairwise(lines) if line.endswith("("))
