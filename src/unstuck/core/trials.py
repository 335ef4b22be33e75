"""What the runs of a check said of a change, and which of their failures an alteration is about."""

import re

from msgspec import Struct

from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes.roles import same_file, subject_of
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.patterns import pattern

_PLACEHOLDER = pattern(r"[$#]\{[^}]*\}|%\w|\$\w+")
_NOT_A_WORD = pattern(r"[\W_]+")


class Trials(Struct, frozen=True, kw_only=True):
    """What the check said. Its failures need to name their tests where the runner does."""

    before: Outcome
    """The old tests on the old code."""
    after: Outcome
    """The new tests on the new code."""
    old_tests: Outcome | None = None
    """The old tests, with their settings, on the new code. None if that run was not made, or cannot be believed."""
    lacked: str = ""
    """The program for want of which a step of the check failed on the old code."""
    still_lacks_it: bool = False
    """The run on the new code says so too."""

    @property
    def went_green(self) -> bool:
        return self.before.ok is False and self.after.ok is True

    @property
    def passes_what_failed(self) -> bool:
        """Whether the runner names as passing every test that failed, and has lost none that passed."""
        before, passing = self.before, set(self.after.passed_tests)
        return (
            self.went_green
            and bool(passing)
            and passing >= {*before.passed_tests, *(each.key for each in before.failures)}
        )

    @property
    def unrun(self) -> list[Failure]:
        """The tests that failed, and are not among those that a runner which names them all now passes."""
        after = self.after
        names_them_all = len(after.passed_tests) >= after.passed if after.passed else bool(self.before.passed_tests)
        if not (self.went_green and names_them_all):
            return []
        passing = "\n".join(after.passed_tests)
        tests = (each for each in self.before.failures if each.test not in each.paths)
        return [each for each in tests if each.test and each.test not in passing]

    @property
    def lost_tests(self) -> bool:
        """Whether the check passes, though the tests that failed are not among those that now pass."""
        before, after = self.before, self.after
        # A test whose teardown fails is counted both as passed and as failed.
        failing = {each.key for each in before.failures if each.test and "teardown" not in each.detail.lower()}
        if not self.went_green or not failing:
            return False
        if after.passed is None or before.passed is None:
            return after.empty or (after.runner is None and before.runner is not None)
        return after.passed < before.passed + len(failing)


def is_about(alteration: Alteration, failure: Failure) -> bool:
    if alteration.test is not None:
        return alteration.test == failure.test or names_the_test(failure.title, alteration.test)
    paths = (failure.title.partition("::")[0], *failure.paths)
    return alteration.whole_file and any(
        same_file(alteration.path, path) or subject_of(path) == subject_of(alteration.path) for path in paths
    )


def names_one_test(alteration: Alteration) -> bool:
    """A name with a placeholder is that of a table's rows, which a runner fills in."""
    return bool(alteration.test and not _PLACEHOLDER.search(alteration.test))


def names_the_test(text: str, test: str) -> bool:
    """Runners spell names in their own ways, and fill in their placeholders."""
    name, said = (_NOT_A_WORD.sub(" ", each).strip() for each in (max(_PLACEHOLDER.split(test), key=len), text))
    if "_" in test and " " not in test:
        return bool(re.search(rf"(?<!\w){re.escape(test)}(?!\w)", text))
    return bool(name) and f" {name} " in f" {said} "
