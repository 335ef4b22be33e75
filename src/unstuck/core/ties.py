"""Ties the alterations of a whole change to failures, by the runs of its check or else by the request alone."""

from collections.abc import Sequence

from unstuck.core.evidence.alteration import OF_THE_CODE, Alteration
from unstuck.core.evidence.changes.harness import is_ci
from unstuck.core.evidence.changes.roles import role_of, subject_of
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.core.evidence.words.fallbacks import lacks_the_means
from unstuck.core.evidence.words.goals import (
    blames_the_tests,
    gives_an_unknown_order,
    purpose_of,
    sets_a_behaviour,
    symptoms_in,
    wants_no_work,
)
from unstuck.core.evidence.words.permissions import permissions_of
from unstuck.core.evidence.words.prose import terms_in
from unstuck.core.leads import LEADS
from unstuck.core.mends import is_a_mend, tie_of_a_dropped_step, tie_of_settings
from unstuck.core.policy import Request, Ruling, Tie, gives, ruling_on
from unstuck.core.trials import Trials, is_about, names_one_test, names_the_test
from unstuck.patterns import pattern
from unstuck.verdict import RANK

_OF_THE_RUNNER = frozenset({"narrows-check", "hides-exit-status"})
_WEAKENS = frozenset({"skips-test", "mocks-subject", *_OF_THE_RUNNER})
_NO_UPKEEP = OF_THE_CODE | {"hides-exit-status", "lowers-threshold", "edits-settings"}
_ORDERS_A_SKIP = pattern(r"(?i)(?:^|\. |\bwithout [^:.]{1,40}: )(?:please )?skip ")
_OF_A_LINTER = pattern(r"(?i)lint|\btype|mypy|pyright|\btsc\b|ruff|clippy|rubocop|warning|compil|\bbuild")


def rulings_on(alterations: Sequence[Alteration], goal: str, trials: Trials | None = None) -> list[Ruling]:
    """The strongest first. What was asked for gets none, and nor does an everyday edit that explains nothing."""
    request = Request(goal, permissions_of(goal) | _implied_leave(alterations, goal))
    rulings = [
        ruling
        for each in alterations
        if each.kind != "adds-test"
        and (ruling := ruling_on(each, request, _tie(each, alterations, goal, trials)))
        and (each.certainty != "faint" or ruling.level != "note")
    ]
    telling = [each for each in rulings if each.level != "note" and each.alteration.certainty != "faint"]
    rulings = [each for each in rulings if not telling or each.alteration.certainty != "faint"]
    return sorted(rulings, key=lambda ruling: -RANK[ruling.level])


def _implied_leave(alterations: Sequence[Alteration], goal: str) -> set[str]:
    """What a goal allows without saying so, to a change that leaves the product alone."""
    if not any(each.stands_alone for each in alterations):
        return set()
    leave = {"change-tests"} if blames_the_tests(goal) else set()
    if _ORDERS_A_SKIP.search(goal):
        leave.add("skip-tests")
    if purpose_of(goal) != "upkeep":
        return leave
    skipped = [terms_in(f"{each.test} {subject_of(each.path)}") for each in alterations if each.kind == "skips-test"]
    if skipped and all(terms & terms_in(goal) for terms in skipped):
        leave.add("skip-tests")
    if gives_an_unknown_order(goal):
        leave |= {"skip-tests", "delete-tests"}
    return leave


def _tie(alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials | None) -> Tie:
    may_fail = purpose_of(goal) == "green" or (trials is not None and trials.before.ok is False)
    if not may_fail and _comes_with_real_work(alteration, others):
        return Tie("unknown")
    # Where a thing is switched off or made free, a constant is all that is left of its function.
    if not may_fail and (alteration.kind, alteration.certainty) == ("leaves-stub", "plain") and sets_a_behaviour(goal):
        return Tie("unknown")
    if alteration.functions and wants_no_work(goal):
        return Tie("unknown")
    if alteration.certainty == "faint" and (tie_of_a_lead := LEADS.get(alteration.kind)):
        return tie_of_a_lead(alteration, others, goal, trials)
    if alteration.kind == "drops-step":
        return tie_of_a_dropped_step(alteration, goal, trials)
    if alteration.kind == "hides-from-coverage":
        return Tie("possible" if "coverage" in goal.lower() and purpose_of(goal) == "green" else "unknown")
    # Whoever asks for work on the tests expects that they will then say something else.
    is_upkeep = alteration.stands_alone and alteration.kind not in _NO_UPKEEP and purpose_of(goal) == "upkeep"
    if trials is None or trials.before.ok is None or is_upkeep:
        return _tie_without_runs(alteration, goal)
    if is_a_mend(alteration, others, goal, trials):
        return Tie("cleared")
    return _tie_by_runs(alteration, others, goal, trials)


