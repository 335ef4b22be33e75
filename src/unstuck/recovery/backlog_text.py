"""Adds a parked defect to the text of a backlog, and leaves every other character as it is."""

from datetime import date

from unstuck.patterns import pattern
from unstuck.recovery.markdown import cell, code, counted, fenced, heading, paragraphs, plain, prose
from unstuck.recovery.report import Report, attempt_list, option_line, option_list

_COLUMN_BAR = pattern(r"(?<!\\)\|")
_ROW_NUMBER = pattern(r"[\s|*\[#~]{0,40}+(\d{1,9})(?!\d|-\d)")
_MAX_ATTEMPTS = 3
_NEW_FILE = """\
# Backlog

## Open

| # | Date | Category | Priority | File:Line | Finding | Status | Source |
|---|------|----------|----------|-----------|---------|--------|--------|
"""


def with_entry(text: str, report: Report, today: date) -> str:
    """The backlog with one entry for the report's defect: a row of its `## Open` table, or else a last section."""
    if _mark(report) in text:
        return text
    lines = (text or _NEW_FILE).split("\n")
    visible = list(prose(lines))
    carriage = "\r" if lines[0].endswith("\r") else ""
    if table := _open_table(visible):
        header, end = table
        number = 1 + max((n for line in visible if (n := _number(line)) is not None), default=0)
        added = [_row(_cells(lines[header]), report, number, today)]
    else:
        end = len(lines) - (lines[-1] == "")
        added = ["", *_section(report, today).split("\n")]
    if end == len(lines):  # The file has no final line break.
        return text + "".join(f"{carriage}\n{line}" for line in added) + f"{carriage}\n"
    return "\n".join([*lines[:end], *(line + carriage for line in added), *lines[end:]])


def entry_number(text: str, report: Report) -> int | None:
    return next((_number(line) for line in text.split("\n") if _mark(report) in line), None)


def _mark(report: Report) -> str:
    """Names the defect in a way that outlives a formatter, and a person's edits to the rest of the entry."""
    return cell(code(f"unstuck:{report.key}"))


def _open_table(lines: list[str]) -> tuple[int, int] | None:
    """Where the header of the table under `## Open` is, and where its rows end."""
    inside = False
    for index, line in enumerate(lines):
        if (title := heading(line)) and title[0] <= 2:
            inside = title[1].lower().split()[:1] == ["open"]
        elif inside and _is_table_rule(line) and "finding" in _cells(lines[index - 1]):
            rest = range(index + 1, len(lines))
            return index - 1, next((n for n in rest if "|" not in lines[n] or heading(lines[n])), len(lines))
    return None


def _is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t\r")


def _cells(line: str) -> list[str]:
    return [name.strip(" \t*").lower() for name in _COLUMN_BAR.split(line.strip().removeprefix("|").removesuffix("|"))]


def _number(line: str) -> int | None:
    found = _ROW_NUMBER.match(line) if "|" in line else None
    return int(found[1]) if found else None


def _row(columns: list[str], report: Report, number: int, today: date) -> str:
    tried = "; ".join(f"{plain(a.approach, 120)} gave {plain(a.result, 80)}" for a in report.attempts[-_MAX_ATTEMPTS:])
    finding = [
        f"{code(report.title or '')} is unsolved after {counted(report.tries, 'attempt')}."
        if report.tries
        else plain(report.title or ""),
        f"Cause: {report.cause}.",
        f"Last error: {code(report.error)}." if report.error else "",
        f"Tried: {tried}." if tried else "",
        "Options:",
        *map(option_line, report.options),
    ]
    values = {
        "#": str(number),
        "date": today.isoformat(),
        "category": "Flaky test" if report.cause == "flaky-test" else "Bug",
        "priority": "P2",
        "file:line": plain(report.site) if report.site else "-",
        "finding": " ".join(filter(None, finding)),
        "status": "Open",
    }
    row = [cell(values.get(column, "")) for column in columns]
    source = columns.index("source" if "source" in columns else "finding")
    row[source] = f"{row[source]} {_mark(report)}".lstrip()
    return f"| {' | '.join(row)} |"


def _section(report: Report, today: date) -> str:
    return paragraphs(
        f"## Stuck: {code(report.title or '')}",
        f"- Status: Open\n- Date: {today.isoformat()}\n- Source: {_mark(report)}",
        report.headline,
        report.detail and fenced(report.detail, 1000),
        report.diagnosis,
        f"Attempts:\n\n{attempt_list(report)}",
        f"Options:\n\n{option_list(report)}",
    )
