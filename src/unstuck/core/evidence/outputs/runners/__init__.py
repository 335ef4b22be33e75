"""The runners whose output is understood. Each is a module with `read(text)`, loaded only when a hint shows."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import cast

from unstuck.core.evidence.outputs.failures import distinct
from unstuck.core.evidence.outputs.outcome import Failure, Outcome
from unstuck.hints import Hints

RUNNERS: dict[str, tuple[str, ...]] = {
    "pytest": (
        " passed",
        " failed",
        ".py::",
        "\nE  ",
        "no tests ran",
        "error in",
        "errors in",
        " skipped in",
        "selected in",
    ),
    "unittest": ("\nRan ", "\nFAIL: ", "\nERROR: test", " ... ", "\nFAILED (", "\nOK"),
    "jest": ("\nTests: ", "●", "✕", "No tests found"),
    "vitest": (" Tests  ", " FAIL  ", "\u00d7 ", "No test files found"),
    "mocha": (" passing", " failing"),
    "node_test": ("not ok ", "\n# pass ", "\u2139 ", "✖ "),
    "ava": ("\n  ─\n",),
    "bun": (" fail\n", "\n(fail) ", "\n(pass) ", "\nbun test v"),
    "playwright": (" passed (", " \u203a "),
    "cypress": ("Running:  ", "All specs passed!", "%)  "),
    "deno": ("\nFAILED | ", "\nok | ", " => ./", " [ERROR]: "),
    "go": ("--- FAIL", "--- PASS", "--- SKIP", "\nok ", "\nFAIL", "\nPASS\n", ".go:", " issues", "[no test files]"),
    "cargo": ("test result: ", "\ntest ", " stdout ----", "--> ", "\nfailures:", "Finished ", "could not compile"),
    "maven": ("[ERROR] ", "Tests run: ", "BUILD SUCCESS\n", "BUILD FAILURE"),
    "gradle": (" FAILED", "BUILD SUCCESSFUL", " tests completed"),
    "javac": (".java:", ".kt:"),
    "rspec": (" example", "\nrspec ", "Failure/Error"),
    "exunit": (" failure", ") test "),
    "sympy": ("tests finished: ", ".py:test_"),
    "minitest": (" assertions, ", ") Failure:", "\nFailure:\n", "Error:\n"),
    "dotnet": ("  Failed ", "Failed: ", "  Com falha ", ".dll (", "): error ", " Error(s)", " Erro(s)"),
    "phpunit": (", Assertions: ", "\nOK (", "\nThere w", "No tests executed!"),
    "swift": ("\nTest Case '", "\nTest Suite '", " Test run with ", " recorded an issue"),
    "dart": (".dart", "\n00:", " tests passed!", "Some tests failed.", "No issues found!"),
    "tsc": ("error TS",),
    "mypy": (": error: ", " source file"),
    "pyright": (" - error: ", " information"),
    "ruff": (".py:", "All checks passed!", "\nFound ", "be reformatted"),
    "eslint": ("  error  ", " problem"),
    "biome": ("━━", "\nChecked "),
    "turbo": (" successful, ",),
    "gcc": (" error: ", "undefined reference"),
    "github": ("\tfail\t", "\tpass\t", "\tpending\t", " (ID ", "completed with ", "no checks reported"),
}
# These run no other runner, as `bun` and `gradle` may.
_ALONE = frozenset(("pytest", "go", "cargo", "jest", "vitest", "rspec", "tsc", "mypy", "ruff"))
# The first prints, among its own lines, some that the second would take for its own.
_ENCLOSES = {"cypress": "mocha", "biome": "ruff", "swift": "cc", "deno test": "unittest"}
SCATTERED_VERDICT = frozenset(("go test", "cargo test", "mocha", "playwright"))
"""The runners whose passes and failures stand on different lines, so that a filter can keep only the passes."""
RUN_NO_TESTS = frozenset(
    ("biome", "cargo", "dart", "dotnet build", "eslint", "golangci-lint", "mypy", "pyright", "ruff")
)
"""The runners that report a pass of their own on the way to the tests."""
CRASHES: dict[str, tuple[str, ...]] = {
    "python_traceback": ('  File "',),
    "jvm_trace": ("\tat ", "   at "),
    "node_trace": ("   at ",),
    "ruby_trace": (":in ",),
    "panic": ("panic", "fatal error: "),
}
_RUNNER_HINTS, _CRASH_HINTS = Hints(RUNNERS), Hints(CRASHES)


def report_in(text: str, program: str = "") -> Outcome | None:
    """What the test runners, compilers and linters in the output reported, as one.

    If `program` printed it all and is a runner, any other runner's lines are only what its tests logged.
    """
    if program in _ALONE and (report := _reader(program)(text)) and (report.ok or report.failures):
        return report
    reports = [report for name in _RUNNER_HINTS.names_for(text) if (report := _reader(name)(text))]
    enclosed = [_ENCLOSES[report.runner] for report in reports if report.runner in _ENCLOSES]
    reports = [report for report in reports if report.runner not in enclosed]
    if len(reports) < 2:
        return reports[0] if reports else None
    failing = [report for report in reports if report.ok is False]
    empty = not failing and any(report.empty for report in reports) and not any(report.passed for report in reports)
    return Outcome(
        ok=False if failing else True if not empty and any(report.ok for report in reports) else None,
        failures=distinct(failure for report in failing for failure in report.failures),
        failed=_total(report.failed for report in failing or reports),
        passed=_total(report.passed for report in reports),
        skipped=_total(report.skipped for report in reports),
        passed_tests=tuple(key for report in reports for key in report.passed_tests),
        failed_tests=tuple(key for report in failing for key in report.failed_tests),
        runner=(failing or reports)[0].runner,
        empty=empty,
    )


def homemade_report_in(text: str) -> Outcome | None:
    """What a script that is no known runner says of its own tests."""
    return _reader("homemade")(text)


def crash_in(text: str) -> Failure | None:
    """The uncaught exception or panic that the output shows."""
    for name in _CRASH_HINTS.names_for(text):
        if report := _reader(name)(text):
            return report.failures[0]
    return None


@cache
def _reader(name: str) -> Callable[[str], Outcome | None]:
    return cast("Callable[[str], Outcome | None]", import_module(f"{__name__}.{name}").read)


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