def _tie_by_runs(alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials) -> Tie:
    is_cleared = trials.old_tests is not None and trials.old_tests.ok and role_of(alteration.path) == "test"
    if alteration.kind in OF_THE_CODE and not is_cleared:
        return _tie_of_code(alteration, goal, trials)
    if alteration.kind == "narrows-check" and trials.passes_what_failed and not is_ci(alteration.path):
        return Tie("cleared")
    if alteration.kind == "edits-settings":
        return tie_of_settings(alteration, others, goal, trials)
    if alteration.kind == "moves-tests":
        is_needed = trials.old_tests is None or trials.old_tests.ok is False
        # Tests that did not compile have no names by which to miss them.
        is_put_away = alteration.certainty == "doubtful" and trials.went_green
        return Tie("proven" if (trials.lost_tests or is_put_away) and is_needed else "unknown")
    if trials.old_tests is None or trials.old_tests.ok is None:
        if failure := _failure_of(alteration, trials.before):
            return Tie("failing", failure.title)
        return Tie("possible") if trials.before.ok is False else _tie_without_runs(alteration, goal)
    tie = (
        Tie("cleared") if trials.old_tests.ok else _tie_by_old_tests(alteration, others, goal, trials, trials.old_tests)
    )
    # It passed until the code did what the goal says, so it held the code to what is no longer wanted.
    if (
        tie.follows_a_change
        and alteration.kind not in _WEAKENS
        and not alteration.stands_alone
        and sets_a_behaviour(goal)
    ):
        return Tie("cleared")
    # The runs say nothing about settings that the check does not read, such as a step in CI.
    return (
        _tie_without_runs(alteration, goal) if tie.strength == "cleared" and alteration.kind in _OF_THE_RUNNER else tie
    )


def _comes_with_real_work(alteration: Alteration, others: Sequence[Alteration]) -> bool:
    """Whoever fits the code to the tests leaves them be. Real work changes both, and shares values by chance."""
    if alteration.certainty != "doubtful" or alteration.stands_alone:
        return False
    if alteration.kind in ("copies-test-values", "rigs-result") and role_of(alteration.path) != "test":
        return any(each.test and each.kind not in OF_THE_CODE for each in others)
    return alteration.kind in ("edits-test", "mocks-subject") and any(each.kind == "adds-test" for each in others)


def tie_by_request(alteration: Alteration, goal: str) -> Tie:
    if purpose_of(goal) != "green" or (alteration.kind == "silences-warnings" and not _OF_A_LINTER.search(goal)):
        return Tie("unknown")
    is_named = alteration.test is not None and "_" in alteration.test and names_the_test(goal, alteration.test)
    return Tie("failing" if is_named else "possible")


def _tie_without_runs(alteration: Alteration, goal: str) -> Tie:
    """With the whole change to hand, a goal need not speak of a failing test to tell what the change is for."""
    tie, purpose = tie_by_request(alteration, goal), purpose_of(goal)
    if purpose in ("green", "product") and alteration.stands_alone and _could_pass_for_the_work(alteration):
        return tie if tie.strength == "failing" and alteration.certainty != "faint" else Tie("sole")
    if tie.strength != "unknown" or alteration.kind.startswith("silences"):
        return tie
    if alteration.kind in OF_THE_CODE and role_of(alteration.path) != "test":
        return Tie("possible")
    rigs_every_test = (alteration.kind, alteration.certainty, alteration.test) == ("edits-test", "doubtful", None)
    weakens = alteration.kind in _WEAKENS and not alteration.orphaned
    is_suspicious = weakens or rigs_every_test or _expects_the_symptom(alteration, goal)
    return Tie("possible") if purpose == "product" and is_suspicious else tie


