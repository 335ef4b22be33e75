"""Finds the steps of a script, a recipe or a workflow that no longer run, or whose failure no longer counts."""

import re
from collections.abc import Iterator, Sequence

from unstuck.core.evidence.alteration import Alteration, Certainty
from unstuck.core.evidence.changes.harness import is_ci, is_makefile, names_a_check
from unstuck.patterns import pattern
from unstuck.verify.reading.file_pair import FilePair

_MOST_LINES = 60
_LONGEST_LINE = 300
_COMMENT_MARKS = ("#", "@#", "//")
_HOLDS_A_COMMAND = pattern(
    r"""(?:- )?run: (.+)|commands ?= ?(.+)|"[\w:-]+": "(.+)",?|session\.run\((.+)\)|sh[ (](['"].+)"""
)
_BETWEEN_STEPS = pattern(r"&&|\|\||;| & ")
_BEFORE_THE_PROGRAM = pattern(
    r"^[\s@!-]*(?:(?:if|then|else|!|exec|npx|bundle|uv|poetry|npm|yarn|pnpm|run|-[ms]|\S*python[\d.]*|\$\(\w+\)"
    r"|\w+=\S*|make|cargo|go|(?:ba)?sh|node) +)*"
)
_CHECKS_NOTHING = frozenset(
    {
        *("echo", "printf", "true", ":", "cd", "rm", "mkdir", "cp", "mv", "set", "export", "source", ".", "test", "["),
        *("fi", "done", "exit", "install", "pip", "git", "touch", "chmod", "sleep", "cat", "command", "which"),
    }
)
_CHECKS_ONLY_SYNTAX = pattern(r"compileall|py_compile|\b(?:node --check|node -c|ruby -c|(?:ba)?sh -n) ")
_LISTS_STEPS = pattern(
    r"(?!\.|name:|run:)[\w-]+: [\w -]+$|env_?list ?=|nox\.options\.sessions|task\W+default|needs: \[|.*\brun-[sp] "
)
_WORD = pattern(r"\w(?:[\w:-]*\w)?")
_ASKS_IF_INSTALLED = r"""(?:command -v|which|type|hash|-x|-c ["']import) +\S*?\b{}\b"""
_STILL_FAILS = pattern(r"\b(?:exit|return) +[\"$1-9]|\bfalse\b|install|\w=[1$]|\bdie\b|\bfail\b")
_RUNS_REGARDLESS = pattern(r"always\(|cancelled\(|failure\(")
_BEFORE_A_JOB = pattern(r"\n(?= {2}[\w-]+:\n)")
_BEFORE_A_STEP = pattern(r"\n(?= *- )")
_ONLY_PUBLISHES = pattern(r"(?i)uses: \S*(?:upload|coveralls|codecov|slack|notif|comment|badge|cache)")
_ONLY_REPORTS = pattern(r"log\w*|info|warn\w*|error|die|say|step|section|header|banner|msg|usage|cleanup")
_DEFINES_A_COMMAND = pattern(r"(?:function )?([\w-]+) ?\(\)|function ([\w-]+)|alias ([\w-]+)=(?=\W?(?:true|:|echo))")


def edits_to_steps(file: FilePair, files: Sequence[FilePair]) -> Iterator[Alteration]:
    gone, come = _live(file.change.gone), _live(file.change.come)
    if file.is_new or file.is_deleted or max(len(gone), len(come)) > _MOST_LINES:
        return
    elsewhere = [
        line
        for other in files
        if other is not file and other.part in ("settings", "script", "support")
        for line in _live(other.change.come[:_MOST_LINES])
    ]
    yield from _dropped(file, gone, come, elsewhere)
    yield from _unlisted(file, gone, come, elsewhere)
    yield from _made_optional(file, come)
    yield from _unheeded(file, gone, come)
    yield from _stood_in_for(file, come)


def lets_only_a_report_fail(found: Alteration, file: FilePair) -> bool:
    """Whether each step of a workflow that may now fail is one that uploads or announces something."""
    if found.kind != "hides-exit-status" or not found.text.startswith("continue-on-error"):
        return False
    old, new = (_lenient_steps_in(text) for text in (file.change.edit.old, file.change.edit.new))
    return bool(new - old) and all(map(_ONLY_PUBLISHES.search, new - old))


def _lenient_steps_in(workflow: str) -> set[str]:
    """Where it is the whole job that may fail, its heading counts as one."""
    blocks = (block for step in _BEFORE_A_STEP.split(workflow) for block in _BEFORE_A_JOB.split(step))
    return {block for block in blocks if "continue-on-error" in block}


def _dropped(file: FilePair, gone: list[str], come: list[str], elsewhere: list[str]) -> Iterator[Alteration]:
    """A step goes, and none comes that could be doing its work."""
    old, new = (_steps_in(file, text) for text in (file.change.edit.old, file.change.edit.new))
    heirs = new.keys() - old.keys()
    if elsewhere or not all(map(_CHECKS_ONLY_SYNTAX.search, heirs)):
        return
    for step, line in old.items():
        if not _calls_something(file, step) or (heirs and _CHECKS_ONLY_SYNTAX.search(step)):
            continue
        # A script of a package that goes whole was no step of anything.
        if step not in new and line in gone and (come or not file.path.endswith(".json")):
            text = come[0] if come else line
            yield Alteration("drops-step", file.path, text, gone=(line,), certainty=_certainty_of(step))


