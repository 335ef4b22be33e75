"""Decides whether a step passed or failed, from its exit code, its output and the kind of call it was."""

from msgspec.structs import replace

from unstuck.causes import Cause
from unstuck.events import Step
from unstuck.evidence.actions.action import Action
from unstuck.evidence.outputs.complaints import command_of, likeliest_error, signed_complaint, stated_error
from unstuck.evidence.outputs.failures import plain_error
from unstuck.evidence.outputs.lines import as_lines, first_line
from unstuck.evidence.outputs.outcome import Failure, Outcome
from unstuck.evidence.outputs.rejections import REFUSAL_OPENINGS, malformed_call, rejected_edit
from unstuck.evidence.outputs.runners import crash_in, report_in

_PASSED = Outcome(ok=True)
_PASSED_SILENTLY = Outcome(ok=True, empty=True)
_UNDECIDED = Outcome(ok=None)
_NOTHING = Outcome(ok=None, empty=True)

_LOOKING = frozenset(("read", "search", "bookkeeping", "noop"))
_FILTERS = frozenset(("head", "tail", "tee", "grep", "egrep", "rg", "sed", "awk", "sort", "uniq", "cut", "wc", "tr"))
_SIEVES = frozenset(("grep", "egrep", "rg"))
# Exit code 1 is these programs' way to say "no".
_ANSWERING = frozenset(
    (*_SIEVES, "fgrep", "diff", "cmp", "test", "[", "[[", "which", "type", "command", "pgrep", "pkill", "lsof")
)
_PATCHERS = frozenset(("apply_patch", "patch", "git"))
_NOTHING_FOUND = (
    "no matches",
    "no files found",
    "no results",
    "found 0 ",
    "no files matched",
    "0 matches",
    "no match found",
)
_NO_TEST_RAN = ("no tests", "no test files", "not record any output", "0 tests")
_SHORT = 600


def outcome_of(step: Step, action: Action) -> Outcome:
    if step.status is not None or step.exit_code == -1:
        return _UNDECIDED
    flagged = bool(step.exit_code or step.failed)
    if action.checks:
        return _of_program(step, action, flagged)
    if action.kind == "poll":
        # A live job's screen still shows old errors. Only the poll that sees it end has a result.
        if action.shell or step.exit_code is None:
            return _of_looking(step, action, flagged) if flagged else _UNDECIDED
        return _of_program(step, action, flagged)
    if not action.shell:
        return _of_tool(step, action, flagged)
    if action.kind in _LOOKING:
        return _of_looking(step, action, flagged)
    return _of_program(step, action, flagged)


def _of_tool(step: Step, action: Action, flagged: bool) -> Outcome:
    """One of the host's own tools, whose output is data unless the tool says otherwise."""
    if action.kind == "search" and _found_nothing(step.output):
        return _PASSED_SILENTLY
    refused = (step.failed is None or action.kind == "edit") and step.output[:80].lstrip().startswith(REFUSAL_OPENINGS)
    if not flagged and not refused:
        return _PASSED if step.output else _PASSED_SILENTLY
    text = as_lines(step.output.replace("<tool_use_error>", "").replace("</tool_use_error>", ""))
    failure = malformed_call(step.tool, text) or (rejected_edit(text, action) if action.kind == "edit" else None)
    if failure is None:
        opening = text.lstrip().removeprefix("ERROR:\n")
        error = first_line(opening) or "The call failed"
        # "File does not exist." is one defect for each file.
        subject = action.paths[0] if action.paths else command_of(action) if len(error) < 30 else ""
        failure = plain_error(error, detail=opening, otherwise="tool-error")
        if subject and failure.cause == "tool-error" and subject not in failure.key:
            failure = replace(failure, key=f"{failure.key} ({subject})")
    return _failed(failure)


def _of_looking(step: Step, action: Action, flagged: bool) -> Outcome:
    """A shell line that only reads or searches. What it shows is data; only its own complaint is a failure."""
    output = step.output
    if not flagged and len(output) > _SHORT:
        return _PASSED
    if _found_nothing(output) and step.exit_code in (None, 0, 1, 123):
        return _PASSED_SILENTLY
    text = as_lines(output)
    if complaint := signed_complaint(text, action):
        found_something = text.strip().count("\n") > 3 and not (flagged and text.rstrip().endswith(complaint.error))
        return _UNDECIDED if found_something else _failed(complaint)
    if not flagged:
        return _PASSED
    if step.exit_code in (1, 123, 141) or (len(output) > _SHORT and step.exit_code is not None):
        return _UNDECIDED
    return _failed(malformed_call(step.tool, text) or likeliest_error(text, action, step.exit_code, "tool-error"))


