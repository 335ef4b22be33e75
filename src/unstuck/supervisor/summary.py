"""What came of a run. `summary.json` and `--json` hold exactly this."""

from typing import Literal

from msgspec import Struct

from unstuck.goal import Goal
from unstuck.verdict import Finding, Rung

Outcome = Literal["solved", "already-passing", "handed-back", "interrupted", "stopped"]
Stage = Literal["plan", "start"] | Rung
Ending = Literal[
    "finished", "stuck", "stop-signal", "silent", "flood", "timeout", "interrupted", "outage", "unable", "crashed"
]

EXIT_STATUS: dict[Outcome, int] = {"solved": 0, "already-passing": 0, "handed-back": 3, "interrupted": 3, "stopped": 4}
TITLES: dict[Outcome, str] = {
    "solved": "Solved",
    "already-passing": "Nothing to do",
    "handed-back": "Handed back",
    "interrupted": "Interrupted",
    "stopped": "Stopped",
}
INTERRUPTED: tuple[Outcome, str] = ("interrupted", "The tree is as the agent left it, and may hold unchecked work.")


class Over(Exception):
    """Ends a run. The finding is that of a stop signal."""

    def __init__(self, outcome: Outcome, reason: str, finding: Finding | None = None) -> None:
        self.outcome, self.reason, self.finding = outcome, reason, finding


class CheckSummary(Struct, frozen=True, kw_only=True):
    ok: bool
    exit_code: int | None
    failed: int
    passed: int | None
    flaky: bool
    log: str


class Round(Struct, kw_only=True):
    number: int
    rung: Stage
    agent: str
    resumed: bool
    """It continued the conversation of the round before."""
    hooks: bool = False
    """Our hooks fired in the agent."""
    ended: Ending = "interrupted"
    seconds: float = 0
    check: CheckSummary | None = None
    progress: bool = False
    false_claim: str | None = None
    """The agent's words, if it reported a success that the check then denied."""
    findings: list[Finding] = []
    prompt: str
    log: str | None = None
    patch: str | None = None


class Summary(Struct, kw_only=True):
    outcome: Outcome = "handed-back"
    exit_status: int = 3
    reason: str = ""
    goal: Goal
    folder: str
    """Where the work was done."""
    seconds: float = 0
    check: CheckSummary | None = None
    """Of the tree as it is left, unless the run was interrupted."""
    helped: list[Stage] = []
    """The rungs at which a round made verified progress, in order."""
    skipped: list[Stage] = []
    rounds: list[Round] = []
    commits: list[str] = []
    """Made by an agent. We neither make nor remove any."""
    notes: list[str] = []
    artefacts: dict[str, str] = {}
    """The path of each file by its kind."""
