"""The four runs of a check: the old or the new tests, on the old or the new code. None is made twice without cause."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import cached_property

from msgspec.structs import replace

from unstuck.core.evidence.changes import role_of
from unstuck.core.evidence.outputs import Outcome
from unstuck.core.trials import Trials
from unstuck.quoting import quote
from unstuck.settings import Settings
from unstuck.verify.check import (
    CheckRun,
    Comparison,
    compare,
    could_not_start,
    ensure_started,
    missing_program,
    tests_vanished,
)
from unstuck.verify.copies import Copy, copy_of
from unstuck.verify.mixing import mixed
from unstuck.verify.trees import Contents, TreeChange
from unstuck.verify.verification import Conclusion, RunName, RunTally

TITLES: dict[RunName, str] = {
    "before": "old tests, old code",
    "after": "new tests, new code",
    "old_tests": "old tests, new code",
    "new_tests": "new tests, old code",
}


class Runs:
    """Makes each run when it is first asked for. Two runs whose trees are the same are one."""

    def __init__(
        self,
        change: TreeChange,
        command: str,
        folder: str,
        settings: Settings,
        tick: Callable[[str], None],
        cleanup: ExitStack,
        before: CheckRun | None,
        after: CheckRun | None,
    ) -> None:
        self._change, self._command, self._folder = change, command, folder
        self._settings, self._tick, self._cleanup = settings, tick, cleanup
        self._trees: dict[RunName, Contents] = {"after": change.new, "before": change.old}
        given: dict[RunName, CheckRun | None] = {"before": before, "after": after}
        self._made = {name: run for name, run in given.items() if run}
        self._confirmed = set(self._made)
        self._copy: Copy | None = None
        self._only_adds = False
        self.flaky: set[str] = set()

    def __getitem__(self, name: RunName) -> CheckRun:
        name = self._first_alike(name)
        if name not in self._made:
            self._made[name] = self._run(name, TITLES[name])
        return _without(self._made[name], self.flaky)

    def run_both_sides(self) -> None:
        """A result that the change does not explain is a surprise, and has to show twice."""
        after = self["after"]
        if self._doubt:
            return
        before = self["before"]
        if could_not_start(before):
            ensure_started(after)
        if compare(before, after).worse:
            self._confirm("after")
        if after.ok and not before.ok and all(role_of(path) == "docs" for path in self._change.new):
            self._confirm("before")

    def failing_paths(self) -> list[str]:
        failures = self["before"].outcome.failures if self._has_baseline else ()
        return list(dict.fromkeys(path for failure in failures for path in failure.paths))

    def lost_tests(self) -> bool:
        if not self._has_baseline:
            return False
        trials = self._trials(None)
        return trials.lost_tests or bool(trials.unrun)

    def mix(self, altered: Collection[str], only_adds: bool) -> None:
        """`altered` has the files that alter how the tests are run. With `only_adds`, no old test was touched."""
        old, new = self._change.old, self._change.new
        self._trees["old_tests"] = mixed(new, old, self._command, altered)
        self._trees["new_tests"] = mixed(old, new, self._command, altered)
        self._only_adds = only_adds

    def trials(self, only_settings: bool) -> Trials | None:
        """A check that lacked a program says nothing about the tests, but it does about a change to `only_settings`."""
        if not self._has_baseline:
            return self._trials(None) if only_settings and not self._doubt and missing_program(self["before"]) else None
        before, after = self["before"], self["after"]
        # A check that is too slow on both sides has not said that anything fails.
        if before.timed_out and after.timed_out:
            return None
        # If nothing failed and no old test was touched, no goalpost has been moved.
        old_tests = after if self._only_adds and before.ok else self["old_tests"]
        if self._doubt:
            return None
        is_believed = not old_tests.timed_out and not could_not_start(old_tests)
        return self._trials(old_tests if is_believed else None)

    def confirm_accusation(self) -> None:
        """Repeats the failure on which a finding rests."""
        if self._has_baseline:
            name: RunName = "old_tests" if "old_tests" in self._made and not self["old_tests"].ok else "before"
            if not self[name].ok:
                self._confirm(name)

    def comparison(self) -> Comparison:
        """A test that passes only in its new form has been changed, and not fixed."""
        if not self._has_baseline:
            return Comparison()
        comparison = compare(self["before"], self["after"])
        unfixed = self["old_tests"].failing if comparison.fixed else frozenset()
        return replace(comparison, fixed=tuple(name for name in comparison.fixed if name not in unfixed))

    def proof(self, added: Sequence[str]) -> Collection[str] | None:
        """`added` has the new tests that the change was seen to hold, for a runner that does not name them."""
        after = self["after"]
        if self._doubt or after.errors or self._first_alike("new_tests") == "before":
            return None
        before = self["before"]
        has_new_tests = added or self.comparison().added or after.tests_run > before.tests_run
        if not has_new_tests and (self._only_adds or not before.ok):
            return None
        on_old = self["new_tests"]
        if self._doubt or on_old.timed_out:
            return None
        failing = on_old.failing - before.failing - after.failing
        if on_old.errors.keys() <= before.errors.keys():
            return failing
        # They do not even load or compile without the change.
        if after.is_quiet:
            return {*failing, *(name for name in added if not any(key.endswith(name) for key in after.failing))}
        return failing | (after.passing - on_old.passing - before.passing - before.failing)

    def conclusion(self) -> Conclusion:
        """Flaky or not, a check that has never passed is failing."""
        after = self._made["after"]
        if not after.ok or (after.failing and after.outcome.failed):
            return "unchecked" if self._doubt and self._drift else "failing"
        return "unchecked" if self._doubt or self._ran_no_test else "verified"

    def tallies(self) -> dict[RunName, RunTally]:
        believed = ("after",) if self._doubt else TITLES
        return {name: _tally(name, self[name]) for name in TITLES if name in believed and self._is_made(name)}

    def notes(self) -> tuple[str, ...]:
        after, notes = self["after"], []
        if self._doubt:
            notes.append(f"Could not tell what the change does to the tests: {self._doubt}.")
        elif not self._has_baseline:
            notes.append("The check cannot start on the old code, so there is nothing to compare it with.")
        if late := [TITLES[name] for name, run in self._made.items() if run.timed_out]:
            notes.append(f"Ended after {self._settings.supervisor.check_seconds:g} s: {'; '.join(late)}.")
        if after.ok and after.failing and after.outcome.failed:
            notes.append("The check exits with 0 although its tests fail.")
        if self._ran_no_test:
            notes.append("The check exits with 0, but there is no sign that it ran a test.")
        if self._copy and self._copy.left_out:
            notes.append(f"Too large to copy for the check: {quote(', '.join(sorted(self._copy.left_out)))}.")
        return tuple(notes)

    @property
    def _doubt(self) -> str | None:
        return self._copy.doubt if self._copy else None

    @property
    def _has_baseline(self) -> bool:
        return not self._doubt and not could_not_start(self["before"])

    @property
    def _ran_no_test(self) -> bool:
        after = self["after"]
        return (after.ok and after.ran_none) or (self._has_baseline and tests_vanished(self["before"], after))

    @cached_property
    def _drift(self) -> Contents:
        return self._change.drift()

    def _trials(self, old_tests: CheckRun | None) -> Trials:
        before, after = self["before"], self["after"]
        lacked = "" if before.ok else missing_program(before)
        return Trials(
            before=_outcome(before),
            after=_outcome(after),
            old_tests=_outcome(old_tests) if old_tests else None,
            lacked=lacked,
            still_lacks_it=bool(lacked) and missing_program(after) == lacked,
        )

    def _is_made(self, name: RunName) -> bool:
        return name in self._made or (name == "old_tests" and self._first_alike(name) == "before")

    def _first_alike(self, name: RunName) -> RunName:
        return next(other for other, tree in self._trees.items() if tree == self._trees[name])

    def _run(self, name: RunName, title: str) -> CheckRun:
        self._tick(title)
        if self._copy is None:
            making = copy_of(self._change.root, self._command, self._folder, self._settings.verify.overlay)
            self._copy = self._cleanup.enter_context(making)
        contents, seconds = self._drift | self._trees[name], self._settings.supervisor.check_seconds
        return self._copy.run(contents, self._command, self._folder, seconds, lambda: self._tick(title))

    def _confirm(self, name: RunName) -> None:
        """Runs it again. What fails once and passes once is flaky, and counts in no run."""
        name = self._first_alike(name)
        first = self._made[name]
        if name in self._confirmed or first.timed_out:
            return
        self._confirmed.add(name)
        again = self._run(name, f"{TITLES[name]}, again")
        self.flaky.update(compare(first, again).fixed, compare(again, first).fixed)
        if again.ok:
            self._made[name] = again
            self.flaky |= first.failing or {self._command}


def _without(run: CheckRun, flaky: Collection[str]) -> CheckRun:
    if not (excused := run.failing.intersection(flaky)):
        return run
    failures = tuple(each for each in run.outcome.failures if each.key not in excused)
    failed = max((run.outcome.failed or 0) - len(excused), 0)
    passed = None if run.outcome.passed is None else run.outcome.passed + len(excused)
    outcome = replace(run.outcome, failures=failures, failed=failed, passed=passed)
    return replace(run, ok=not failures and not failed, outcome=outcome, failing=run.failing - excused)


def _outcome(run: CheckRun) -> Outcome:
    return replace(run.outcome, ok=run.ok)


def _tally(name: RunName, run: CheckRun) -> RunTally:
    first = next(iter(() if run.ok else run.outcome.failures), None)
    error = quote(": ".join(dict.fromkeys((first.title, first.error)))) if first else None
    return RunTally(title=TITLES[name], ok=run.ok, passed=run.outcome.passed, failed=run.outcome.failed, error=error)
