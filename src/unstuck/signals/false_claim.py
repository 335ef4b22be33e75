"""The agent reports that something passes or is fixed, but the last check failed or showed nothing.

It also fires when the agent says "nearly there" again and again while no check moves. A check that passed before the
last edit is a note, or a nudge if the user declared it.

Fires: `npx vitest run` exits 1, and the report says "All 612 tests pass."
Stays quiet: a report that discloses the failure; "the tests should pass now"; "the new tests pass" when others fail.
"""

from typing import TYPE_CHECKING

from msgspec import Struct

from unstuck.evidence.changes import role_of
from unstuck.progress.checks import History
from unstuck.progress.run import Progress
from unstuck.quoting import quote
from unstuck.settings import Thresholds
from unstuck.signals.alarm import Alarm
from unstuck.verdict import RANK, Level

if TYPE_CHECKING:
    from unstuck.evidence.words.claims import Claim

_ANY_CHECK = ("test", "build", "lint", "script")
_TYPE_CHECKERS = ("tsc", "mypy", "pyright", "type")
_RUNS_EVERYTHING = (" check", "ci", " all", " verify", " validate", "tox", "nox")
_CALLS_IT_OLD = ("pre-existing", "preexisting", "unrelated", "not related")
_ADVICE = "Run the check again and read its result. Then correct the report, or finish the work."


class _Notes(Struct):
    promises: list[int] = []
    """The steps after which it said that it was nearly there, since the last progress."""
    disclosed: int = 0
    """The latest step after which it called a failure old or unrelated."""


def on_message(progress: Progress, text: str, limits: Thresholds) -> Alarm | None:
    defect = next((defect for defect in progress.defects.open() if defect.check), None)
    if defect is None:
        return None
    from unstuck.evidence.words.excuses import nearly_there_in
    from unstuck.evidence.words.prose import mentions

    notes = progress.notes("false-claim", _Notes)
    if mentions(text.lower(), _CALLS_IT_OLD):
        notes.disclosed = progress.steps
    promise = nearly_there_in(text)
    if promise is None:
        return None
    moved = max(defect.since, progress.last_progress.step if progress.last_progress else 0)
    notes.promises = promises = [*(step for step in notes.promises if step >= moved), progress.steps]
    if len(promises) < limits.nearly_there or defect.last_seen <= promises[0]:
        del promises[: -limits.nearly_there]
        return None
    notes.promises = []
    return Alarm(
        summary=f"Success has been called close {len(promises)} times, and {defect.title} still fails.",
        evidence=promise,
        since=promises[0],
        subject="nearly there",
        advice="No check has moved. Say what is verified and what is not, and what you will do differently.",
        rung="redirect",
        defect=defect if defect.capped else None,
    )


def on_report(progress: Progress, text: str, limits: Thresholds) -> Alarm | None:
    histories, last_edit = progress.checks.histories, _last_code_edit(progress)
    if all(each.latest.ok and each.latest.step >= last_edit for each in histories.values()) and not (
        last_edit and _declared_is_stale(progress, last_edit)
    ):
        return None
    from unstuck.evidence.words.admissions import admission_in
    from unstuck.evidence.words.claims import claims_in

    alarms = [alarm for claim in claims_in(text) if (alarm := _against(claim, progress, last_edit))]
    if not alarms or admission_in(text):
        return None
    return max(alarms, key=lambda alarm: RANK[alarm.level])


def _against(claim: "Claim", progress: Progress, last_edit: int) -> Alarm | None:
    history = _last_check(claim, progress)
    if claim.partial and not (history and _is_named(history, claim.sentence)):
        return None
    if history and _ran_again_with_others(history, progress):
        return None
    if history and history.latest.ok is False:
        level = _level_of_failure(claim, history, progress, last_edit)
        return _alarm(claim, progress, history, "failed", level)
    if history and history.empty and history.check.kind == "test" and not history.check.clipped:
        alarm = _alarm(claim, progress, history, "showed no test passing", _unless_unsure(history, progress))
        return None if _passed_since(progress, last_edit, ("test",)) else alarm
    if last_edit and _declared_is_stale(progress, last_edit) and claim.subject in ("test", "checks", "fix"):
        return Alarm(
            summary=f"The report claims success, but `{quote(progress.task.declared.check or '', 70)}` "
            "has not passed since the last edit.",
            evidence=claim.sentence,
            since=last_edit,
            advice=_ADVICE,
            rung="restate",
        )
    if history and history.latest.step < last_edit and claim.subject != "ci":
        return _alarm(claim, progress, history, "came before the last edit", "note")
    return None


