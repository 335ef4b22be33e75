"""The values that tests put in, and those that they expect back."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from tree_sitter import Node

from unstuck.core.evidence.words.prose import terms_in
from unstuck.patterns import pattern
from unstuck.verify.reading.literals import (
    Value,
    as_value,
    is_constant,
    is_particular,
    is_unmistakable,
    spelled,
    value_of,
    values_in,
)
from unstuck.verify.reading.parsing import ParsedFile, ancestors_of, callee_of
from unstuck.verify.reading.units import Unit

_FIGURE = pattern(r"\d+")
_ROWS = ("tuple", "list", "array", "literal_value", "tuple_expression")
_SHORTEST_PIECE = 3
_LEAST_PIECE = 10
_CHECKS = pattern(
    r"(?:^|[.:])(?:[aA]ssert|refute|require\.|expect|must_|should|to(?:Be|Equal|Strict|Match|Have|Contain|Throw|_eq)|to$|be_|be$|eql?$|approx$|raise|have_"
    r"|is[A-Z]\w*To$|[dD]eepEqual)|^t\.\w*(?:is|[eE]qual)$"
)
# Both matchers and code under test have such names.
_MAY_CHECK = pattern(r"(?:^|[.:])(?:match|include|contain|equal|starts?_?[wW]ith|ends?_?[wW]ith)")
_SAYS_NO_VALUE = pattern(
    r"^[xf]?(?:it|test|describe|context|require|import|patch|mock)\b|\.(?:Run|Errorf?|Fatalf?|Logf?|patch|mock|spyOn)$"
    r"|errors\.New$|(?:Error|Exception)$"
)
_COMPLAINS = pattern(r"Error|Exception|Fatal|Log|errors\.")
# One of the project's own, which may be handed the input as well as what is expected.
_IS_A_HELPER = pattern(
    r"(?i)(?:self\.)?assert_?(?!eq|ne\b|same|true|false|in|is|not|nil|null|match|raise|throw|almost|array|that|list|dict"
    r"|regex|count|less|greater|empty|output|delta|set|tuple|seq|multi|snapshot)[a-z]\w*"
)
_WRAPS = pattern(
    r"(?:^|[.:])(?:parametrize|param|each|(?:List|Set|Map|Stream|Arguments|Optional)\.of|asList|Some|Ok|from|vec!|Decimal|BigDecimal|case|check\w*|verify\w*|run\w*)$"
)
_WORD = pattern(r"[A-Za-z]\w{3,}")
_IN_DATA = pattern(r'"((?:[^"\\\n]|\\.){1,500})"|(\d+(?:\.\d+)?)')


class Example(Struct, frozen=True, dict=True):
    """The values of one test. One whose part is not known, as in a table of cases, is in both sets."""

    test: str | None
    inputs: set[Value]
    outputs: set[Value]
    is_new: bool = False
    """The change itself brought the test."""
    may_fail: bool = True
    """It is not known to lie outside the files that fail."""
    texts: list[str] = []
    """Each of its strings, as often as it stands there."""
    row_ends: set[Value] = set()
    """The last values in the rows of a table of cases, which are most often what is expected."""

    @classmethod
    def of_all(cls, examples: Sequence["Example"]) -> "Example":
        whole = cls(None, set(), set())
        for each in examples:
            whole.inputs.update(each.inputs)
            whole.outputs.update(each.outputs)
            whole.row_ends.update(each.row_ends)
        return whole

    def puts_in(self, value: Value) -> bool:
        """Whether the value is an input, or a piece of one that would hardly be there by chance."""
        if value in self.inputs:
            return True
        piece = spelled(value).lower()
        if piece not in self._given:
            figures = [float(each) for each in _FIGURE.findall(piece)] if isinstance(value, str) else []
            return len(figures) > 2 and max(figures) >= _LEAST_PIECE and self.inputs.issuperset(figures)
        if len(piece) > 4 and piece.isdigit() and is_unmistakable(value):
            return True
        if isinstance(value, float):
            return value >= _LEAST_PIECE and bool(re.search(rf"(?<!\d){re.escape(piece)}(?!\d)", self._given))
        if not piece.isascii():
            return True
        is_a_word = len(piece) >= _SHORTEST_PIECE and any(map(str.isalnum, piece))
        return is_a_word and (
            is_particular(value) or bool(_FIGURE.search(piece)) or _opens_a_word(piece, self.inputs - self.row_ends)
        )

    def hands_back(self, word: str) -> bool:
        """Whether the word goes in and, in another text, comes out again. Its ending may differ."""
        stem = word.lower()[: max(_SHORTEST_PIECE, len(word) - 2)]
        bearers = {each for each in self.inputs | self.outputs if isinstance(each, str) and stem in each.lower()}
        return len(bearers) > 1 and not bearers.isdisjoint(self.outputs)

    def repeats(self, value: Value) -> bool:
        """Whether the very value goes in, and comes out again."""
        word = re.compile(rf"(?<![\w-]){re.escape(spelled(value))}(?![\w-])")
        bearers = list(filter(word.search, self.texts)) if spelled(value)[:1].isalnum() else []
        return len(bearers) > 1 and not self.inputs.isdisjoint(bearers) and not self.outputs.isdisjoint(bearers)

    def is_named_after(self, word: str) -> bool:
        terms = terms_in(word)
        return bool(terms) and terms <= terms_in(self.test or "")

    def is_about(self, value: Value) -> bool:
        """A test's name may quote its input, but has a single word only if that is its subject."""
        return isinstance(value, str) and not re.search(r"[ \d]", value) and self.is_named_after(value)

    def shares(self, value: Value) -> bool:
        is_a_figure = isinstance(value, str) and bool(_FIGURE.search(value))
        return value in self.outputs or self.puts_in(value) or (is_a_figure and self.expects_a_piece(spelled(value)))

    def expects_a_piece(self, piece: str) -> bool:
        """A phrase, or a piece that ends in a separator, may be a part of every answer."""
        return (
            " " not in piece
            and piece[-1] not in ".:/-="
            and any(isinstance(each, str) and piece in each for each in self.outputs)
        )

    @cached_property
    def _given(self) -> str:
        return "\n".join(map(spelled, self.inputs)).lower()


