import os
import sys

import click
from pathspec import GitIgnoreSpec

from unstuck.goal import Goal
from unstuck.patterns import pattern
from unstuck.quoting import quote

_DURATION = pattern(r"(\d{1,9}(?:\.\d{1,9})?)([smh]?)")
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def _seconds(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (found := _DURATION.fullmatch(text)) or not float(found[1]):
        raise click.BadParameter("give a length of time, such as 90s, 45m or 8h.")
    return float(found[1]) * _SECONDS[found[2]]


def _patterns(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """People write paths as a shell completes them, which as patterns would match nothing."""
    here = f"{os.getcwd()}/"
    patterns = tuple(each.removeprefix(here).removeprefix("./") if each not in (".", "./") else "**" for each in given)
    if any(".." in each.split("/") for each in patterns):
        raise click.BadParameter("a pattern cannot reach above the current folder. Start the run further up.")
    try:
        GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return patterns


@click.command()
@click.argument("goal")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--check", metavar="CMD", default="", help="The shell command that passes when the goal is met.")
@click.option(
    "--scope",
    metavar="PATTERN",
    multiple=True,
    callback=_patterns,
    help="Files that may change, as in .gitignore. Repeatable.",
)
@click.option("--agent", metavar="AGENT", help="claude, codex or gemini; claude:MODEL; or a command line.")
@click.option("--then", metavar="AGENT", multiple=True, help="Who takes over when all else has failed. Repeatable.")
@click.option("--plan", is_flag=True, help="Ask for a plan before any edit, and vet it.")
@click.option("--edit-handoff", is_flag=True, help="Open each hand-off in your editor before a fresh start.")
@click.option("--worktree", is_flag=True, help="Work in a git worktree, and leave this checkout alone.")
@click.option("--max-rounds", metavar="N", type=click.IntRange(1), default=20, show_default=True, help="Rounds in all.")
@click.option("--timeout", metavar="TIME", callback=_seconds, help="Time for the whole run, such as 45m or 8h.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
def run(
    goal: str,
    command: tuple[str, ...],
    check: str,
    scope: tuple[str, ...],
    agent: str | None,
    then: tuple[str, ...],
    plan: bool,
    edit_handoff: bool,
    worktree: bool,
    max_rounds: int,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Supervise an agent until a check passes, or hand the work back.

    Any program can be the agent: put its command after `--`. {prompt} in an argument stands for the prompt, which
    otherwise goes to its standard input. Exit status: 0 solved, 3 handed back, 4 stop signal.

    \b
    Example: unstuck run "fix the export" --check "pytest tests/export" --agent claude --then codex
    Example: unstuck run "fix the build" --check make -- my-agent --task {prompt}
    """
    from unstuck.supervisor.agents import agent_named, agent_running
    from unstuck.supervisor.job import Job
    from unstuck.supervisor.session import supervise
    from unstuck.supervisor.view import show_result

    if not goal.strip():
        raise click.UsageError("The goal is empty. Say what the agent is to achieve.")
    if not check.strip():
        raise click.UsageError("A goal needs a --check: without one, only the agent's word could say that it is met.")
    if agent is not None and command:
        raise click.UsageError("Give --agent or a command after `--`, not both. A goal and a pattern need quotes.")
    if agent is None and not command:
        raise click.UsageError("Name the agent: --agent claude, codex or gemini, or its command after `--`.")
    for text in (goal, check, *scope, os.getcwd()):
        if text != (shown := text.encode(errors="replace").decode()):
            raise click.UsageError(f"This is not valid UTF-8: {quote(shown)}")
    job = Job(
        goal=Goal(goal.strip(), check, scope),
        agents=(agent_running(command) if agent is None else agent_named(agent), *map(agent_named, then)),
        max_rounds=max_rounds,
        seconds=timeout,
        plan=plan,
        edit_handoff=edit_handoff,
        worktree=worktree,
    )
    summary = supervise(job, os.getcwd())
    show_result(summary, as_json)
    sys.exit(summary.exit_status)