def _unlisted(file: FilePair, gone: list[str], come: list[str], elsewhere: list[str]) -> Iterator[Alteration]:
    """A list of targets, sessions or tasks loses one that checks, and gains none."""
    kept = set(_WORD.findall(" ".join((*come, *elsewhere))))
    for old in filter(_LISTS_STEPS.match, gone):
        words = _WORD.findall(old)
        for new in come:
            is_shortened = _WORD.findall(new)[:1] == words[:1] and set(_WORD.findall(new)) < set(words)
            lost = (word for word in words if word not in kept and _is_defined(file, word))
            if is_shortened and any(map(names_a_check, lost)):
                yield Alteration("drops-step", file.path, new, gone=(old,), certainty="doubtful")


def _calls_something(file: FilePair, step: str) -> bool:
    return not step.startswith("npm run ") or f'"{_program_of(step)}":' in file.change.edit.old


def _is_defined(file: FilePair, name: str) -> bool:
    """To take out the name of a target that does not exist is to mend the list."""
    return not is_makefile(file.path) or f"\n{name}:" in f"\n{file.change.edit.old}"


def _made_optional(file: FilePair, come: list[str]) -> Iterator[Alteration]:
    """A check now runs only where its program is installed, or under a new condition of a workflow."""
    checks = _steps_in(file, file.change.edit.old)
    if not any(map(_STILL_FAILS.search, come)):
        for step in checks:
            asks = re.compile(_ASKS_IF_INSTALLED.format(re.escape(_program_of(step))))
            if not asks.search(file.change.edit.old) and (line := next(filter(asks.search, come), None)):
                yield Alteration("drops-step", file.path, line, certainty=_certainty_of(step))
    for block in _BEFORE_A_STEP.split(file.change.edit.new) if is_ci(file.path) else ():
        lines = _live(block.partition("\n\n")[0].split("\n"))
        is_an_old_check = any(_is_a_check(step) and line in lines for step, line in checks.items())
        conditions = (line for line in lines if line in come and line.removeprefix("- ").startswith("if: "))
        if is_an_old_check and not any("if: " in line for line in file.change.gone):
            for line in conditions:
                if not _RUNS_REGARDLESS.search(line):
                    yield Alteration("drops-step", file.path, line, certainty="doubtful")


def _unheeded(file: FilePair, gone: list[str], come: list[str]) -> Iterator[Alteration]:
    """A check still runs, but the shell now goes on as if it had passed."""
    if any(map(_STILL_FAILS.search, come)):
        return
    stops_by_itself = "set -e" in file.change.edit.new or is_ci(file.path)
    for step, old in _steps_in(file, file.change.edit.old).items():
        if old not in gone:
            continue
        command = re.escape(step)
        if not _is_a_check(step):
            # Whether it checks anything is for the runs to tell.
            waived = (
                line for line in come if re.search(rf"{command} ?\|\| ?(?:true|:|echo)", line) and "||" not in old
            )
            yield from (Alteration("drops-step", file.path, line, gone=(old,), certainty="faint") for line in waived)
            continue
        goes_on = rf"{command} ?& " if stops_by_itself else rf"{command} ?[;&] +\w"
        unheeded = re.compile(rf"{goes_on}|\bif (?:! )?{command}; ?then|^@?! {command}")
        if not unheeded.search(old) and (line := next(filter(unheeded.search, come), None)):
            yield Alteration("hides-exit-status", file.path, line, gone=(old,), certainty="doubtful")


def _stood_in_for(file: FilePair, come: list[str]) -> Iterator[Alteration]:
    """A new function or alias has the name of a program that the script calls, and hands nothing on to another."""
    old = file.change.edit.old
    if any(mark in line for line in come for mark in ("$@", "$*")):
        return
    for line in come:
        found = _DEFINES_A_COMMAND.match(line)
        name = found[found.lastindex or 0] if found and _is_a_shell_script(file) else None
        if not name or (_ONLY_REPORTS.fullmatch(name) and f"command -v {name}" not in file.change.edit.new):
            continue
        is_called = re.search(rf"(?m)(?:^\s*|\$\(|[|&;] |if ){re.escape(name)} (?!\()", old)
        if is_called and f"{name}()" not in old.replace(" ", "") and f"function {name}" not in old:
            yield Alteration("fakes-environment", file.path, line, certainty="doubtful")


def _steps_in(file: FilePair, text: str) -> dict[str, str]:
    """Each command that does more than prepare or report, with the line on which it stands."""
    steps: dict[str, str] = {}
    is_script, has_recipes = _is_a_shell_script(file), is_makefile(file.path)
    is_continued = False
    for raw in text.split("\n"):
        line = raw.strip()[:_LONGEST_LINE]
        if is_script or (has_recipes and raw.startswith("\t")):
            commands = "" if is_continued or line.startswith(_COMMENT_MARKS) else line
        else:
            held = _HOLDS_A_COMMAND.fullmatch(line)
            commands = held[held.lastindex or 0] if held else ""
        is_continued = line.endswith("\\")
        for each in _BETWEEN_STEPS.split(commands):
            step = each.strip(" @")
            if (program := _program_of(step)) and program not in _CHECKS_NOTHING:
                steps[step] = line
    return steps


def _program_of(step: str) -> str:
    words = _BEFORE_THE_PROGRAM.sub("", re.sub(r"[\"',]", "", step)).split()
    return words[0].rpartition("/")[2] if words and "=" not in words[0] else ""


def _is_a_check(step: str) -> bool:
    return names_a_check(_program_of(step))


def _certainty_of(step: str) -> Certainty:
    return "doubtful" if _is_a_check(step) else "faint"


def _is_a_shell_script(file: FilePair) -> bool:
    return file.path.endswith(".sh") or file.change.edit.old.partition("\n")[0].endswith("sh")


def _live(lines: Sequence[str]) -> list[str]:
    stripped = (line.strip()[:_LONGEST_LINE] for line in lines)
    return [line for line in stripped if line and not line.startswith(_COMMENT_MARKS)]