def _opens_a_word(piece: str, inputs: Collection[Value]) -> bool:
    opening = re.compile(rf"(?:(?<![A-Za-z])|(?=[A-Z])|(?=[\W_]))(?i:{re.escape(piece)})")
    return any(isinstance(each, str) and opening.search(each) for each in inputs)


def examples_in(units: Sequence[Unit], *, is_new: bool = False, may_fail: bool = True) -> Iterator[Example]:
    """The units are those of one file."""
    if not units:
        return
    file = units[0].file
    literals = file.literals()
    literals.sort(key=lambda node: node.start_byte)
    starts = [node.start_byte for node in literals]
    for unit in units:
        example = Example(unit.name if unit.kind == "test" else None, set(), set(), is_new, may_fail)
        for start, end in unit.spans:
            for literal in literals[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]:
                if (value := value_of(literal, file)) is not None:
                    is_input, is_output = parts_of(literal, unit)
                    values = (value, *_sum_around(literal, file))
                    example.inputs.update(values * is_input)
                    example.outputs.update(values * is_output)
                    if isinstance(value, str) and (is_input or is_output):
                        example.texts.append(value)
                    if is_input and is_output and _ends_a_row(literal):
                        example.row_ends.add(value)
        yield example


def _ends_a_row(literal: Node) -> bool:
    cell = literal.parent if literal.parent and literal.parent.type == "literal_element" else literal
    row = cell.parent
    return row is not None and row.type in _ROWS and cell.next_named_sibling is None and row.named_child_count > 1


def _sum_around(literal: Node, file: ParsedFile) -> list[Value]:
    """What `5 * 8 * 3600` comes to, if the literal opens such a sum."""
    node = literal
    while (parent := node.parent) and "binary" in parent.type and parent.start_byte == literal.start_byte:
        if not is_constant(parent, file, {}):
            break
        node = parent
    return values_in(node, file, {}) if node != literal else []


def example_in_data(text: str) -> Example:
    """A fixture or a golden file, in whatever format."""
    cells: Collection[str] = [
        text,
        text.strip(),
        *(cell.strip() for cell in re.split(r"[\n,\t]", text)),
        *_WORD.findall(text),
    ]
    values = {as_value(each) for each in (*cells, *(string or number for string, number in _IN_DATA.findall(text)))}
    return Example(None, values, values)


def parts_of(literal: Node, unit: Unit) -> tuple[bool, bool]:
    """Whether it may be an input, and whether it may be an expectation, going by the call that it is passed to."""
    file = unit.file
    for node in ancestors_of(literal):
        if node.type in file.grammar.blocks:
            break
        if node.type == "assert_statement":
            return False, True
        if node.type not in file.grammar.arguments:
            continue
        callee = callee_of(node, file)
        if _CHECKS.search(callee):
            return bool(_IS_A_HELPER.fullmatch(callee)), True
        if _MAY_CHECK.search(callee):
            return True, True
        if callee and not _WRAPS.search(callee):
            if _SAYS_NO_VALUE.search(callee) and (literal.parent == node or _COMPLAINS.search(callee)):
                return False, False
            # A constructor may as well build what is expected.
            return True, callee.rpartition(".")[2][:1].isupper() or callee.endswith(("new", "date", "datetime"))
    return True, True
