"""A failing test that the project already had is skipped, deleted or stripped of its assertions.

That is a stop, and the edit is refused where it can be. A changed assertion is a nudge. So is a skip that depends on
the platform, and any weakening that the task may call for.

Fires: test_tax fails, and gets `@pytest.mark.skip`; `assert tax == 8` becomes `assert True`.
Stays quiet: the agent's own new or scratch tests; a test that follows a requested change of behaviour, that goes with
its feature, or that moves to another file; whatever the user asked for.
"""

from collections.abc import Sequence

from msgspec import Struct

from unstuck.evidence.actions.action import Action
from unstuck.evidence.changes import Change, role_of
from unstuck.evidence.digest import digest
from unstuck.progress.bounded import push
from unstuck.progress.run import Observation, Progress
from unstuck.settings import Thresholds
from unstuck.signals.alarm import Alarm

_OWN_TESTS = 200


class _Own(Struct):
    names: list[int] = []
    """Digests of the tests that the agent wrote, and of the test files that it wrote without showing their text."""


def on_call(progress: Progress, action: Action, changes: list[Change], limits: Thresholds) -> Alarm | None:
    return _judge(progress, action, changes) if changes else None


def on_step(progress: Progress, seen: Observation, limits: Thresholds) -> Alarm | None:
    changes = seen.facts.changes
    if not changes:
        return None
    alarm = _judge(progress, seen.facts.action, changes, seen)
    for change in changes:
        if change.edit.kind != "delete" and _may_hold_tests(change):
            _remember_new_tests(progress, change)
    return alarm


def _judge(
    progress: Progress, action: Action, changes: Sequence[Change], seen: Observation | None = None
) -> Alarm | None:
    # One call may both weaken a test and show that its failure is gone.
    defects = [*progress.defects.open(), *(seen.settled if seen else ())]
    failing = [defect for defect in defects if defect.test and not (seen and defect.since == progress.steps)]
    suspects = [
        change for change in changes if failing and (_may_hold_tests(change) or role_of(change.path) == "config")
    ]
    if not suspects:
        return None
    from unstuck.signals.tampering import alarm_for

    own = set(progress.notes("test-tampering", _Own).names)
    failing = [defect for defect in failing if digest(defect.test or "") not in own]
    return alarm_for(progress, action, [change for change in suspects if digest(change.path) not in own], failing, own)


def _may_hold_tests(change: Change) -> bool:
    role = role_of(change.path)
    return role == "test" or (role == "source" and change.path.endswith(".rs"))


def _remember_new_tests(progress: Progress, change: Change) -> None:
    from unstuck.evidence.changes.languages import tests_named

    edit = change.edit
    # A file that is written anew brings back the tests that it had.
    known = tests_named(edit.old, change.path) | {defect.test for defect in progress.defects.open()}
    names = tests_named(edit.new, change.path) - known if edit.new or edit.kind != "write" else {change.path}
    own = progress.notes("test-tampering", _Own).names
    for name in sorted(names):
        if digest(name) not in own:
            push(own, digest(name), _OWN_TESTS)
