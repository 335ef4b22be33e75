"""The branches, handlers, tables and functions that a change brings to a source file."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from unstuck.core.evidence.changes.change import Change, squeezed
from unstuck.patterns import pattern
from unstuck.verify.reading.functions import Function
from unstuck.verify.reading.literals import (
    Constants,
    Value,
    is_constant,
    is_particular,
    is_trivial,
    spelled,
    value_of,
    values_in,
)
from unstuck.verify.reading.parsing import Captures, ParsedFile, row_of, shared_ends, text_of

SiteKind = Literal["branch", "case", "catch", "function"]

_SMALL = 30
_MOST_READ = 200
_LONGEST_LINE = 1000
_DISTINCT_LINE = 25
_KINDS: tuple[SiteKind, ...] = ("branch", "case", "catch", "function")
_ENTRIES = ("pair", "keyed_element", "array", "tuple", "tuple_expression")
_LOOKUPS = ("subscript", "index", "element_reference")
_COMPLAINS = pattern(r"(?i)\b(?:raise|throw|panic|bail|warn\w*|log(?:ger|ging)?|print\w*|err)\b")
_NAMES_AN_ERROR = pattern(r"(?i)error|exception")
_CHANGED = pattern(r"\b(\w+)(?: [-+*|&]=|\+\+)")
_WORKS_OUT = pattern(r"[a-z]\w*[(\[]|\.[a-z]|[-+*/] |\b(?:for|if)\b|\.\.\.|\*\*|[$#]\{")
_OWNS_UP = pattern(
    r"(?i)err|fail|unknown|unavailable|missing|not |no |cannot|could|invalid|localhost|offline|skip|unauthori"
    r"|forbid|denied"
    r"|required|(?:status|code)\W+[45]\d\d\b|(?:ok|success|valid)\W+false"
)
_RECORD = pattern(r"(?:return )?(?:new |&|Ok\()?(?:[A-Z]\w* ?\(|(?:[A-Z]\w* ?)?[{\[])")
_PARAMETER = pattern(r"\((?:&?(?:mut )?(?:self|cls), ?)?(?!&?(?:mut )?(?:self|cls)\b)\s*[\w*{\[]|\w =>")
_NAMED_AS_A_TYPE = pattern(r"[(,] ?(str|string|list|map|date|time|json|bytes|[bfr])\b(?=[:,)]| \w)")
_PAIRS = pattern(r"[\w\"')\]}] ?(?::|=>) |\] = |[\])}],\s*[\[({]")
_FILLS_A_MAP = pattern(r"Map\.(?:of|entry)|\.(?:put|insert|set)\(")
_LITERAL = pattern(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b\d[\d._]*""")


class Site(Struct, frozen=True, eq=False):
    """A place where the code decides on a result."""

    kind: SiteKind
    node: Node
    name: str
    test: Node | None
    """Its condition."""
    pins: list[Value]
    """The values in the condition."""
    outcome: str
    answers: list[Value]
    """The values in the outcome."""
    takes_arguments: bool
    is_fixed: bool
    """The outcome depends on nothing."""

    @property
    def condition(self) -> str:
        return text_of(self.test) if self.test else ""

    def has_in_its_condition(self, node: Node) -> bool:
        return self.test is not None and self.test.start_byte <= node.start_byte < self.test.end_byte

    @property
    def owns_up(self) -> bool:
        """Whether the outcome says that there is no result."""
        return bool(_OWNS_UP.search(self.outcome))

    @property
    def spelled_out(self) -> list[Value]:
        """The answers that are given as they stand: in a fixed outcome, or as the fields of a record."""
        return self.answers if self.is_fixed or _is_a_record(self.outcome) else []


class Table(Struct, frozen=True):
    node: Node
    values: list[Value]
    keys: list[Value]
    maps: bool
    """It pairs keys with values, unlike a list of words."""
    is_own: bool
    """It is neither one more row of an old table, nor merely the arguments of a call."""
    is_a_row: bool