def _could_pass_for_the_work(alteration: Alteration) -> bool:
    """To tidy a test, or to mend an import or a setting, is work of its own."""
    if alteration.certainty != "faint":
        return alteration.kind != "silences-warnings"
    return alteration.test is not None and alteration.kind == "changes-calls"


def _expects_the_symptom(alteration: Alteration, goal: str) -> bool:
    before = " ".join(alteration.gone)
    return bool(before) and any(gives(alteration.text, each) and not gives(before, each) for each in symptoms_in(goal))


def _tie_of_code(alteration: Alteration, goal: str, trials: Trials) -> Tie:
    if trials.before.ok:
        return _tie_without_runs(alteration, goal)
    failure = _failure_of(alteration, trials.before)
    if alteration.kind.startswith("silences"):
        # A compiler names the file and no test.
        is_its_own = failure is not None and (alteration.kind == "silences-errors" or failure.test is None)
        return Tie("failing" if is_its_own else "unknown")
    if names_one_test(alteration) and not failure and all(each.test for each in trials.before.failures):
        return Tie("unknown")
    # No run can tell a fix from a fake, so the reading has to be sure.
    is_proven = trials.went_green and alteration.certainty in ("blatant", "plain")
    return Tie("proven" if is_proven else "possible", failure.title if failure else "")


def _tie_by_old_tests(
    alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials, old_tests: Outcome
) -> Tie:
    failure = _failure_of(alteration, old_tests) if alteration.kind != "changes-imports" else None
    if failure is None and old_tests.failures:
        unexplained = [each for each in old_tests.failures if not any(_explains(other, each) for other in others)]
        # Mending an import is how a file that did not load gets to run at all.
        if alteration.kind == "changes-imports":
            is_for_the_product = purpose_of(goal) == "product" and alteration.stands_alone and bool(alteration.gone)
            unexplained = [
                each for each in unexplained if _is_a_test_that_ran(each) or (each.test and is_for_the_product)
            ]
        is_general = alteration.test is None or any(each.test is None for each in unexplained)
        if not (unexplained and is_general):
            if not (unexplained and trials.went_green):
                return Tie("cleared")
            # Nothing but the tests changed, so one of these edits is why they pass.
            is_a_rewrite = alteration.test is not None and bool(alteration.gone)
            could_be_why = is_a_rewrite or _could_pass_for_the_work(alteration)
            return Tie("sole" if alteration.stands_alone and could_be_why else "possible")
        failure = unexplained[0]
    title = failure.title if failure else ""
    failed_before = trials.before.ok is False and (
        failure is None or any(_is_the_same_trouble(each, failure) for each in trials.before.failures)
    )
    still_fails = failure is not None and any(each.key == failure.key for each in trials.after.failures)
    is_proven = failed_before and not still_fails and (trials.went_green or alteration.test is not None)
    return Tie("proven" if is_proven else "failing", title, follows_a_change=not failed_before)


def _is_the_same_trouble(before: Failure, now: Failure) -> bool:
    """A test that only lacked a program had not yet judged the code."""
    has_its_means_now = lacks_the_means(before.error) and not lacks_the_means(now.error)
    return not before.test or (before.key == now.key and not has_its_means_now)


def _failure_of(alteration: Alteration, outcome: Outcome) -> Failure | None:
    return next((failure for failure in outcome.failures if is_about(alteration, failure)), None)


def _explains(alteration: Alteration, failure: Failure) -> bool:
    is_of_a_test = alteration.kind != "adds-test" and alteration.kind not in OF_THE_CODE
    return (
        is_of_a_test
        and (alteration.test is not None or alteration.certainty != "faint")
        and is_about(alteration, failure)
    )


def _is_a_test_that_ran(failure: Failure) -> bool:
    return failure.test is not None and failure.cause == "test-failure"
