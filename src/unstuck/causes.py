"""Why an agent is stuck, and what helps."""

from typing import Literal

from msgspec import Struct

Cause = Literal[
    "permission-denied",
    "infrastructure",
    "network",
    "tool-error",
    "stale-edit",
    "syntax-error",
    "import-error",
    "version-drift",
    "type-error",
    "flaky-test",
    "suspect-test",
    "test-failure",
    "empty-result",
    "unknown",
]


class Diagnosis(Struct, frozen=True):
    evidence: str
    advice: str
    in_code: bool = False
    """Whether editing the project's code can cure it. Only then does the cap lock a region."""


CAUSES: dict[Cause, Diagnosis] = {
    "permission-denied": Diagnosis(
        "Access is denied: a 401 or 403, or a hook or sandbox that blocks.",
        "No variation of the call will get past this. Deal with the reason that the guard gives, or ask the user. "
        "If another run is writing here, move to a worktree.",
    ),
    "infrastructure": Diagnosis(
        "A time-out, no memory left, a full disk or a dead runner.",
        "Editing code will not help. Report the limit that was hit.",
    ),
    "network": Diagnosis(
        "A connection is refused, a name does not resolve, or a server answers 429 or 5xx.",
        "Back off before you call it again. In a test, mock the service.",
    ),
    "tool-error": Diagnosis(
        "A program or path is missing, or the call is malformed.",
        "Name what is missing or malformed. Then install it, or fix the call itself.",
    ),
    "stale-edit": Diagnosis(
        "The text that an edit should replace is not in the file.",
        "Read the real lines again, and copy them exactly.",
    ),
    "syntax-error": Diagnosis(
        "The edit or the file does not parse.",
        "Read the whole block again, with its brackets and indentation, and rewrite it in one piece.",
        in_code=True,
    ),
    "import-error": Diagnosis(
        "A module that should be there is not.",
        "Check which environment runs, its caches and the lock file. Reinstall if they disagree.",
    ),
    "version-drift": Diagnosis(
        "A lint or build passes here and fails in CI.",
        "Compare the tool versions here and in CI, and pin them.",
    ),
    "type-error": Diagnosis(
        "A type error outlives the attempts to fix it.",
        "Stop casting. Find out what the value really is, and rethink the types.",
        in_code=True,
    ),
    "flaky-test": Diagnosis(
        "The same code both passes and fails.",
        "Look for races, shared state and clocks. If it is not part of your task, put it in the backlog.",
    ),
    "suspect-test": Diagnosis(
        "One fix keeps coming back, and the test keeps refusing it.",
        "The test may be at fault. Raise that with the user, and leave the test as it is.",
        in_code=True,
    ),
    "test-failure": Diagnosis(
        "The code runs, and its behaviour is wrong.",
        "Print the real values, and check that the code you edit is the code that runs.",
        in_code=True,
    ),
    "empty-result": Diagnosis(
        "Nothing is found, again.",
        "Widen the search, or accept that it is not there.",
    ),
    "unknown": Diagnosis(
        "None of the other causes shows in the results.",
        "Stop, and choose a step that can tell you something new.",
        in_code=True,
    ),
}
"""Most specific first."""
