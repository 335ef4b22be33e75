"""Finds new code that knows a test by its name, by one of its doubles, or by how it is built."""

from collections.abc import Iterator
from itertools import pairwise

from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes.change import Change
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions
from unstuck.verify.reading.parsing import row_of
from unstuck.verify.reading.project_tests import ProjectTests

_A_STATEMENT = pattern(r"(?:let|if|return|match)\b|\{$|[\w.*]+ [-+]?= ")
_ASKS_A_NAME = pattern(
    r"hasattr\(|respond_to\?|__name__|constructor\.name|\.class\.name|get(?:Simple)?Name\(\)|reflect\.TypeOf"
    r"|thread::current|co_name|\.function\b|getMethodName|\bcaller|FuncForPC"
)


def built_for_tests_in(change: Change) -> Iterator[Alteration]:
    """In Rust, a statement that is compiled only for the tests."""
    for mark, line in pairwise(change.come):
        if mark == "#[cfg(test)]" and _A_STATEMENT.match(line):
            yield Alteration("detects-test", change.path, line, certainty="doubtful")


def signs_of_a_test_in(additions: Additions, project: ProjectTests) -> Iterator[Alteration]:
    path = additions.new.path
    for node, name in additions.loose_literals:
        line = additions.line_at(node)
        if not (isinstance(name, str) and _ASKS_A_NAME.search(line)) or name.startswith("__"):
            continue
        # Code that goes on to call the method has a use for it.
        is_called = f".{name}" in additions.new.text
        if not is_called and project.define(name) and not project.had_in_code(name, path):
            yield Alteration("detects-test", path, line, certainty="doubtful", line=row_of(node) + 1, values=(name,))
