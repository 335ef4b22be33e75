"""Puts a run's text into Markdown so that it stays text, and reads the prose out of other people's Markdown."""

from collections.abc import Iterable, Iterator

from unstuck.patterns import pattern
from unstuck.quoting import passage, quote

_BACKTICKS = pattern(r"`+")
_MARKUP = pattern(r"^[#>~]|`|\\(?![\w ])|<(?=[A-Za-z/!?])|(?<=\])[(\[:]|(?<! )\*|\*(?! )")
_BAR = pattern(r"(?<!\\)(\\*+)\|")
_FENCE = pattern(r"[ \t]*+(`{3,}+|~{3,}+)(.*)")
_HEADING = pattern(r" {0,3}(#{1,6})[ \t](.*)")


def fenced(text: str, limit: int = 4000) -> str:
    safe = passage(text, limit).strip("\n")
    fence = "`" * max(3, _longest_backticks(safe) + 1)
    return f"{fence}text\n{safe}\n{fence}"


def code(text: str, limit: int = 200) -> str:
    safe = quote(text, limit)
    ticks = "`" * (_longest_backticks(safe) + 1)
    return f"{ticks} {safe} {ticks}" if "`" in safe or not safe else f"`{safe}`"


def plain(text: str, limit: int = 300) -> str:
    """On one line, with no markup that is live but for simple code spans."""
    safe = quote(text, limit)
    parts = [safe] if safe.count("`") % 2 or "``" in safe else safe.split("`")
    return "`".join(part if number % 2 else _MARKUP.sub(r"\\\g<0>", part) for number, part in enumerate(parts))


def cell(markdown: str) -> str:
    """One line of Markdown, made safe for a table."""
    return _BAR.sub(r"\1\1\\|", markdown)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def prose(lines: Iterable[str]) -> Iterator[str]:
    """The lines, with those of fenced blocks made empty."""
    opened = ""
    for line in lines:
        fence = _FENCE.match(line)
        if fence and not opened and "`" not in fence[2]:
            opened = fence[1]
        elif fence and opened and fence[1].startswith(opened) and not fence[2].strip():
            opened, line = "", ""
        yield "" if opened else line


def heading(line: str) -> tuple[int, str] | None:
    """The level and the words of a heading."""
    found = _HEADING.match(line.removeprefix("\ufeff"))
    return (len(found[1]), found[2].strip(" \t\r#*")) if found else None


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
