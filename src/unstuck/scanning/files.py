"""Scans files, one at a time or on every core. A bad file gives a report that says so, and never an exception."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from io import BufferedIOBase
from typing import cast

from unstuck.errors import UnstuckError
from unstuck.formats import NotARunError, Recording, read_file, read_stream
from unstuck.quoting import quote
from unstuck.scanning.discovery import STANDARD_INPUT, Source
from unstuck.scanning.replay import Options, replay
from unstuck.scanning.report import FileReport

_BYTES_WORTH_A_POOL = 2 << 20
_LARGEST_CHUNK = 16


def scan_file(source: Source, options: Options) -> FileReport:
    try:
        recording = _open(source.path)
        runs = replay(recording.events, options, path=source.path, run_id=source.id, format_name=recording.format)
    except NotARunError as error:
        return FileReport(source.path, problem=str(error), is_run=False)
    except UnstuckError as error:
        return FileReport(source.path, problem=quote(str(error), 300))
    except OSError as error:
        return FileReport(source.path, problem=error.strerror or str(error))
    except RecursionError:
        return FileReport(source.path, problem="a record is nested too deep")
    except Exception as error:
        return FileReport(source.path, problem=f"Unstuck failed on it, which is a bug: {quote(repr(error), 300)}")
    damage = recording.damage
    problem = f"skipped {damage.records} of its records, first {quote(damage.first)}" if damage.records else None
    return FileReport(source.path, runs, problem)


def scan_files(sources: Sequence[Source], options: Options, jobs: int | None = None) -> Iterator[FileReport]:
    """One report for each source, in order."""
    scan = partial(scan_file, options=options)
    # A pipe can be read only by the process that was given it.
    stored = [source for source in sources if source.size is not None]
    workers = min(jobs or _cores(), len(stored))
    if workers < 2 or (jobs is None and sum(source.size or 0 for source in stored) < _BYTES_WORTH_A_POOL):
        yield from map(scan, sources)
        return
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        reports = pool.map(scan, stored, chunksize=min(_LARGEST_CHUNK, 1 + len(stored) // (64 * workers)))
        for source in sources:
            yield scan(source) if source.size is None else next(reports)
    except BrokenExecutor:
        raise UnstuckError("A worker was killed, perhaps for want of memory. Try again with --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _open(path: str) -> Recording:
    return read_stream(cast(BufferedIOBase, sys.stdin.buffer)) if path == STANDARD_INPUT else read_file(path)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
