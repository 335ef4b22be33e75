"""Removes what differs between two runs of the same thing. Counts and values stay."""

import re

from msgspec import Struct

from unstuck.hints import Hints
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
    shapes: tuple[str, ...]
    """One of these is in any text that has this noise, once it is lower-case ASCII with 0 for every digit."""
    found_by: re.Pattern[str]
    becomes: str


# Where it can, a pattern starts with a literal or a plain class and looks behind only after it: `re` then skips ahead.
_NOISES = {
    "temporary path": _Noise(
        ("mp/", "/t/", "\\temp\\"),
        pattern(
            r"[/\\](?:tmp/|var/folders/[\w+-]{1,4}/[\w+-]{1,40}/T/|Temp\\)"
            r"(?:pytest-of-[\w.-]{1,40}/pytest-\d+|\.?tmp[\w.-]{5,40}|[\w.-]{0,80}?\d{3}[\w-]{0,80}"
            r"|[\w.-]{1,80}[-.](?=[a-z]{0,5}[A-Z0-9])[A-Za-z0-9]{6}(?![\w.]))"
        ),
        "<tmp>",
    ),
    "time of day": _Noise(
        ("0:00:00", "0t00:00"),
        pattern(
            r"[0-9](?<![0-9]{2})(?:\d{3}[-/]\d\d[-/]\d\d[T _]\d\d:\d\d(?::\d\d)?|\d?:\d\d:\d\d)"
            r"(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| [AP]M)?"
        ),
        "<time>",
    ),
    "duration": _Noise(
        ("0s", "0m", "0 sec", "0 s\n", "0 s)", "0 ms", "0 mi", "0ns", "0us", "0?s"),
        pattern(
            r"[0-9](?<![\w.][0-9])\d{0,9}+(?:h\d\d?)?(?:m ?\d\d?)?(?:\.\d{1,20}+)?"
            r"(?:[mnuµ]?s| ?(?:ms|secs?|(?:milli)?seconds?|mins?|minutes?)| s(?=[\n)]))\b"
        ),
        "<duration>",
    ),
    "labelled duration": _Noise(
        ("duration", "elapsed"),
        pattern(r"(duration_ms|duration|elapsed|Elapsed)( time)?[\"':= ]{1,4}\d[\d.]{0,30}"),
        r"\1 <duration>",
    ),
    "address": _Noise(("0x",), pattern(r"0x(?:(?<=\+0x)[0-9a-f]+|[0-9a-fA-F]{6,})"), "<address>"),
    "epoch": _Noise(("0000000000",), pattern(r"1(?<![\w.]1)[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d{1,9})?\b"), "<time>"),
    "process": _Noise(
        ("pid", "process 0", "goroutine 0", "(node:0", "thread-0", "seed"),
        pattern(r"(pid|PID|process|Process|goroutine|node(?<=\(node)|Thread|seed)[\"':=# -]{1,3}\d+"),
        r"\1 <id>",
    ),
    "killed process": _Noise(("0 killed", "0 segm", "0 abort"), pattern(r": {1,6}\d+ (?=Killed|Segm|Abort)"), ": "),
    "port": _Noise(
        ("host:00", "0:00", "]:00", "port 00", "port=00", "::00"),
        pattern(r"(localhost:|\.\d{1,3}\.\d{1,3}:|\]:|::1?:|port(?<![a-z]port)[ =])\d{2,5}\b"),
        r"\1<port>",
    ),
    "position": _Noise(
        (":0", "0,0", ":[0"),
        pattern(r"(\.[A-Za-z]{1,6}+)(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])"),
        r"\1",
    ),
    "line number": _Noise(("line 0",), pattern(r"ine (?<=[lL]ine )\d+(?:,? col(?:umn)? \d+)?"), "ine <n>"),
    "element": _Noise(("ref e0",), pattern(r"ef (?<=[Rr]ef )e\d+"), "ef <id>"),
    "request id": _Noise(
        ("req_", "request", "trace_id", "traceid"),
        pattern(r"(req_(?=\w{12})|(?:equest|race)[-_ ]?[iI][dD][\"':= ]{1,4})[\w-]{4,}"),
        r"\1<id>",
    ),
}
_HINTS = Hints({name: noise.shapes for name, noise in _NOISES.items()})
_UUID = pattern(r"[0-9a-fA-F][0-9a-fA-F]{7}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_HASH = pattern(r"[0-9a-f](?<![0-9A-Za-z][0-9a-f])(?<!\d\.\d)[0-9a-f]{6,}+(?![0-9A-Za-z])")
_ELEMENT_REF = pattern(r"\[ref[=_]\w{1,20}\]|uid=\d{1,9}_\d{1,9}")
_HANDLE = pattern(r"\b(?:e|ref_|\d{1,9}_)\d{1,9}\b")
_BEFORE_THE_PAGE = 1500
_SHAPE = bytes.maketrans(b"123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"000000000abcdefghijklmnopqrstuvwxyz")
_HEX_AS_ZERO = bytes.maketrans(b"abcdef", b"000000")


def mask(text: str) -> str:
    """The text with its times, ids, addresses, ports, temporary paths and line numbers replaced."""
    encoded = text.encode("ascii", "replace").translate(_SHAPE)
    shape = encoded.decode()
    if "0" not in shape and "/" not in shape and "\\" not in shape:
        return text
    hex_shape = encoded.translate(_HEX_AS_ZERO)
    if b"0000-0000-0000" in hex_shape:
        text = _UUID.sub("<id>", text)
    for name in _HINTS.names_for(shape):
        text = _NOISES[name].found_by.sub(_NOISES[name].becomes, text)
    return _HASH.sub(_masked_hash, text) if b"0000000" in hex_shape else text


def without_element_refs(text: str) -> str | None:
    """A browser's snapshot without the handles of its elements, which are new each time. None if it has none."""
    opening = text[:_BEFORE_THE_PAGE]
    return _ELEMENT_REF.sub("", text) if "[ref" in opening or "uid=" in opening else None


def without_handles(call: str) -> str:
    """A call to a browser without the handles that it names, such as `e12`."""
    return _HANDLE.sub("", call)


def _masked_hash(match: re.Match[str]) -> str:
    word = match[0]
    return word if word.isdigit() or word.isalpha() else "<id>"
