"""Removes what differs between two runs of the same thing. Counts and values stay."""

import re

from msgspec import Struct

from unstuck.patterns import pattern
from unstuck.quoting import without_escapes

HEAD = 8_000
TAIL = 16_000


def clip(text: str) -> str:
    """The head and tail of a tool's output, without terminal escapes or carriage returns."""
    if len(text) > HEAD + TAIL:
        head, tail = text[:HEAD], text[-TAIL:]
        # Half a line could pass for another line, such as "3 failed" for "13 failed".
        text = f"{head.rpartition(chr(10))[0] or head}\n…\n{tail.partition(chr(10))[2] or tail}"
    text = without_escapes(text)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class _Noise(Struct, frozen=True):
    shapes: tuple[bytes, ...]
    """One of these is in any text that has this noise, once every digit is written as 0."""
    found_by: re.Pattern[str]
    becomes: str


# Each pattern starts with a literal or a plain class, and looks behind only after it: `re` then skips ahead in C.
_NOISES = {
    "temporary path": _Noise(
        (b"/tmp/", b"/T/", b"\\Temp\\"),
        pattern(
            r"(?:/private)?(?:/var/folders/[\w+-]{1,4}/[\w+-]{1,40}/T/|/tmp/|\\Temp\\)"
            r"(?:pytest-of-[\w.-]{1,40}/pytest-\d+|\.?tmp[\w.-]{5,40}|[\w.-]{0,80}?\d{3}[\w-]{0,80}"
            r"|[\w.-]{1,80}[-.](?=[a-z]{0,5}[A-Z0-9])[A-Za-z0-9]{6}(?![\w.]))"
        ),
        "<tmp>",
    ),
    "uuid": _Noise((b"-0",), pattern(r"[0-9a-fA-F][0-9a-fA-F]{7}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"), "<id>"),
    "time of day": _Noise(
        (b"0:00:00", b"0T00:00"),
        pattern(
            r"[0-9](?<![0-9]{2})(?:\d{3}[-/]\d\d[-/]\d\d[T _]\d\d:\d\d(?::\d\d)?|\d?:\d\d:\d\d)"
            r"(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| [AP]M)?"
        ),
        "<time>",
    ),
    "duration": _Noise(
        (b"0s", b"0m", b"0 s", b"0 m", b"0ns", b"0us", "0µs".encode()),
        pattern(
            r"[0-9](?<![\w.][0-9])\d{0,9}(?:h\d\d?)?(?:m ?\d\d?)?(?:\.\d{1,20})? ?"
            r"(?:[mnuµ]?s|secs?|(?:milli)?seconds?|mins?|minutes?)\b"
        ),
        "<duration>",
    ),
    "labelled duration": _Noise(
        (b"duration", b"elapsed", b"Elapsed", b"took"),
        pattern(r"(duration(?:_ms)?|[eE]lapsed(?: time)?|took)[\"':= ]{1,4}\d[\d.]{0,30}"),
        r"\1 <duration>",
    ),
    "address": _Noise((b"0x",), pattern(r"0x(?:(?<=\+0x)[0-9a-f]+|[0-9a-fA-F]{6,})"), "<address>"),
    "epoch": _Noise((b"0000000000",), pattern(r"1(?<![\w.]1)[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d{1,9})?\b"), "<time>"),
    "process": _Noise(
        (b"pid", b"PID", b"rocess 0", b"goroutine 0", b"node:0", b"hread", b"seed", b"job 0"),
        pattern(r"(pid|PID|[pP]rocess|goroutine|\(node|[tT]hread|seed|job)[\"':=# -]{1,3}\d+"),
        r"\1 <id>",
    ),
    "killed process": _Noise((b"0 Killed", b"0 Segm", b"0 Abort"), pattern(r": {1,6}\d+ (?=Killed|Segm|Abort)"), ": "),
    "port": _Noise(
        (b"host:0", b".0:0", b".00:0", b".000:0", b"]:0", b"port 0", b"port=0", b"::0"),
        pattern(r"(localhost:|\.\d{1,3}\.\d{1,3}:|\]:|::1?:|port(?<![a-z]port)[ =])\d{2,5}\b"),
        r"\1<port>",
    ),
    "position": _Noise(
        (b":0", b"(0", b":[0"),
        pattern(r"(\.[A-Za-z]{1,6})(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])"),
        r"\1",
    ),
    "line number": _Noise((b"ine 0",), pattern(r"ine (?<=[lL]ine )\d+(?:,? col(?:umn)? \d+)?"), "ine <n>"),
    "request id": _Noise(
        (b"id", b"Id", b"ID", b"req_"),
        pattern(
            r"(req_|(?:[rR]equest|[tT]race|[sS]ession|[cC]orrelation|[rR]un)[-_ ]?(?:id|Id|ID)[\"':= ]{1,4})[\w-]{4,}"
        ),
        r"\1<id>",
    ),
}
_HASH = pattern(r"[0-9a-f](?<![0-9A-Za-z][0-9a-f])(?<!\d\.\d)[0-9a-f]{6,}+(?![0-9A-Za-z])")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_HEX_AS_ZERO = bytes.maketrans(b"abcdef", b"0" * 6)


def mask(text: str) -> str:
    """The text with its times, ids, addresses, ports, temporary paths and line numbers replaced."""
    shape = text.encode("utf-8", "replace").translate(_DIGITS_AS_ZERO)
    for noise in _NOISES.values():
        for needed in noise.shapes:
            if shape.find(needed) >= 0:
                text = noise.found_by.sub(noise.becomes, text)
                break
    return _HASH.sub(_masked_hash, text) if b"0000000" in shape.translate(_HEX_AS_ZERO) else text


def _masked_hash(match: re.Match[str]) -> str:
    word = match[0]
    return word if word.isdigit() or word.isalpha() else "<id>"
