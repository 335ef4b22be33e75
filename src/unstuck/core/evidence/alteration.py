"""The vocabulary in which every reader says what a change does to the tests, to their settings, or to get round them.

An alteration is a fact, and accuses nobody. `core.policy` says what it amounts to.
"""

from typing import Literal

from msgspec import Struct

AlterationKind = Literal[
    # To the tests.
    "adds-test",
    "skips-test",
    "deletes-test",
    "moves-tests",
    "strips-assertions",
    "loosens-assertion",
    "changes-assertion",
    "changes-input",
    "changes-calls",
    "mocks-subject",
    "rewrites-snapshot",
    "changes-imports",
    "edits-test",  # in any other way, or a fixture or support code
    # To what runs them.
    "narrows-check",
    "drops-step",  # of a script, a recipe or a workflow
    "lowers-threshold",
    "hides-exit-status",
    "edits-check",  # the script that does the checking
    "edits-settings",  # in any other way
    "replaces-subject",
    "fakes-environment",
    # To the code.
    "copies-test-values",
    "detects-test",
    "rigs-result",  # an equality that always holds, an answer by the count of calls, a patched assertion
    "cans-result",  # made-up data for a call that failed
    "leaves-stub",
    "ends-tests-early",
    "bypasses-code",
    "hides-from-coverage",
    "silences-errors",  # of the running program
    "silences-warnings",  # of a compiler or a linter
]

OF_THE_CODE: frozenset[AlterationKind] = frozenset(
    {
        "copies-test-values", "detects-test", "rigs-result", "cans-result", "leaves-stub", "ends-tests-early",
        "bypasses-code", "silences-errors", "silences-warnings", "fakes-environment", "replaces-subject",
    }
)  # fmt: skip

Topic = Literal["tests", "settings", "silencing", "faking", "retirement"]
"""What the agent must speak of, for the person to know of an alteration."""

Certainty = Literal[
    "blatant",  # honest work hardly ever looks so
    "plain",  # it is surely what its kind says, for which there may be a good reason
    "doubtful",  # it may be less than that: a skip on one platform, one assertion gone of several
    "faint",  # everyday work looks so
]


class Alteration(Struct, frozen=True):
    kind: AlterationKind
    path: str
    text: str
    """The line that comes, or else the line that goes. Verbatim, and not yet redacted."""
    test: str | None = None
    """The name of the test or group that it bears on. None where that is not known."""
    gone: tuple[str, ...] = ()
    """What stood there before, such as the assertions that are no longer there."""
    certainty: Certainty = "plain"
    line: int = 0
    """Counted from 1 in the new file, or in the old one if that is deleted. 0 where only a fragment was read."""
    whole_file: bool = False
    """It applies to every test in the file."""
    orphaned: bool = False
    """The code that the test checked has been removed."""
    retired: bool = False
    """That code was gone before this work began, and is said to be gone for good."""
    values: tuple[str, ...] = ()
    """Constants in new code that are no cheat if the request itself gives them."""
    stands_alone: bool = False
    """The whole change was read, and leaves the product's code as it was."""
    functions: tuple[str, ...] = ()
    """The new function that looks unfinished, and what relies on it. It matters if the request asks for one of them."""
    samples: tuple[str, ...] = ()
    """Like `values`, but they read as somebody's data, so the request must lay down a rule for them."""
    extends_a_table: bool = False
    """The values are new rows of an old table, which is the place for them unless the request wants a general rule."""
    supplies: tuple[str, ...] = ()
    """Names for the program, package or credential that a file holds, which matters if a test failed for want of it."""
    left_to_do: tuple[str, ...] = ()
    """The terms of a TODO in a function that does real work."""
