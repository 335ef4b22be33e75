"""The ways in: a file, a stream, a pipe's lines as they come, or a data set's row."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BufferedIOBase, BytesIO
from itertools import chain, islice

import msgspec
from msgspec import Struct

from unstuck.errors import UnstuckError
from unstuck.events import Event
from unstuck.formats.decoding import Outline, mended
from unstuck.formats.runs import Runs
from unstuck.formats.source import check_size, lines_of
from unstuck.formats.table import LINES, Format, Reader, format_of

Events = list[tuple[str, Event]]

_LINES_TO_RECOGNISE = 1000


class NotARunError(UnstuckError):
    """The input is sound, but of no format that we read."""

    def __init__(self, reason: str = "it is not a run in any format that Unstuck reads") -> None:
        super().__init__(reason)


class Damage(Struct):
    """The records that could not be read, apart from a half-written last line."""

    records: int = 0
    first: str = ""


class Feed:
    """Reads one line at a time, and takes the format from the first record that has one."""

    def __init__(self) -> None:
        self.format: Format | None = None
        self.damage = Damage()
        self.broken = False
        """Whether the latest line was not valid JSON. That is damage only once another line follows it."""
        self._runs = Runs()
        self._reader: Reader | None = None
        self._whole = False
        self._count = 0

    def feed(self, line: bytes) -> Events:
        """The events that this line completes, each with the name of its run."""
        check_size(len(line))
        if line and not line.isspace():
            if self.broken:
                self._note(self._count, "it is not valid JSON")
            self._count += 1
            try:
                self.broken = not self._read_mending(line)
            except RecursionError:
                raise UnstuckError("a record is nested too deep") from None
        return self._take()

    def close(self) -> Events:
        """The calls that never got a result, as cancelled steps."""
        for run in self._runs.values():
            run.abandon_calls()
        return self._take()

    def _read_mending(self, line: bytes) -> bool:
        try:
            self._read(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            records, whole = mended(line)
            for record in records:
                try:
                    self._read(record)
                except msgspec.DecodeError:
                    whole = False
            return whole
        return True

    def _read(self, record: bytes) -> None:
        if self._whole:
            if _opens_json(record):
                raise UnstuckError("it holds one run a line, as a data set does")
        elif self._reader:
            try:
                self._reader.read(record)
            except msgspec.ValidationError as error:
                # A record of a type that we don't know may use a field's name in its own way.
                if self.format and record.lstrip().startswith(b"{") and self.format.recognises(Outline(record)):
                    self._note(self._count, str(error))
            except msgspec.DecodeError:
                # Programs print their warnings into the same pipe as their records.
                if b"{" in record:
                    raise
        elif _opens_json(record):
            self._begin(record)

    def _begin(self, record: bytes) -> None:
        is_list = record.lstrip().startswith(b"[")
        outline = Outline(b'{"messages":%b}' % record if is_list else record)
        if is_list and (listed := format_of(outline.first("messages"))) in LINES:
            self.format, records = listed, outline.items("messages")
        else:
            self.format, records = format_of(outline), [outline.record]
        if self.format is None:
            return
        self._reader = self.format.Reader(self._runs)
        if self.format in LINES:
            for each in records:
                self._read_mending(each)
            return
        try:
            self._reader.read(outline.record)
        except msgspec.ValidationError as error:
            raise UnstuckError(f"it is not laid out as a {self.format.NAME} file should be: {error}") from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._reader = None
            raise
        self._whole = True

    def _note(self, number: int, reason: str) -> None:
        self.damage.records += 1
        self.damage.first = self.damage.first or f"record {number}: {reason}"

    def _take(self) -> Events:
        events = self._runs.events.copy()
        self._runs.events.clear()
        return events


class Recording(Struct, frozen=True):
    format: str
    events: Iterator[tuple[str, Event]]
    """Each with the name of its run, in the order of the file. Raises UnstuckError on input past a limit."""
    damage: Damage
    """Complete once the events have been read."""


def read_file(path: str | os.PathLike[str]) -> Recording:
    with ExitStack() as stack:
        recording = read_stream(stack.enter_context(open(path, "rb")))
        return Recording(recording.format, _closing(recording.events, stack.pop_all()), recording.damage)


def read_stream(stream: BufferedIOBase) -> Recording:
    lines: Iterator[bytes] = (line for line in lines_of(stream) if not line.isspace())
    first = next(lines, None)
    if first is None:
        raise NotARunError("it is empty")
    if b"\0" in first[:1000]:
        raise NotARunError
    second = next(lines, b"")
    lines = chain([first, second], lines)
    # A value that is spread over lines opens on the first, and indents or closes on the second.
    spread = _opens_json(first) and (
        first.rstrip().endswith((b"{", b"[", b",")) and not (first.startswith(b'{"') and second.startswith(b'{"'))
    )
    return _read_lines(iter([_joined(lines)]) if spread else lines)


def read_document(document: object) -> Recording:
    """Reads one run that is already in memory: an object, a list of messages or of records, or JSON text."""
    if isinstance(document, str):
        document = document.encode(errors="replace")
    if not isinstance(document, bytes):
        document = json.dumps(document, default=str).encode()
    return read_stream(BytesIO(document))


def _read_lines(lines: Iterator[bytes]) -> Recording:
    feed = Feed()
    line = b""
    for line in filter(None, islice(lines, _LINES_TO_RECOGNISE)):
        first = feed.feed(line)
        if feed.format:
            return Recording(feed.format.NAME, _events(feed, first, lines), feed.damage)
    if feed.broken and not feed.damage.records and line.lstrip(b"[{ \t\r\n").startswith(b'"'):
        raise UnstuckError("its JSON is damaged or cut short")
    raise NotARunError


def _events(feed: Feed, first: Events, lines: Iterator[bytes]) -> Iterator[tuple[str, Event]]:
    yield from first
    for line in lines:
        yield from feed.feed(line)
    yield from feed.close()


def _closing(events: Iterator[tuple[str, Event]], stack: ExitStack) -> Iterator[tuple[str, Event]]:
    with stack:
        yield from events


def _joined(lines: Iterable[bytes]) -> bytes:
    document = bytearray()
    for line in lines:
        document += line
        document += b"\n"
        check_size(len(document))
    return bytes(document)


def _opens_json(line: bytes) -> bool:
    return line.lstrip().startswith((b"{", b"["))
