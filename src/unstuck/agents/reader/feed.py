"""Reads records as they come, mending what can be mended and counting what cannot."""

import msgspec
from msgspec import Struct

from unstuck.agents.reader.builders import RunBuilders
from unstuck.agents.reader.coverage import UnreadRunError
from unstuck.agents.reader.decoding import Outline, is_cut_short, mended, opens_json
from unstuck.agents.reader.formats import LINES, Format, Reader, format_of
from unstuck.agents.reader.meter import Meter
from unstuck.agents.reader.source import check_size
from unstuck.errors import UnstuckError
from unstuck.events import Event

Events = list[tuple[str, Event]]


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
        """Whether the latest line was cut short. That is damage only once another line follows it."""
        self._runs = RunBuilders()
        self._reader: Reader | None = None
        self._whole = False
        self.count = 0

    def feed(self, line: bytes) -> Events:
        """The events that this line completes, each with the name of its run."""
        check_size(len(line))
        if line and not line.isspace():
            self.add(line)
        return self.take()

    def add(self, line: bytes) -> None:
        """Reads a line that is neither blank nor too long, and keeps its events until they are taken."""
        if self.broken:
            self._note(self.count, "it is not valid JSON")
        self.count += 1
        try:
            is_valid = self._read_mending(line)
            self.broken = not is_valid and is_cut_short(line.rstrip())
            if not (is_valid or self.broken):
                self._note(self.count, "it is not valid JSON")
        except RecursionError:
            raise UnstuckError("a record is nested too deep") from None
        if not (self._runs.coverage.steps or self.broken):
            self._runs.coverage.hold(line)

    def take(self) -> Events:
        events = self._runs.events.copy()
        self._runs.events.clear()
        return events

    def meter_of(self, run: str) -> Meter:
        return self._runs[run].meter

    def close(self) -> Events:
        """The calls that never got a result, as cancelled steps. Raises UnreadRunError if the calls were not read."""
        if self._runs.at_end:
            self._runs.at_end()
        for run in self._runs.values():
            run.abandon_calls()
        if self.format:
            self._runs.coverage.check(self.format.NAME)
        return self.take()

    def _read_mending(self, line: bytes) -> bool:
        try:
            self._read(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            if b"{" not in line:
                # Programs print their warnings into the same pipe as their records.
                return True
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
            if opens_json(record) and format_of(Outline(record)):
                raise UnstuckError("it holds more than one run, but not one on each line")
        elif self._reader:
            try:
                self._reader.read(record)
            except UnreadRunError as error:
                self._note(self.count, str(error))
            except msgspec.ValidationError as error:
                # A record of a type that we don't know may use a field's name in its own way.
                if self.format and record.lstrip().startswith(b"{") and self.format.recognises(Outline(record)):
                    self._note(self.count, str(error))
        elif opens_json(record):
            self._begin(record)

    def _begin(self, record: bytes) -> None:
        outline = Outline(record)
        self.format = format_of(outline)
        if self.format is None:
            return
        self._reader = self.format.Reader(self._runs)
        if self.format in LINES:
            for each in outline.items("messages") if outline.is_list else [record]:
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
