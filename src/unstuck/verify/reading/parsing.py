"""One version of a file, with its syntax tree. Nothing is parsed until it is asked for."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from unstuck.core.evidence.changes.languages import language_of
from unstuck.patterns import pattern
from unstuck.verify.reading.grammars import Grammar

Captures = dict[str, list[Node]]

_CALLEE = pattern(r"([\w.:]+[!?]?)(?:<[\w, ]*>)? ?$")
_OPENINGS = (
    "def ",
    "class ",
    "@",
    "func ",
    "function ",
    "export ",
    "describe(",
    "test(",
    "it(",
    "fn ",
    "pub fn ",
    "#[",
)


class ParsedFile:
    def __init__(
        self, path: str, text: str, grammar: Grammar, earlier: "ParsedFile | None" = None, rows: slice | None = None
    ) -> None:
        """With `rows`, the tree covers only those lines. `earlier` is a version whose tree may save work."""
        self.path, self.text, self.grammar = path, text, grammar
        self.language = language_of(path)
        self.data = ("\n" * rows.start + "\n".join(text.split("\n")[rows]) if rows else text).encode()
        self._earlier = earlier
        self._tree: Tree | None = None

    @cached_property
    def root(self) -> Node:
        parser, earlier = Parser(_language(self.grammar)), self._earlier
        if earlier and earlier._tree:
            self._tree = parser.parse(self.data, _edited(earlier._tree, earlier.data, self.data))
        else:
            self._tree = parser.parse(self.data)
        return self._tree.root_node

    @cached_property
    def lines(self) -> list[str]:
        return [line.strip() for line in self.text.split("\n")]

    @cached_property
    def bodies(self) -> dict[str, list[Node]]:
        """Those of its functions, by name."""
        bodies: dict[str, list[Node]] = {}
        for captures in self.matches(self.grammar.code):
            if "function" in captures:
                bodies.setdefault(text_of(captures["name"][0]).rpartition(".")[2], []).extend(captures["then"])
        return bodies

    def matches(self, query: str, start: int = 0, end: int | None = None) -> list[Captures]:
        """The matches that touch a range of bytes."""
        cursor = QueryCursor(_query(self.grammar, query))
        cursor.set_byte_range(start, len(self.data) if end is None else end)
        return [captures for _, captures in cursor.matches(self.root)]

    def literals(self, start: int = 0, end: int | None = None) -> list[Node]:
        types = " ".join(f"({name})" for name in (*self.grammar.strings, *self.grammar.numbers))
        return [captures["literal"][0] for captures in self.matches(f"[{types}] @literal", start, end)]

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def statements_in(self, node: Node) -> list[Node]:
        """What a body does, without its comments and documentation. An expression is its own one statement."""
        if node.type not in self.grammar.blocks:
            return [node]
        children = [each for each in node.named_children if "comment" not in each.type and not _is_docstring(each)]
        return self.statements_in(children[0]) if len(children) == 1 else children


def versions_of(path: str, old: str, new: str, grammar: Grammar) -> tuple[ParsedFile, ParsedFile]:
    """Parsing is most of the cost of reading, so these leave out the definitions at either end that are the same."""
    before, after = old.split("\n"), new.split("\n")
    start, end = shared_ends(before, after)
    start = next((row for row in range(start - 1, 0, -1) if _opens_a_definition(before, row)), 0)
    end = next((count for count in range(end - 1, 0, -1) if _opens_a_definition(before, len(before) - count)), 0)
    earlier = ParsedFile(path, old, grammar, rows=slice(start, len(before) - end))
    return earlier, ParsedFile(path, new, grammar, earlier, slice(start, len(after) - end))


def _opens_a_definition(lines: list[str], row: int) -> bool:
    if lines[row - 1] or not lines[row].startswith(_OPENINGS):
        return False
    above = "\n".join(lines[:row])
    return not any(above.count(quote) % 2 for quote in ('"""', "'''", "`")) and above.count("/*") <= above.count("*/")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def row_of(node: Node) -> int:
    """Counted from 0."""
    return node.start_point[0]


def callee_of(arguments: Node, file: ParsedFile) -> str:
    """The dotted name that stands before a list of arguments."""
    found = _CALLEE.search(file.between(max(0, arguments.start_byte - 60), arguments.start_byte))
    return found[1] if found else ""


def ancestors_of(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def shared_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items two versions have in common at their start, and how many others at their end."""
    most = min(len(old), len(new))
    start = next((index for index in range(most) if old[index] != new[index]), most)
    return start, next((count for count in range(most - start) if old[-1 - count] != new[-1 - count]), most - start)


def _edited(tree: Tree, old: bytes, new: bytes) -> Tree:
    """A copy that knows which lines differ, so that only those are parsed again."""
    before, after = old.split(b"\n"), new.split(b"\n")
    start, end = shared_ends(before, after)
    # The last line has no line break, so an edit that reaches it does not end at the start of a line.
    start = min(start, len(before) - 1, len(after) - 1)
    head, tail = (sum(map(len, lines)) + len(lines) for lines in (before[:start], before[len(before) - end :]))
    old_end, new_end = ((len(lines) - end, 0) if end else (len(lines) - 1, len(lines[-1])) for lines in (before, after))
    copy = tree.copy()
    copy.edit(head, len(old) - max(tail - 1, 0), len(new) - max(tail - 1, 0), (start, 0), old_end, new_end)
    return copy


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and (node.text or b"").startswith((b'"""', b"'''"))


@cache
def _language(grammar: Grammar) -> Language:
    return Language(grammar.load())


@cache
def _query(grammar: Grammar, source: str) -> Query:
    return Query(_language(grammar), source)
