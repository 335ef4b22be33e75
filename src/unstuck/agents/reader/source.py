"""Splits a stream of bytes, plain or compressed, into lines within the limits."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase, BytesIO
from itertools import chain
from typing import IO, cast

from unstuck.errors import UnstuckError

MAX_RECORD_BYTES = 64 << 20
MAX_EXPANSION = 500
"""Real runs shrink by a factor of 3 to 100, and the most that gzip can do is about 1,000."""
_USUAL_EXPANSION = 100
_ALWAYS_EXPANDED_BYTES = 16 << 20
_CHUNK_BYTES = 1 << 18
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class _Compressed:
    """The stream with its first chunk put back, counting what has been taken from it."""

    def __init__(self, first: bytes, stream: BufferedIOBase) -> None:
        self._first, self._stream, self.taken = BytesIO(first), stream, 0

    def read(self, size: int) -> bytes:
        # What a decompressor reads ahead would make the expansion look smaller than it is.
        size = min(size, 256 + self.taken // 4)
        data = self._first.read(size) or self._stream.read(size)
        self.taken += len(data)
        return data

    def seek(self, offset: int) -> int:
        raise OSError("cannot seek")


def lines_of(stream: BufferedIOBase, start: bytes = b"") -> Iterator[bytes]:
    """Every line that is not blank, without its line feed. `start` has been read from the stream already."""
    unfinished = bytearray()
    for chunk in _chunks(stream, start):
        position = 0
        # Where lines are long, `find` is several times quicker than `split`.
        while (end := chunk.find(b"\n", position)) >= 0:
            line, position = chunk[position:end], end + 1
            if unfinished:
                check_size(len(unfinished) + len(line))
                line, unfinished = b"".join((unfinished, line)), bytearray()
            if line and not line.isspace():
                yield line
        unfinished += chunk[position:]
        check_size(len(unfinished))
    if unfinished and not unfinished.isspace():
        yield bytes(unfinished)


def check_size(record_bytes: int) -> None:
    if record_bytes > MAX_RECORD_BYTES:
        raise UnstuckError(f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")


def _chunks(stream: BufferedIOBase, start: bytes) -> Iterator[bytes]:
    first = start + stream.read(_CHUNK_BYTES)
    if first.startswith((_GZIP_MAGIC, _ZSTD_MAGIC)):
        compressed = _Compressed(first, stream)
        chunks = _unless_a_bomb((_from_gzip if first.startswith(_GZIP_MAGIC) else _from_zstd)(compressed), compressed)
        first = next(chunks, b"")
    else:
        chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    return chain([first.removeprefix(codecs.BOM_UTF8)], chunks)


def _from_gzip(compressed: _Compressed) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=compressed, mode="rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnstuckError(f"its gzip data is damaged: {error}") from None


def _from_zstd(compressed: _Compressed) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(cast(IO[bytes], compressed)) as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")
    except (EOFError, zstd.ZstdError) as error:
        raise UnstuckError(f"its zstd data is damaged: {error}") from None


def _unless_a_bomb(chunks: Iterator[bytes], compressed: _Compressed) -> Iterator[bytes]:
    """Holds back what may be a bomb, so that no time is spent on its records."""
    size = 0
    held: list[bytes] = []
    try:
        for chunk in chunks:
            size += len(chunk)
            if size > max(_ALWAYS_EXPANDED_BYTES, MAX_EXPANSION * compressed.taken):
                held.clear()
                raise UnstuckError(f"it expands past the limit of {MAX_EXPANSION} times its compressed size")
            held.append(chunk)
            if size <= _USUAL_EXPANSION * compressed.taken or size > _ALWAYS_EXPANDED_BYTES:
                yield from held
                held.clear()
    except UnstuckError:
        yield from held  # What came before the damage is sound.
        raise
    yield from held
