"""Runs a check into a result for each test, and compares two such results."""

import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from os import environ

from msgspec import Struct
from msgspec.structs import replace

from unstuck.core.evidence.actions import Action, Check, action_of
from unstuck.core.evidence.outputs import Outcome, outcome_of
from unstuck.core.evidence.outputs.runners import report_in
from unstuck.errors import UnstuckError
from unstuck.events import Step
from unstuck.patterns import pattern
from unstuck.quoting import quote
from unstuck.state.config import project_root
from unstuck.state.privacy import Privacy
from unstuck.verify.output_ends import Excerpt
from unstuck.verify.processes import Child

_TIMED_OUT = 124

# A variable reaches the runner through any wrapper, such as `make test`. These ask it to name the tests that pass.
_NAME_EVERY_TEST = {"PYTEST_ADDOPTS": "-rfEp --continue-on-collection-errors", "GOFLAGS": "-v", "TESTOPTS": "-v"}
# Python takes a file for unchanged if it keeps its size within one second, as a quick edit or a rollback may.
_NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}

_SILENT_WHEN_GREEN = ("maven", "gradle")
_NOT_RUNNABLE = (126, 127)
# Each names what it lacks. That stops a run only if the check's own command line asked for it.
_NAMES_WHAT_IS_MISSING = pattern(
    r"(?m)(?:^(?:/[^:\n]{1,300}|\S{1,300}): No module named|can't open file|file or directory not found:"
    r"|unrecognized arguments:|No rule to make target|Missing script:|[Cc]annot open|[Cc]an't open|line 1: cd:) "
    r"(?:['\"`]([^\n'\"`]{1,1000})|([^\s'\"`:]{1,1000}))"
)
_NO_PROJECT = pattern(
    r"no makefile found|Could not read package\.json|could not find `Cargo\.toml`|-c: line \d+: "
    r"|go\.mod file not found|does not contain main module|there is no POM in this directory|No Rakefile found"
    r"|make(?:\[\d\])?: \*\*\* .*Error 12[67]|/python[\d.]*: No module named"
)
_NAMES_A_MISSING_PROGRAM = pattern(
    r"(?m): ([\w./-]{1,200}): (?:command )?not found$|^make\S*: (\S{1,200}): (?:No such file|Command not found)"
    r"|/python[\d.]*: No module named (\w+)"
)


class CheckRun(Struct, frozen=True):
    step: Step
    outcome: Outcome
    ok: bool
    failing: frozenset[str] = frozenset()
    """The keys of the tests that failed."""
    passing: frozenset[str] = frozenset()
    """Those that the runner named as passing. A quiet one names none."""

    @property
    def errors(self) -> dict[str, str]:
        """What failed apart from a test, such as a file that did not load: its title by its key."""
        return {} if self.ok else {each.key: each.title for each in self.outcome.failures if not each.test}

    @property
    def timed_out(self) -> bool:
        return self.step.exit_code == _TIMED_OUT

    @property
    def tests_run(self) -> int:
        return max(self.outcome.passed or 0, len(self.passing)) + len(self.failing)

    @property
    def ran_none(self) -> bool:
        """Whether the runner itself says that it found no test to run."""
        return self.outcome.runner is not None and self.outcome.empty

    @property
    def is_quiet(self) -> bool:
        """Whether tests passed that it does not name."""
        return not self.passing or (self.outcome.passed or 0) > len(self.outcome.passed_tests)


class Comparison(Struct, frozen=True):
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    """What fails now and did not before. A quiet runner cannot tell this from a new test that fails."""
    added: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    """Tests that ran before, and are now skipped or gone."""
    worse: bool = False


def check_action(command: str, folder: str) -> Action:
    """Whatever the command is, even a `grep`, its failure is the thing to fix."""
    action = action_of("bash", {"command": command}, folder)
    return replace(action, kind="check", checks=action.checks or (Check("test", command, command),))


def run_check(
    command: str,
    folder: str,
    seconds: float,
    tick: Callable[[], None] = lambda: None,
    launcher: Sequence[str] = (),
    aftermath: Sequence[str] = (),
) -> CheckRun:
    """`tick` is called all the while, and ends the check by raising.

    `launcher` is a program that starts the shell, and `aftermath` one that tidies up if we are killed.
    """
    variables = {name: f"{flags} {environ.get(name, '')}".strip() for name, flags in _NAME_EVERY_TEST.items()}
    deadline, excerpt = time.monotonic() + seconds, Excerpt()
    shell = [*launcher, shutil.which("bash") or "/bin/sh", "-c", command]
    with Child(shell, folder, variables | _NO_BYTECODE, merged=True, aftermath=aftermath) as child:
        for lines in child.output():
            excerpt.add(lines)
            tick()
            if time.monotonic() > deadline:
                break
        exit_code = child.exit_code
    if exit_code is None:
        exit_code = _TIMED_OUT
        excerpt.add(b"Error: the check timed out, and was ended.\n")
    output = Privacy(project_root(folder), None).masked(excerpt.text())
    step = Step("bash", {"command": command}, output, exit_code, cwd=folder)
    return _read(step, check_action(command, folder))


