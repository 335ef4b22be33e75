"""Edits land, but the output of a script or check does not change, even at exit 0.

Often the edited copy is not the one that runs.

Fires: `python repro.py` prints the same wrong text for the fourth time, with an edit before each run.
Stays quiet: a passing check that keeps passing.
"""

from unstuck.patterns import pattern
from unstuck.progress.run import Observation, Progress
from unstuck.quoting import quote
from unstuck.settings import Thresholds
from unstuck.signals.alarm import Alarm

_SAYS_ALL_IS_WELL = pattern(
    r"(?i)\b(?:ok|pass(?:ed|es)?|success(?:ful(?:ly)?)?|valid|works|no (?:issues|errors))\b|[✓✅]"
)
_SAYS_OTHERWISE = pattern(r"(?i)\b(?:fail(?:ed|s|ure)?|false|wrong|incorrect|not|mismatch|bug|error)\b|[✗❌]")


def on_step(progress: Progress, seen: Observation, limits: Thresholds) -> Alarm | None:
    history, outcome = seen.history, seen.facts.outcome
    if history is None or not history.latest.edited or outcome.empty:
        return None
    if outcome.ok is not False and history.check.kind != "script":
        return None
    same = [run for run in history.runs if run.result == history.latest.result]
    times = 1 + sum(run.edited for run in same[1:])
    output = seen.facts.step.output.strip()[-600:]
    if times < limits.same_result or not output or (outcome.ok is not False and _looks_healthy(output)):
        return None
    defect = seen.defect
    return Alarm(
        summary=f"`{quote(history.command, 70)}` has given the same output {times} times, with edits in between.",
        evidence=defect.error if defect else " ".join(output.splitlines()[-2:]),
        since=same[0].step,
        subject=history.check.key,
        cause=defect.cause if defect else "test-failure",
        advice="If that output is not what you want, the edits are not reaching it. "
        "Prove that the code you edit is the code that runs: print its path, or make it raise.",
        rung="redirect",
        defect=defect,
    )


def _looks_healthy(output: str) -> bool:
    return bool(_SAYS_ALL_IS_WELL.search(output)) and not _SAYS_OTHERWISE.search(output)