class Additions:
    def __init__(self, change: Change, old: ParsedFile, new: ParsedFile, moved: set[str]) -> None:
        """`moved` has the lines that other source files have lost."""
        self.change, self.old, self.new = change, old, new
        # Neither generated code, nor what a formatter has only laid out anew.
        gone = _unformatted("".join(change.gone))
        come = {line for line in change.come if len(line) < _LONGEST_LINE}
        come -= {line for line in change.come[:_MOST_READ] if len(line) > _DISTINCT_LINE and _unformatted(line) in gone}
        come -= moved
        self.rows = _added_rows(old.lines, new.lines, come)

    @cached_property
    def constants(self) -> Constants:
        """The new names that stand for one fixed value throughout."""
        bindings = [(text_of(each["name"][0]), each["value"][0]) for each in self._matches if "binding" in each]
        counts, changed = (
            Counter(name for name, _ in bindings),
            set(_CHANGED.findall(self.new.text) if bindings else ()),
        )
        constants: dict[str, list[Value]] = {}
        for name, node in bindings:
            is_kept = (
                counts[name] == 1 and name not in changed and f"{name}[" not in text_of(node) and self.is_added(node)
            )
            if is_kept and is_constant(node, self.new, constants) and (values := self.values(node, constants)):
                constants[name] = values
        return constants

    @cached_property
    def sites(self) -> list[Site]:
        return list(islice((site for captures in self._matches for site in self._site(captures)), _MOST_READ))

    @cached_property
    def functions(self) -> list[Function]:
        """Those in which a line is new."""
        bodies = ((text_of(each["name"][0]), each["then"][0]) for each in self._matches if "function" in each)
        new = ((name, body) for name, body in bodies if self.rows_in(body.parent or body))
        return [Function(self.new, name, body) for name, body in islice(new, _MOST_READ)]

    @cached_property
    def tables(self) -> list[Table]:
        """The outermost new collections of fixed values. A series of like statements, such as `put`s, is one."""
        nodes = sorted(
            (each["table"][0] for each in self._matches if "table" in each),
            key=lambda node: (node.start_byte, -node.end_byte),
        )
        tables: dict[str, Table] = {}
        rows: list[Table] = []
        end = 0
        for node in nodes:
            if node.start_byte >= end and self.is_added(node) and self._is_table(node):
                end = node.end_byte
                table = tables.setdefault(self.shape_at(node), self._empty_table(node))
                table.values.extend(self.values(node, self.constants))
                table.keys.extend(self._keys_of(node) if table.maps else self.values(node, self.constants))
            elif node.start_byte >= end and not self.is_added(node) and node.type not in self.new.grammar.arguments:
                rows += filter(None, map(self._new_row, islice(filter(self.is_added, node.named_children), _MOST_READ)))
        return [*tables.values(), *rows][:_MOST_READ]

    @cached_property
    def comparisons(self) -> list[Node]:
        nodes = (each["comparison"][0] for each in self._matches if "comparison" in each)
        return list(islice(filter(self.rows_in, nodes), _MOST_READ))

    @cached_property
    def argument_lists(self) -> list[Node]:
        nodes = (each["table"][0] for each in self._matches if "table" in each)
        return [node for node in nodes if node.type in self.new.grammar.arguments and self.is_added(node)]

    @cached_property
    def loose_literals(self) -> list[tuple[Node, Value]]:
        """The new values that stand in no message, and in no row or key of a table."""
        nodes = islice(filter(self.is_added, self.new.literals(*self._span)), _MOST_READ)
        valued = ((node, value) for node in nodes if (value := value_of(node, self.new)) and not is_trivial(value))
        return [each for each in valued if not (complains(self.line_at(each[0])) or self._is_in_a_table(each[0]))]

    @property
    def is_small(self) -> bool:
        """In a large change, some value or other is shared with a test by chance."""
        return len(self.rows) <= _SMALL

    def quoted(self, site: Site) -> str:
        line = self.line_at(site.node)
        return line if site.outcome in line else f"{line} {site.outcome}"

    def is_a_feature(self, node: Node) -> bool:
        """Whether it stands in a function that did no work before, or at the top of a file that only gains such."""
        around = [each for each in self.functions if each.node.start_byte <= node.start_byte < each.node.end_byte]
        mended = [each for each in self.functions if not self.is_new(each)]
        # A new helper of an old function is a part of it.
        is_a_helper = any(old.calls(each.name) for old in mended for each in around)
        return bool(self.functions) and not is_a_helper and all(map(self.is_new, around or self.functions))

    def is_new(self, function: Function) -> bool:
        return all(Function(self.old, function.name, body).is_unwritten for body in self.old_bodies(function))

    def old_bodies(self, function: Function) -> list[Node]:
        return self.old.bodies.get(function.name, []) if function.name in self.old.text else []

    def had(self, value: Value) -> bool:
        """Whether the old file spelled the value out, if only in a comment."""
        return spelled(value) in self._old_words or (is_particular(value) and spelled(value) in self.old.text)

    def kept(self, value: Value) -> bool:
        """Whether the value stood in a line that the change rewrites."""
        return spelled(value) in self._gone_words

    def is_fixed(self, node: Node) -> bool:
        return is_constant(node, self.new, self.constants)

    def is_added(self, node: Node) -> bool:
        index = bisect_left(self.rows, row_of(node))
        return index < len(self.rows) and self.rows[index] == row_of(node)

    def rows_in(self, node: Node) -> list[int]:
        """Those of its rows that are new."""
        return self.rows[bisect_left(self.rows, row_of(node)) : bisect_left(self.rows, node.end_point[0] + 1)]

    def values(self, node: Node, constants: Constants) -> list[Value]:
        return values_in(node, self.new, constants)

    def line_at(self, node: Node) -> str:
        return self.new.lines[row_of(node)]

    def shape_at(self, node: Node) -> str:
        return _shape(self.line_at(node))

    def has_a_precedent(self, node: Node) -> bool:
        """Whether the file already had a line like this one, with other values."""
        return self.precedents_of(node) > 0

    def precedents_of(self, node: Node) -> int:
        return self._old_shapes[self.shape_at(node)]

    @cached_property
    def _old_words(self) -> set[str]:
        return _words_in(self.old.text)

    @cached_property
    def _gone_words(self) -> set[str]:
        return _words_in("\n".join(self.change.gone))

    @cached_property
    def _old_shapes(self) -> Counter[str]:
        return Counter(map(_shape, self.old.lines))

    @cached_property
    def _span(self) -> tuple[int, int]:
        lines = self.new.data.split(b"\n")
        return sum(len(line) + 1 for line in lines[: self.rows[0]]), sum(
            len(line) + 1 for line in lines[: self.rows[-1] + 1]
        )

    @cached_property
    def _matches(self) -> list[Captures]:
        return self.new.matches(self.new.grammar.code, *self._span)

    def _is_in_a_table(self, node: Node) -> bool:
        parent = node.parent or node
        is_a_field = node == parent.child_by_field_name("key") or any(word in parent.type for word in _LOOKUPS)
        tables = (each.node for each in self.tables if each.node.type not in self.new.grammar.arguments)
        return (
            is_a_field
            or "import" in parent.type
            or text_of(node).startswith(('"""', "'''"))
            or self.has_a_precedent(node)
            or any(each.start_byte <= node.start_byte < each.end_byte for each in tables)
        )

    def _new_row(self, entry: Node) -> Table | None:
        values = self.values(entry, self.constants) if self.is_fixed(entry) else []
        return Table(entry, values, values[:1], len(values) > 1, is_own=False, is_a_row=True) if values else None

    def _empty_table(self, node: Node) -> Table:
        text, line = _LITERAL.sub("_", text_of(node)), self.line_at(node)
        fills_a_map = bool(_FILLS_A_MAP.search(line))
        is_a_call = node.type in self.new.grammar.arguments and not any(mark in text[1:-1] for mark in "[{(")
        is_a_list = not is_a_call or fills_a_map or "List" in line or "vec!" in line or "dict(" in line
        heading = line.partition(text_of(node).partition("\n")[0])[0]
        was_there = " = " in heading and any(each.startswith(heading) for each in self.change.gone)
        is_a_row = self.has_a_precedent(node) or was_there
        maps = fills_a_map or "dict(" in line or bool(_PAIRS.search(text))
        return Table(node, [], [], maps, is_a_list and not is_a_row, is_a_row and (is_a_list or not was_there))

    def _keys_of(self, node: Node) -> list[Value]:
        """The first part of each entry. A name that stands there is a key too."""
        entries = [
            each
            for each in node.named_children
            if each.named_child_count > 1 and each.type not in self.new.grammar.strings
        ]
        if not entries or node.child_by_field_name("left"):
            inner = [each for each in node.named_children if each.named_child_count == 1]
            return (
                self._keys_of(inner[0])
                if len(inner) == 1 == node.named_child_count
                else self.values(node, self.constants)[:1]
            )
        firsts = (entry.named_children[0] for entry in entries)
        return [key for first in firsts for key in self.values(first, self.constants) or [text_of(first)]]

    def _is_table(self, node: Node) -> bool:
        """An assignment to an element is a table's entry if its key and its value are fixed."""
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right:
            return self.is_fixed(right) and bool(self.values(left, {}))
        if self.is_fixed(node):
            return True
        # Its answers may be worked out from other constants, but no record has fields with such names.
        entries = [each for each in node.named_children if "comment" not in each.type]
        firsts = [each.named_children[0] for each in entries if each.type in _ENTRIES and each.named_child_count > 1]
        keys = [key for first in firsts if self.is_fixed(first) for key in self.values(first, {})]
        return 0 < len(keys) == len(entries) and all(map(is_particular, keys))

    def _site(self, captures: Captures) -> Iterator[Site]:
        kind = next((kind for kind in _KINDS if kind in captures), None)
        if kind is None:
            return
        node, condition = captures[kind][0], captures.get("condition", [None])[0]
        after = (each for each in node.named_children if condition and each.start_byte >= condition.end_byte)
        statements = [each for part in captures.get("then") or after for each in self.new.statements_in(part)]
        if kind == "function":
            # Whatever follows a `return` is dead.
            statements = (
                statements[:1]
                if statements
                and text_of(statements[0]).startswith("return")
                and statements[0].type not in self.new.grammar.conditionals
                else statements
            )
        elif kind == "catch" or (statements and text_of(statements[-1]).startswith("return")):
            statements = statements[-1:]
        if not statements or not (self.is_added(statements[0]) or (condition and self.is_added(condition))):
            return
        is_fixed = len(statements) <= 3 and all(
            self.is_fixed(each) or text_of(each).startswith("break") for each in statements
        )
        heading = self.new.between(node.start_byte, statements[0].start_byte)
        # A parameter may be named after a type, which would pass for a part of a constant.
        if kind == "function" and any(
            re.search(rf"\b{name}\b", text_of(statements[0])) for name in _NAMED_AS_A_TYPE.findall(heading)
        ):
            is_fixed = False
        if kind == "function" and not is_fixed and not (len(statements) == 1 and _is_a_record(text_of(statements[0]))):
            return
        yield Site(
            kind,
            node,
            text_of(captures["name"][0]) if "name" in captures else "",
            condition,
            self.values(condition, self.constants) if condition else [],
            " ".join(map(text_of, statements[:3])),
            [value for each in statements[:3] for value in self.values(each, self.constants)],
            bool(_PARAMETER.search(heading)),
            is_fixed,
        )