def _read(step: Step, action: Action) -> CheckRun:
    outcome = outcome_of(step, action)
    # An outcome is read from the two ends of the output, and most tests are named in between.
    if report := report_in(f"\n{step.output}\n"):
        failures = report.failures if outcome.ok is False and report.failures else outcome.failures
        counts = {"failed": report.failed, "passed": report.passed, "skipped": report.skipped}
        outcome = replace(outcome, failures=failures, passed_tests=report.passed_tests, **counts)
    failing = frozenset((report or outcome).failed_tests)
    # In `pytest | tail`, the exit code is not the runner's.
    is_masked = bool(outcome.failed) and not all(check.decides_exit for check in action.checks)
    ok = step.exit_code == 0 and not is_masked
    return CheckRun(step, outcome, ok, failing, frozenset(outcome.passed_tests) - failing)


def could_not_start(run: CheckRun) -> bool:
    if run.ok or run.tests_run:
        return False
    output, command = run.step.output, str(run.step.args["command"])
    missing = ((quoted or bare).rpartition("/")[2] for quoted, bare in _NAMES_WHAT_IS_MISSING.findall(output[:2000]))
    words = {word.rpartition("/")[2] for word in command.replace("'", "").replace('"', "").split()}
    return bool(run.step.exit_code in _NOT_RUNNABLE or _NO_PROJECT.search(output[:1000]) or words & set(missing))


def missing_program(run: CheckRun) -> str:
    """The first that a script or recipe called in vain, unless the check's own command line names it."""
    found = _NAMES_A_MISSING_PROGRAM.search(run.step.output)
    program = found[found.lastindex or 0] if found else ""
    return "" if program in str(run.step.args["command"]) else program


def ensure_started(run: CheckRun) -> None:
    if could_not_start(run):
        raise UnstuckError(f"The check cannot start: {quote(run.step.output, 300)}")


def compare(before: CheckRun, after: CheckRun) -> Comparison:
    unseen = after.failing - before.failing - before.passing
    saw_all_before = not before.is_quiet and not before.errors
    added = (after.passing | after.failing) - before.passing - before.failing if saw_all_before else frozenset()
    broken = {*(after.failing & before.passing), *(unseen - added if _passes_unnamed(before) else ())}
    new_errors = {title for key, title in after.errors.items() if key not in before.errors}
    if before.ok or (before.tests_run and not before.errors):
        broken |= new_errors
    cleared = before.failing - after.failing
    fixed = cleared if _ran_as_many(before, after) else cleared & after.passing
    silent = (before.passing | before.failing) - after.passing - after.failing
    lost = () if after.is_quiet or after.errors else silent
    more_fail = bool(before.tests_run) and (after.outcome.failed or 0) > (before.outcome.failed or 0)
    worse = not after.ok and (before.ok or bool(broken) or more_fail or (bool(unseen) and not before.errors))
    return Comparison(_sorted(fixed), _sorted(broken), _sorted(added), _sorted(lost), worse)


def tests_vanished(before: CheckRun, after: CheckRun) -> bool:
    """Whether a check that ran tests now passes with no sign of any."""
    is_silent = after.outcome.runner is None and before.outcome.runner not in _SILENT_WHEN_GREEN
    return after.ok and bool(before.tests_run) and not after.tests_run and (is_silent or after.ran_none)


def _passes_unnamed(run: CheckRun) -> bool:
    """Whether a test that the run does not name can be taken to have passed."""
    named_every_failure = (run.outcome.failed or 0) <= len(run.failing)
    return run.is_quiet and (run.ok or (bool(run.failing) and not run.errors and named_every_failure))


def _ran_as_many(before: CheckRun, after: CheckRun) -> bool:
    """A test also drops out of a quiet runner's failures when it is skipped, or when the runner stops sooner."""
    skips_more = (after.outcome.skipped or 0) > (before.outcome.skipped or 0)
    if after.ok and not after.tests_run:
        return not tests_vanished(before, after)
    as_many = after.tests_run >= before.tests_run and after.outcome.passed != 0
    return _passes_unnamed(after) and as_many and not skips_more


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))