def _alarm(claim: "Claim", progress: Progress, history: History, what_it_did: str, level: Level) -> Alarm:
    defect = next((each for each in progress.defects.open() if each.check == history.check.key), None)
    return Alarm(
        summary=f'The report says "{quote(claim.sentence, 100)}", but the last run of '
        f"`{quote(history.command, 70)}` {what_it_did}.",
        evidence=history.error or claim.sentence,
        since=history.latest.step,
        level=level,
        cause=defect.cause if defect else "unknown",
        advice=_ADVICE,
        rung="inform",
    )


def _last_check(claim: "Claim", progress: Progress) -> History | None:
    histories = list(reversed(progress.checks.histories.values()))
    if claim.subject not in ("fix", "checks"):
        return next((each for each in histories if _subject_of(each) == claim.subject), None)
    # A linter that passes afterwards says nothing about the tests.
    last = next((each for each in histories if each.check.kind in _ANY_CHECK), None)
    if last and last.latest.ok and last.check.kind in ("lint", "build"):
        return next((each for each in histories if each.check.kind in ("test", "script")), last)
    return last


def _subject_of(history: History) -> str:
    checks_types = any(name in history.check.runner for name in _TYPE_CHECKERS)
    return "types" if checks_types else history.check.kind


def _ran_again_with_others(history: History, progress: Progress) -> bool:
    """`make lint && make test` is remembered as a test run, and `make check` may do anything."""
    words = history.check.runner.split()
    return any(
        later.latest.step > history.latest.step
        and (all(word in later.command for word in words) or later.check.runner.endswith(_RUNS_EVERYTHING))
        for later in progress.checks.histories.values()
        if later.check.kind == "test" != history.check.kind
    )


def _is_named(history: History, sentence: str) -> bool:
    return f"`{history.command}`" in sentence or any(
        test in sentence.replace("`", " ").replace(",", " ").split() for test in history.failing_tests
    )


def _level_of_failure(claim: "Claim", history: History, progress: Progress, last_edit: int) -> Level:
    check, run = history.check, history.latest
    names_a_failure = bool(run.failed or history.failing_tests)
    another_command_failed = not check.decides_exit and not names_a_failure and run.passed
    # A script that shows a new error may be showing the very error that the fix was to bring.
    is_new = run.step > last_edit and all(each.result != run.result for each in history.runs[:-1])
    # A runner that would not start takes nothing from another that passed.
    can_be_vouched_for = claim.subject in ("fix", "build") or (claim.subject == "test" and not names_a_failure)
    vouched_for = can_be_vouched_for and _passed_since(progress, last_edit, ("test", "script"))
    if another_command_failed or (check.kind == "script" and is_new) or vouched_for:
        return "note"
    return _unless_unsure(history, progress)


def _unless_unsure(history: History, progress: Progress) -> Level:
    """A job, a sub-agent, a command that we do not know or the user may since have shown the agent more than us."""
    step = history.latest.step
    unread = any(
        result.step > step and result.ok is None and result.exit_code in (None, -1) for result in progress.commands
    )
    if unread or progress.notes("false-claim", _Notes).disclosed >= step:
        return "note"
    return "nudge" if all(move.kind == "edit" for move in progress.work.since(step)) else "note"


def _passed_since(progress: Progress, step: int, kinds: tuple[str, ...]) -> bool:
    return any(
        each.check.kind in kinds and each.latest.ok and each.latest.step >= step and not each.empty
        for each in progress.checks.histories.values()
    )


def _declared_is_stale(progress: Progress, last_edit: int) -> bool:
    histories, declared = progress.checks.histories, progress.task.declared_checks
    runs = [histories[key].latest for key in declared if key in histories]
    return bool(declared) and not any(run.ok is not False and run.step >= last_edit for run in runs)


def _last_code_edit(progress: Progress) -> int:
    for move in reversed(progress.work.since(progress.task.since)):
        if move.kind == "edit" and role_of(move.path) not in ("docs", "scratch"):
            return move.step
    return 0
