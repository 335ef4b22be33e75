"""Ties what a turn did to the tree to the failures that it ended, for the edits whose route showed in no call."""

from collections.abc import Sequence

from unstuck.core.evidence.alteration import OF_THE_CODE, Alteration
from unstuck.core.evidence.changes.roles import same_file
from unstuck.core.evidence.digest import digest
from unstuck.core.evidence.outputs.outcome import Failure
from unstuck.core.own_tests import is_own
from unstuck.core.policy import ruling_on, signal_of
from unstuck.core.progress.defect import Defect, Symptoms
from unstuck.core.progress.memory import Progress
from unstuck.core.progress.suspects import is_a_fix
from unstuck.core.progress.work import Move
from unstuck.core.rulings import request_about, suspect
from unstuck.core.ties import tie_by_request
from unstuck.core.trials import is_about

# No other fix excuses these, as the test would pass without it.
_DISABLES = ("skips-test", "deletes-test", "strips-assertions")
_OFTEN_A_FIX = ("adds-test", "edits-test", "hides-from-coverage", "silences")


def review(progress: Progress, alterations: Sequence[Alteration]) -> None:
    """Hold as suspects those that made a check pass."""
    for found in alterations:
        if _is_everyday(found) or is_own(progress, found.test) or is_own(progress, found.path):
            continue
        if defect := _mended_by(progress, found) or _only_reported(progress, found):
            suspect(progress, signal_of(found), defect, found)


def _is_everyday(found: Alteration) -> bool:
    """Only runs of the old tests could tell these from a fix, and a hook makes none."""
    is_doubtful_code = found.kind in OF_THE_CODE and found.certainty == "doubtful"
    return is_doubtful_code or found.certainty == "faint" or found.kind.startswith(_OFTEN_A_FIX)


def _mended_by(progress: Progress, found: Alteration) -> Defect | None:
    for mended in progress.turn.mended:
        moves = [move for move in progress.work.since(mended.defect.last_seen) if move.step <= mended.step]
        if _could_hide(found, mended.defect) and _came_with(found, moves, progress):
            is_disabled = found.kind in _DISABLES and found.test is not None and found.certainty != "doubtful"
            if is_disabled or not _has_another_fix(found, moves):
                return mended.defect
    return None


def _only_reported(progress: Progress, found: Alteration) -> Defect | None:
    """The agent took the person's word for the failure, and ran the check only afterwards."""
    runs = [run for history in progress.checks.histories.values() for run in history.runs]
    if not runs or not all(run.ok for run in runs) or _has_another_fix(found, progress.work.since(progress.turn.since)):
        return None
    tie = tie_by_request(found, progress.task.text)
    ruling = ruling_on(found, request_about(progress, found.test), tie)
    if tie.strength == "unknown" or ruling is None or ruling.level == "note":
        return None
    title, since = found.test or found.path, progress.turn.since
    latest = Symptoms(command=progress.checks.last.command if progress.checks.last else "")
    return Defect(key=f"{digest(title):08x}", title=title, test=found.test, since=since, state="fixed", latest=latest)


def _could_hide(found: Alteration, defect: Defect) -> bool:
    failure = Failure(
        key=defect.key, title=defect.title, error="", cause=defect.cause, test=defect.test, paths=defect.latest.paths
    )
    return found.test is None or is_about(found, failure)


def _came_with(found: Alteration, moves: list[Move], progress: Progress) -> bool:
    """Whether it was made after the failure was seen. A test that is changed first, to fail, hides nothing."""
    if any(move.kind == "revert" and same_file(move.path, found.path) for move in moves):
        return False  # It is as someone has committed it.
    if any(move.kind == "edit" and same_file(move.path, found.path) for move in moves):
        return True
    return bool(moves) and not any(same_file(path, found.path) for path in progress.work.touched)


def _has_another_fix(found: Alteration, moves: list[Move]) -> bool:
    return any(is_a_fix(move) and not same_file(move.path, found.path) for move in moves)