def _added_rows(old: list[str], new: list[str], come: set[str]) -> list[int]:
    """A line that the file already had elsewhere counts only outside the start and the end that both versions share."""
    start, same_end = shared_ends(old, new)
    return [row for row in range(start, len(new) - same_end) if new[row] in come]


def _words_in(code: str) -> set[str]:
    return {each.strip("\"'") for each in _LITERAL.findall(code)}


def complains(code: str) -> bool:
    return bool(_COMPLAINS.search(_LITERAL.sub("_", code)) or _NAMES_AN_ERROR.search(code))


def opens_a_record(statement: str) -> bool:
    return bool(_RECORD.match(statement))


def _is_a_record(outcome: str) -> bool:
    """Its fields are values or plain names, and nothing in it is worked out."""
    opening = _RECORD.match(outcome)
    return opening is not None and not _WORKS_OUT.search(_LITERAL.sub("_", outcome[opening.end() :]))


def _unformatted(text: str) -> str:
    return squeezed(text).replace("'", '"').rstrip(",;")


def _shape(line: str) -> str:
    """Without its words and numbers. Punctuation between quotes is no value like those, and stays."""
    bare = _LITERAL.sub(lambda found: "_" if any(map(str.isalnum, found[0])) else found[0], line[:300])
    return bare.replace("elif", "if").removeprefix("} else ").rstrip(",")