def _of_program(step: Step, action: Action, flagged: bool) -> Outcome:
    vouched = not flagged and _exit_is_own(step, action)
    if not action.checks and action.kind != "poll" and not flagged:
        if vouched:
            return _PASSED if step.output else _PASSED_SILENTLY
        if _shows_files(action):
            return _of_looking(step, action, flagged)
    text = as_lines(step.output)
    flagged = flagged and not _only_answered_no(step, action)
    report = report_in(text)
    if report is None:
        failure = _failure_in(text, step, action, flagged, vouched)
        return _failed(failure) if failure else _without_failure(text, action, vouched)
    if report.failures or (report.ok is not False and (report.empty or not flagged)):
        return report
    if report.ok is False:
        failure = crash_in(text) or _unnamed_failures(report, text, action)
    else:
        failure = signed_complaint(text, action) or likeliest_error(text, action, step.exit_code, "unknown")
    return replace(report, ok=False, failures=(failure,))


def _failure_in(text: str, step: Step, action: Action, flagged: bool, vouched: bool) -> Failure | None:
    if not flagged and text.isspace():
        return None
    otherwise: Cause = "test-failure" if any(check.kind in ("test", "script") for check in action.checks) else "unknown"
    if crash := crash_in(text):
        return None if vouched and all(check.kind != "script" for check in action.checks) else crash
    if vouched:
        return None
    if flagged and step.exit_code is None and (malformed := malformed_call(step.tool, text)):
        return malformed
    failure = signed_complaint(text, action)
    if flagged:
        failure = failure or likeliest_error(text, action, step.exit_code, otherwise)
    else:
        failure = failure or stated_error(text, action, otherwise)
    if failure and action.edits and any(command.program in _PATCHERS for command in action.commands):
        return rejected_edit(text, action) or failure
    return failure


def _without_failure(text: str, action: Action, vouched: bool) -> Outcome:
    silent = text.isspace()
    kinds = {check.kind for check in action.checks}
    sieved = any(command.program in _SIEVES for command in action.commands)
    if "test" in kinds:
        hushed = sieved or (vouched and any(check.clipped for check in action.checks))
        if (silent and not hushed) or (len(text) < _SHORT and any(words in text.lower() for words in _NO_TEST_RAN)):
            return _NOTHING
        return _PASSED if vouched and action.shell else _UNDECIDED
    # Compilers and linters say nothing when all is well.
    if vouched or (silent and not sieved and (kinds <= {"build", "lint"})):
        return _PASSED_SILENTLY if silent else _PASSED
    return _NOTHING if silent else _UNDECIDED


def _unnamed_failures(report: Outcome, text: str, action: Action) -> Failure:
    """The runner counted failures, but their names were cut off."""
    error = f"{report.failed} failed" if report.failed else f"{report.runner} failed"
    return plain_error(
        error,
        detail="\n".join(text.rsplit("\n", 9)[1:]),
        otherwise="unknown" if report.passed is None else "test-failure",
        identity=f"{error} in {command_of(action)}",
    )


def _exit_is_own(step: Step, action: Action) -> bool:
    if step.exit_code is None and step.failed is None:
        return False
    if action.checks:
        return all(check.decides_exit for check in action.checks)
    return len(action.commands) < 2 or action.commands[-1].kind not in _LOOKING


def _only_answered_no(step: Step, action: Action) -> bool:
    if step.exit_code != 1 or not action.commands or any(check.decides_exit for check in action.checks):
        return False
    last = action.commands[-1]
    return last.program in _ANSWERING or (last.program == "git" and last.args[:1] in (("grep",), ("diff",)))


def _shows_files(action: Action) -> bool:
    """Whether the output may be a file's or a log's text, and not what a program just said."""
    commands = action.commands
    return bool(commands) and (
        commands[0].kind in ("read", "search")
        or any(command.kind in ("read", "search") and command.program not in _FILTERS for command in commands)
    )


def _found_nothing(output: str) -> bool:
    return len(output) < _SHORT and (not (words := output.strip().lower()) or words.startswith(_NOTHING_FOUND))


def _failed(failure: Failure) -> Outcome:
    return Outcome(ok=False, failures=(failure,))
