"""Runs a program so that its output cannot fill the memory, and none of its children outlives it."""

import ctypes
import os
import selectors
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Self

import psutil

MAX_LINE_BYTES = 8 << 20

_FAMILY = "UNSTUCK_FAMILY"
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 2.0
_SET_CHILD_SUBREAPER = 36


class Child:
    """A program with all that it starts. Leaving the `with` block ends them all."""

    def __init__(
        self, command: Sequence[str], folder: str, variables: Mapping[str, str], feed: str = "", merged: bool = False
    ) -> None:
        """`feed` is its standard input. With `merged`, its two outputs keep their order."""
        self.heard = time.monotonic()
        """When it last printed anything."""
        self.printed = 0
        self._name = uuid.uuid4().hex
        self._adopts = _adopt_orphans()
        self._strangers = _children()
        with TemporaryFile() as given:
            given.write(feed.encode(errors="replace"))
            given.seek(0)
            # In a session of its own it cannot take the terminal, and Ctrl-C reaches us alone.
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **variables, "PWD": folder, _FAMILY: self._name},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merged else subprocess.PIPE,
                start_new_session=True,
            )
        self._born = psutil.Process(self._process.pid).create_time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_family()
        self._process.__exit__(None, None, None)

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def output(self) -> Iterator[bytes]:
        """Whole lines as they come, and nothing at each tick of a silence, until the program itself has ended."""
        with selectors.DefaultSelector() as pipes:
            for pipe in filter(None, (self._process.stdout, self._process.stderr)):
                pipes.register(pipe, selectors.EVENT_READ, bytearray())
            while self.exit_code is None:
                self._reap_orphan()
                if not pipes.get_map():
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(_TICK_SECONDS)
                yield b"".join(self._read(pipes, key) for key, _ in pipes.select(_TICK_SECONDS * bool(pipes.get_map())))
            # A child that was left behind would hold the pipes open.
            self._end_family()
            while ready := pipes.select(0):
                yield b"".join(self._read(pipes, key) for key, _ in ready)

    def _read(self, pipes: selectors.BaseSelector, key: selectors.SelectorKey) -> bytes:
        chunk = os.read(key.fd, 1 << 16)
        self.heard = time.monotonic()
        self.printed += len(chunk)
        unfinished: bytearray = key.data
        if not chunk:
            pipes.unregister(key.fileobj)
            return bytes(unfinished + b"\n") if unfinished else b""
        finished, newline, rest = chunk.rpartition(b"\n")
        lines = b""
        if newline:
            lines = bytes(unfinished) + finished + newline
            unfinished.clear()
        unfinished += rest[: MAX_LINE_BYTES - len(unfinished)]
        return lines

    def _end_family(self) -> None:
        """Asks first, so that an agent can save its conversation. Keeps looking, as the dying may still fork."""
        started = time.monotonic()
        asked: set[psutil.Process] = set()
        while (family := self._family()) and (waited := time.monotonic() - started) < 5 * _GRACE_SECONDS:
            for member in family:
                with suppress(psutil.Error):
                    if waited > _GRACE_SECONDS:
                        member.kill()
                    elif member not in asked:
                        member.terminate()
                    self._reap(member)
            asked |= family
            time.sleep(_TICK_SECONDS / 10)

    def _reap_orphan(self) -> None:
        """An adopted process that has ended would seem alive to whoever waits for it to go."""
        ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) if self._adopts else None
        if ended and (member := psutil.Process(ended.si_pid)) not in self._strangers:
            self._reap(member)

    def _reap(self, member: psutil.Process) -> None:
        if member.pid == self._process.pid:
            self._process.poll()
        else:
            with suppress(ChildProcessError):
                os.waitpid(member.pid, os.WNOHANG)

    def _family(self) -> set[psutil.Process]:
        heads = _children() - self._strangers
        if not self._adopts:
            heads |= set(filter(self._is_our_orphan, psutil.process_iter()))
        family = set(heads)
        for head in heads:
            with suppress(psutil.Error):
                family |= set(head.children(recursive=True))
        return family

    def _is_our_orphan(self, process: psutil.Process) -> bool:
        try:
            return process.create_time() >= self._born and (
                os.getsid(process.pid) == self._process.pid or process.environ().get(_FAMILY) == self._name
            )
        except (psutil.Error, OSError):
            return False


def _children() -> set[psutil.Process]:
    # Listing them reads every process on the machine, and mostly there are none.
    try:
        if sys.platform == "linux":
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return set()
    return set(psutil.Process().children())


def _adopt_orphans() -> bool:
    """Has Linux give us every descendant whose parent ends. Elsewhere we know them by their session or a variable."""
    return sys.platform == "linux" and not ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
