"""The ways in: a file, a stream, or its lines."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from unstuck.agents.reader.coverage import NotARunError
from unstuck.agents.reader.decoding import opens_json
from unstuck.agents.reader.feed import Damage, Events, Feed
from unstuck.agents.reader.meter import Meter
from unstuck.agents.reader.source import check_size, lines_of
from unstuck.errors import UnstuckError
from unstuck.events import Event

_LINES_TO_RECOGNISE = 1000
# Reading and judging in long turns keeps the code of each in the processor's cache.
_READ_AHEAD_BYTES = 1 << 18
_UTF_16_OPENINGS = (b"{\0", b"[\0", b"\0{", b"\0[")


class Recording(Struct, frozen=True):
    format: str
    events: Iterator[tuple[str, Event]]
    """Each with the name of its run, in the order of the file. Raises UnstuckError on input past a limit."""
    damage: Damage
    """Complete once the events have been read."""
    meter_of: Callable[[str], Meter]
    """What the run of this name spent. It too is complete only then."""


def read_file(path: str | os.PathLike[str]) -> Recording:
    with ExitStack() as stack:
        recording = read_stream(stack.enter_context(open(path, "rb")))
        return replace(recording, events=_closing(recording.events, stack.pop_all()))


def read_stream(stream: BufferedIOBase) -> Recording:
    return read_lines(lines_of(stream))


def read_lines(lines: Iterator[bytes]) -> Recording:
    """The lines are as `lines_of` gives them."""
    first = next(lines, None)
    if first is None:
        raise NotARunError("it is empty")
    if first[2:4] in _UTF_16_OPENINGS and first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnstuckError("it is written in UTF-16. Save it as UTF-8")
    if b"\0" in first[:1000]:
        raise NotARunError
    second = next(lines, b"")
    if second.rstrip() == b"{" and not opens_json(first):
        # A program's notice, before the document that it prints.
        first, second = second, next(lines, b"")
    lines = chain([first, second] if second else [first], lines)
    return _recognised(iter([_joined(lines)]) if _is_spread(first, second) else lines)


def _recognised(lines: Iterator[bytes]) -> Recording:
    feed = Feed()
    line = b""
    for line in islice(lines, _LINES_TO_RECOGNISE):
        first = feed.feed(line)
        if feed.format:
            return Recording(feed.format.NAME, _events(feed, first, lines), feed.damage, feed.meter_of)
    if feed.broken + feed.damage.records == feed.count and line.lstrip(b"[{ \t\r\n").startswith(b'"'):
        raise UnstuckError("its JSON is damaged or cut short")
    raise NotARunError


def _events(feed: Feed, first: Events, lines: Iterator[bytes]) -> Iterator[tuple[str, Event]]:
    yield from first
    size = 0
    for line in lines:
        feed.add(line)
        size += len(line)
        if size > _READ_AHEAD_BYTES:
            yield from feed.take()
            size = 0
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


def _is_spread(first: bytes, second: bytes) -> bool:
    """Whether a value opens on the first line and goes on, unlike a record that was cut short before the next."""
    unfinished = opens_json(first) and first.rstrip().endswith((b"{", b"[", b","))
    return unfinished and not (first.startswith(b'{"') and second.startswith(b'{"'))
