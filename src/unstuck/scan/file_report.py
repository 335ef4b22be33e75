"""Scans one file or row. Bad input gives a report that says so, and never an exception."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from io import BufferedIOBase
from typing import cast

from msgspec.structs import replace

from unstuck.agents import MAIN, REPLAYED
from unstuck.agents.reader.coverage import NotARunError, UnreadRunError
from unstuck.agents.reader.datasets import Contents, Row
from unstuck.agents.reader.gathering import open_run
from unstuck.agents.reader.meter import Meter
from unstuck.agents.reader.recording import Recording
from unstuck.errors import UnstuckError
from unstuck.events import Step
from unstuck.quoting import quote
from unstuck.scan import urls
from unstuck.scan.discovery import STANDARD_INPUT, Source
from unstuck.scan.replay import Options, replay
from unstuck.scan.run_report import FileReport

_PROBLEM_LENGTH = 500


def scan_file(source: Source, options: Options) -> Iterator[FileReport]:
    """One report, or one for each row of a data set."""
    if source.row:
        yield _report(source, source.row.read, options)
        return
    try:
        with _open(source) as stream:
            contents = Contents(stream, source.column)
            if contents.rows is None:
                yield _report(source, contents.read, options)
            else:
                for row in _ending_in_any_failure(contents.rows):
                    yield _report(source.at(row), row.read, options)
    except Exception as error:
        yield _failure(source, error)


def split(source: Source) -> Iterator[Source]:
    """A data set's rows, each of which can be scanned by itself. Any other file stays whole."""
    try:
        with _open(source) as stream:
            rows = Contents(stream, source.column).rows
            yield from [source] if rows is None else map(source.at, _ending_in_any_failure(rows))
    except Exception:
        # Scanning it fails in the same way, and gives the reason.
        yield source


def steps_of(path: str) -> tuple[list[tuple[int, Step]], Meter]:
    """The steps of a file's own run, each with its position, and what they spent. Empty if it can no longer be read."""
    runs: dict[str, list[tuple[int, Step]]] = {}
    with suppress(OSError, UnstuckError), open_run(path) as stream:
        recording, position = Contents(stream, None).read(), 0
        for name, event in recording.events:
            if isinstance(event, Step):
                position += not event.late
                if name != REPLAYED:
                    runs.setdefault(name, []).append((position, event))
        own = MAIN if MAIN in runs else next(iter(runs), MAIN)
        return runs.get(own, []), recording.meter_of(own)
    return [], Meter()


def _open(source: Source) -> AbstractContextManager[BufferedIOBase]:
    if source.path == STANDARD_INPUT:
        return nullcontext(cast(BufferedIOBase, sys.stdin.buffer))
    return urls.open_url(source.path) if urls.is_url(source.path) else open_run(source.location)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A step leaves no cycles behind, so the collector would find nothing until the run has ended."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def _report(source: Source, read: Callable[[], Recording], options: Options) -> FileReport:
    try:
        recording = read()
        runs = replay(
            recording.events,
            options,
            path=source.path,
            run_id=source.id,
            format_name=recording.format,
            meter_of=recording.meter_of,
        )
    except Exception as error:
        return _failure(source, error)
    if source.row:
        runs = tuple(replace(run, row=source.row.number) for run in runs)
    damage = recording.damage
    problem = f"skipped {damage.records} of its records, first {quote(damage.first)}" if damage.records else None
    return FileReport(source.path, runs, problem and _placed(source, problem))


def _ending_in_any_failure(rows: Iterator[Row]) -> Iterator[Row]:
    number = 0
    try:
        for row in rows:
            yield row
            number = row.number + 1
    except Exception as error:
        yield Row(number, problem=f"nothing from here on was read, as {_reason(error)}")


def _failure(source: Source, error: Exception) -> FileReport:
    is_run, unread = not isinstance(error, NotARunError), isinstance(error, UnreadRunError)
    return FileReport(source.path, problem=_placed(source, _reason(error)), is_run=is_run, unread=unread)


def _placed(source: Source, problem: str) -> str:
    return f"row {source.row.number}: {problem}" if source.row else problem


def _reason(error: Exception) -> str:
    match error:
        case UnstuckError():
            reason = str(error)
        case OSError():
            reason = error.strerror or str(error)
        case RecursionError():
            reason = "a record is nested too deep"
        case MemoryError():
            reason = "there is not enough memory to read it"
        case _:
            reason = f"Unstuck failed on it, which is a bug: {error!r}"
    return quote(reason, _PROBLEM_LENGTH)
