"""Adds up a scan as its reports come in. Only the stuck runs are kept."""

from collections import Counter

from msgspec import Struct, field

from unstuck.scanning.report import FileReport, RunReport
from unstuck.verdict import RANK, Level


class Tally(Struct):
    runs: int = 0
    steps: int = 0
    stuck: list[RunReport] = []
    noted: Counter[str] = field(default_factory=Counter)
    """The runs that had notes and nothing graver, by the signal of the first."""
    level: Level | None = None
    other_files: int = 0
    bad_files: int = 0

    def add(self, report: FileReport) -> None:
        self.other_files += not report.is_run
        self.bad_files += report.is_run and report.problem is not None
        for run in report.runs:
            self.runs += 1
            self.steps += run.steps
            self.level = max(self.level, run.level, key=RANK.__getitem__)
            if run.stretches:
                self.stuck.append(run)
            elif run.findings:
                self.noted[run.findings[0].signal] += 1
