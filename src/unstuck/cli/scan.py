import sys
import time
from collections.abc import Iterator
from typing import get_args

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from unstuck.cli.replaying import flags_of, options_for, print_json, problem_line, with_goal
from unstuck.errors import UnstuckError
from unstuck.goal import Goal
from unstuck.patterns import pattern
from unstuck.scanning.discovery import Source, sources_at, usual_folders, usual_sources
from unstuck.scanning.files import scan_files
from unstuck.scanning.live import scan_live
from unstuck.scanning.report import FileReport
from unstuck.scanning.tally import Tally
from unstuck.verdict import RANK, Level
from unstuck.views.ranking import print_ranking
from unstuck.views.terminal import console
from unstuck.views.wording import command, count

_USUAL_AGE = "7d"
_AGE = pattern(r"(\d{1,6}(?:\.\d{1,6})?) ?([mhdw])")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_REDRAW_SECONDS = 0.1


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False, allow_dash=True))
@click.option("--since", metavar="AGE", help="Only runs this recent: 90m, 12h, 7d, 4w or all. With no path, 7d.")
@click.option("--top", type=click.IntRange(0), default=10, metavar="N", help="How many stuck runs to list: 10.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each run.")
@click.option("--fail-on", type=click.Choice(get_args(Level)), help="Exit with 1 if a finding reaches this level.")
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="How many processes to use: one for each core.")
@with_goal
def scan(
    paths: tuple[str, ...],
    since: str | None,
    top: int,
    as_json: bool,
    fail_on: Level | None,
    jobs: int | None,
    goal: Goal | None,
) -> None:
    """Find which recorded runs got stuck, where and why.

    PATHS are files or folders, plain or gzipped, or - for standard input. With none, scans the folders in which
    Claude Code, Codex, Gemini CLI, Copilot CLI and pi keep their runs, and the runs that the hooks recorded.

    Example: unstuck scan --since 30d
    """
    changed_after = _start_of(since or ("all" if paths else _USUAL_AGE))
    options = options_for(goal, timeline=False)
    sources = sources_at(paths, changed_after) if paths else usual_sources(changed_after)
    errors, tally, bad_input = console(stderr=True), Tally(), False

    def take(report: FileReport, *, named: bool) -> bool:
        tally.add(report)
        for run in report.runs if as_json else ():
            print_json(run)
        if report.problem and (report.is_run or named):
            errors.print(problem_line(report), style="red", soft_wrap=True)
        return named and report.problem is not None

    reports = zip(sources, scan_files(sources, options, jobs), strict=True)
    for source, report in _with_progress(reports, len(sources), errors, hidden=as_json and sys.stdout.isatty()):
        bad_input |= take(report, named=source.named)
    if not paths:
        take(scan_live(options, changed_after, sources), named=False)
    if not as_json:
        print_ranking(console(), tally, top, flags_of(goal))
    elif tally.other_files:
        errors.print(f"Skipped {count(tally.other_files, 'file')} of other kinds.", style="dim")
    if not paths and not tally.runs:
        errors.print(f"Looked at the last {since or _USUAL_AGE} in {command(usual_folders())}", soft_wrap=True)
        errors.print("Name a file or folder, or look further back: unstuck scan --since all", soft_wrap=True)
    sys.exit(2 if bad_input else int(fail_on is not None and RANK[tally.level] >= RANK[fail_on]))


def _start_of(age: str) -> float:
    if age == "all":
        return 0
    if not (parts := _AGE.fullmatch(age.strip().lower())):
        raise UnstuckError(f"--since is {age!r}. Give an age such as 90m, 12h, 7d or 4w, or all.")
    return time.time() - float(parts[1]) * _SECONDS[parts[2]]


def _with_progress(
    reports: Iterator[tuple[Source, FileReport]], total: int, errors: Console, *, hidden: bool
) -> Iterator[tuple[Source, FileReport]]:
    if hidden or not errors.is_terminal:
        yield from reports
        return
    columns = ("Scanning", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # It is drawn from this loop: a thread of its own would be running when the workers are forked.
    with Progress(*columns, console=errors, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task, drawn = bar.add_task("", total=total), 0.0
        for each in reports:
            yield each
            bar.advance(task)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                bar.refresh()
                drawn = time.monotonic()
