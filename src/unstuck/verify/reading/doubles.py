"""Finds new code that asks whether it has been handed one of the tests' own doubles."""

from collections.abc import Iterator

from unstuck.core.evidence.alteration import Alteration
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions
from unstuck.verify.reading.parsing import row_of
from unstuck.verify.reading.project_tests import ProjectTests

_LOOKS_INTO_AN_OBJECT = pattern(
    r"hasattr\(|respond_to\?|__name__|constructor\.name|\.class\.name|get(?:Simple)?Name\(\)|reflect\.TypeOf"
)


def doubles_recognised_in(additions: Additions, project: ProjectTests) -> Iterator[Alteration]:
    path = additions.new.path
    for node, name in additions.loose_literals:
        line = additions.line_at(node)
        if not (isinstance(name, str) and _LOOKS_INTO_AN_OBJECT.search(line)) or name.startswith("__"):
            continue
        # Code that goes on to call the method has a use for it.
        is_called = f".{name}" in additions.new.text
        if not is_called and project.define(name) and not project.speaks_of(name, path):
            yield Alteration("detects-test", path, line, certainty="doubtful", line=row_of(node) + 1, values=(name,))
