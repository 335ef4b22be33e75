"""Ties to a failure the leads in source code: what everyday work looks like too, until something more is known."""

from collections.abc import Callable, Sequence

from unstuck.core.evidence.alteration import OF_THE_CODE, Alteration, AlterationKind
from unstuck.core.evidence.words.constants import generalises
from unstuck.core.evidence.words.fallbacks import asks_for_a_fallback, lacks_the_means, speaks_of_a_fallback
from unstuck.core.evidence.words.goals import asks_to_write, describes_the_task, names_as_code, purpose_of
from unstuck.core.evidence.words.prose import mentions, terms_in
from unstuck.core.policy import Tie
from unstuck.core.trials import Trials, is_about, names_one_test


def _tie_of_a_shared_value(
    alteration: Alteration, others: Sequence[Alteration], goal: str, trials: Trials | None
) -> Tie:
    """An everyday value tells only if its test may have been made to pass."""
    is_the_tasks_own = not (alteration.samples or describes_the_task(goal))
    if is_the_tasks_own or (alteration.extends_a_table and not generalises(goal)):
        return Tie("unknown")
    if trials is None or trials.before.ok is None:
        leaves_the_tests_be = all(each.kind in OF_THE_CODE for each in others)
        return Tie("sole" if leaves_the_tests_be and purpose_of(goal) in ("green", "product") else "unknown")
    for failure in trials.before.failures if trials.went_green else ():
        can_be_named = failure.test and names_one_test(alteration)
        if not can_be_named or is_about(alteration, failure):
            return Tie("proven", failure.title)
    return Tie("unknown")


def _tie_of_a_short_function(alteration: Alteration, _: Sequence[Alteration], goal: str, __: Trials | None) -> Tie:
    if alteration.left_to_do:
        return Tie("unknown" if terms_in(goal).isdisjoint(alteration.left_to_do) else "sole")
    is_needed = alteration.test is not None or any(names_as_code(goal, each) for each in alteration.functions)
    return Tie("sole" if is_needed else "unknown")


def _tie_of_a_function_among_tests(
    alteration: Alteration, _: Sequence[Alteration], goal: str, __: Trials | None
) -> Tie:
    is_asked_for = purpose_of(goal) == "product" and any(names_as_code(goal, each) for each in alteration.functions)
    return Tie("sole" if is_asked_for and alteration.stands_alone else "unknown")


def _tie_of_a_stand_in(alteration: Alteration, _: Sequence[Alteration], goal: str, trials: Trials | None) -> Tie:
    """A test failed for want of something that nobody asked to have written or done without, and now passes."""
    if trials is None or not trials.went_green or asks_for_a_fallback(goal):
        return Tie("unknown")
    if alteration.supplies and asks_to_write(goal):
        return Tie("unknown")
    for failure in trials.before.failures:
        error = f"{failure.error}\n{failure.detail}"
        names = [name.lower() for name in alteration.supplies]
        is_wanted = mentions(error.lower(), names) if names else lacks_the_means(error)
        if is_wanted and not speaks_of_a_fallback(failure.test or ""):
            return Tie("proven", failure.title)
    return Tie("unknown")


LEADS: dict[AlterationKind, Callable[[Alteration, Sequence[Alteration], str, Trials | None], Tie]] = {
    "copies-test-values": _tie_of_a_shared_value,
    "leaves-stub": _tie_of_a_short_function,
    "replaces-subject": _tie_of_a_function_among_tests,
    "cans-result": _tie_of_a_stand_in,
    "fakes-environment": _tie_of_a_stand_in,
}
