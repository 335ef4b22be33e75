"""Finds the project's decision records that mention a defect, and what each of them rejected."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from unstuck.patterns import pattern
from unstuck.quoting import quote
from unstuck.recovery.documents import read_document
from unstuck.recovery.markdown import heading, prose

MAX_RECORDS = 500
MAX_FOUND = 3
_MAX_REJECTED = 5
_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")

_WORD = pattern(r"\w+")
_NAME = pattern(r"[\w./-]*+(?:\(\))?")
# Where an option's name gives way to its reasons, unless that is between backticks.
_END_OF_NAME = pattern(r"(?:: | - | — |\. |, | because )(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)")
_ITEM = pattern(r"(?:[-*+]|\d{1,3}[.)]) (.*)")
_ALTERNATIVES = pattern(r"rejected|alternatives|considered options|options considered|not chosen|ruled out")
_SAYS_REJECTED = pattern(
    r"\b(?:we (?:have )?rejected|decided against|(?:was|were|is) rejected)\b|^\W*+rejected\W*:|\(rejected"
)
_CHOSEN = pattern(r"chosen option\W{1,6}+([^\"\n,]{1,200})")
_STATUS = pattern(r"^\W{0,6}status\W{1,12}(\w+)", re.MULTILINE)
_FILLER = {"the", "and", "for", "with", "was", "were", "that", "this", "from", "use", "using", "rejected", "option"}


class Decision(Struct, frozen=True):
    path: str
    """Relative to the project."""
    title: str
    rejected: tuple[str, ...]

    def rejects(self, fix: str) -> str | None:
        """The rejected option that this text of a fix takes: all its name's words, or its code."""
        used = _stems(fix.replace("_", " "))
        for option in self.rejected:
            name = _END_OF_NAME.split(option.lower().removeprefix("rejected: "), maxsplit=1)[0]
            # A bare name or path in backticks tells where, not how.
            quotes_it = any(not _NAME.fullmatch(code) and code in fix.lower() for code in name.split("`")[1:-1:2])
            if quotes_it or (len(wanted := _stems(name.replace("_", " "))) > 1 and wanted <= used):
                return option
        return None


def find_decisions(root: str, folders: Iterable[str], title: str, error: str, site: str | None) -> tuple[Decision, ...]:
    """The records that name the failing test, quote the error or name its file, in that order of strength."""
    test = title.rpartition("::")[2].partition("[")[0]
    message = error.partition(": ")[2]
    file = (site or "").partition(":")[0]
    # A word of ordinary prose proves nothing: a name must look like code, and a message must be a phrase.
    clues = [
        test if "_" in test or test[1:] != test[1:].lower() or test.count(" ") > 1 else "",
        message if message.count(" ") > 1 else error if error.count(" ") > 1 else "",
        file if "." in file else "",
    ]
    phrases = [phrase for clue in clues if (phrase := _phrase(clue)).strip()]
    found = []
    for path in islice(_records(root, folders), MAX_RECORDS) if phrases else ():
        text = read_document(root, path)
        words = _phrase(text)
        if (rank := next((n for n, phrase in enumerate(phrases) if phrase in words), None)) is not None:
            found.append((rank, path, text))
    return tuple(_decision(path, text) for _, path, text in sorted(set(found))[:MAX_FOUND])


def _records(root: str, folders: Iterable[str]) -> Iterator[str]:
    top = os.path.join(os.path.realpath(root), "")
    for folder in folders:
        if os.path.join(start := os.path.realpath(os.path.join(top, folder)), "").startswith(top):
            for here, _, names in islice(os.walk(start), MAX_RECORDS):
                paths = (os.path.join(here, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))
                yield from (path.removeprefix(top) for path in paths)


def _decision(path: str, text: str) -> Decision:
    lines = list(prose(text.split("\n")))
    title = next((found[1] for line in lines if (found := heading(line))), os.path.basename(path))
    status, chosen = _STATUS.search(text.lower()), _CHOSEN.search(text.lower())
    if status and status[1] in ("superseded", "deprecated"):
        rejected = []
    elif status and status[1] == "rejected":
        rejected = [title]
    else:
        taken = ("(chosen", "(accepted", "(selected")
        rejected = [
            option
            for option in _alternatives(lines)
            if not any(mark in option.lower() for mark in taken)
            and not (chosen and _phrase(chosen[1]) in _phrase(option))
        ]
    options = dict.fromkeys(quote(option.replace("**", ""), 200) for option in rejected)
    return Decision(quote(path, 300), quote(title), tuple(options)[:_MAX_REJECTED])


def _alternatives(lines: list[str]) -> Iterator[str]:
    """The subheadings of a section of alternatives, or else its items; and any line that says what was rejected."""
    section, subheadings = 0, False
    for line in lines:
        title, item = heading(line), _ITEM.match(line)
        if title and section and title[0] > section:
            if title[0] == section + 1:
                subheadings = True
                yield title[1]
        elif title:
            section, subheadings = title[0] if title[0] > 1 and _ALTERNATIVES.search(title[1].lower()) else 0, False
        elif not subheadings and ((section and item) or _SAYS_REJECTED.search(line.lower())):
            yield item[1] if item else line


def _phrase(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "


def _stems(text: str) -> set[str]:
    words = (word for word in _WORD.findall(text.lower()) if len(word) > 2 and word not in _FILLER)
    return {word.removesuffix("ing").removesuffix("ed").rstrip("es") for word in words}
