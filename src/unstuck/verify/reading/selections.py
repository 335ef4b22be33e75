"""The places where new code picks out some values from all that the program may meet."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, Site, Table, complains
from unstuck.verify.reading.literals import Value, as_value, fixed_parts_of, is_particular, spelled
from unstuck.verify.reading.parsing import callee_of, row_of, text_of

Way = Literal[
    "equality",  # `==`, `in`, an arm of a `switch`, or a range so narrow that it comes to the same
    "search",  # for a piece of a text
    "table",
    "row",  # of a table that was there
    "mention",  # in any other way
]

_SLIVER = 5
_SLIVER_SHARE = 0.02
_IS_AN_EQUALITY = pattern(r"=|===?|!==?|=~|(?:not )?in|is(?: not)?")
_IS_A_DISTANCE = pattern(r"(?i)(?:\w+\.)?abs\(.* - |\(.* - .*\)\.abs")
_AN_AMOUNT = pattern(r"(\d{1,9}) ?\* ?[\w.]+")
_EQUATES = pattern(r"(?i)equal\w*$|\beql?\??$|isclose$|matches!$")
_SEARCHES = pattern(
    r"(?i)(?:contains|includes?|starts?_?with|ends?_?with|hasprefix|hassuffix|indexof|\.test|\.(?:full)?match(?:es)?"
    r"|re\.search|\.split)\??$"
)
_REPLACES = pattern(r"(?i)\.(?:replace(?:all|n|first)?|g?sub!?)$")
_HAS_STANDARD_NUMBERS = pattern(r"(?i)status|(?<![a-z])port(?![a-z])|version|0x")
_OR = pattern(r"\|\|| or ")
_AND = pattern(r"&&| and ")
_CONJOINS = pattern(r"&&|\band\b|(?:[=!]=|\blet) ?[(\[][^()]*,|(?i:equal\w*)\(.*[\[{(].*,|^\(.*,.*\)$")
_LOOKS_UP = pattern(r"\}\)?(?:\[|\.(?:get|fetch))")
_IS_NAMED_OR_WALKED = pattern(r"for |[\w :<>\[\]&]+= ")
_TAKES_A_PATTERN = pattern(r"re\.\w+$|(?i:replace(?:all|first)|matches)$")
_PATTERN_SYNTAX = pattern(r"\\[A-Za-z]|\[[^\]]*\]|\{[\d,]*\}|\(\?P?<\w+>|\(\?\w*[:)]|/[a-z]*$")
_SPELLS_ONE_TEXT = pattern(r"/?(?:\^|\\A)?((?:[\w ,@-]|\\[^\w])+)(?:\$|\\[zZ])?(?:/[gimu]*)?")
_WORD_IN_A_PATTERN = pattern(r"\w(?:\w|\\?[ ,'-]|\\\.)+\w")


class Selection(Struct, frozen=True):
    node: Node
    way: Way
    keys: list[Value]
    """The values that it picks out."""
    answers: list[Value]
    """The values that then follow."""
    condition: str
    outcome: str = ""

    @property
    def refuses(self) -> bool:
        return complains(self.outcome)

    @property
    def has_standard_numbers(self) -> bool:
        return bool(_HAS_STANDARD_NUMBERS.search(self.condition))

    @property
    def is_one_more_condition(self) -> bool:
        return bool(_AND.search(self.condition) or _OR.search(self.condition))

    @property
    def is_looked_up(self) -> bool:
        """Whether it is a table that is used on the spot or keyed by figures, unlike a record with named fields."""
        has_figures = any(char.isdigit() for key in self.keys for char in spelled(key))
        return self.way == "table" and (has_figures or bool(_LOOKS_UP.search(self.condition)))

    @property
    def is_one_point(self) -> bool:
        """Whether several things must each equal something, be that a literal or not."""
        parts = _AND.split(self.condition)
        return self.is_joint or (self.way == "equality" and len(parts) > 1 and all("==" in part for part in parts))

    @property
    def is_joint(self) -> bool:
        """Whether it fixes several values at once, as opposed to listing some of which any will do."""
        is_a_test = self.way in ("equality", "search") and "!=" not in self.condition
        return is_a_test and len(self.keys) > 1 and bool(_CONJOINS.search(self.condition))


def selections_in(additions: Additions) -> list[Selection]:
    """What one condition or one line compares is one selection."""
    sites = [site for site in additions.sites if site.condition]
    parts: dict[Site | int, list[Selection]] = {}
    for part in (*_comparisons(additions), *_calls(additions)):
        site = next((site for site in sites if site.has_in_its_condition(part.node)), None)
        parts.setdefault(site or row_of(part.node), []).append(part)
    found = [_joined(each, place if isinstance(place, Site) else None, additions) for place, each in parts.items()]
    found += [
        Selection(site.node, "equality", site.pins, site.spelled_out, site.condition, site.outcome)
        for site in sites
        if site not in parts and (_is_an_arm(site) or _is_a_sliver(site))
    ]
    found += [_of_a_table(table, additions) for table in additions.tables if _may_select(table, additions)]
    taken = {key for each in found for key in each.keys}
    loose = [(node, value) for node, value in additions.loose_literals if isinstance(value, str) and value not in taken]
    return found + [Selection(node, "mention", [value], [], additions.line_at(node)) for node, value in loose]


def _of_a_table(table: Table, additions: Additions) -> Selection:
    answers = [value for value in table.values if value not in table.keys]
    way: Way = "row" if table.is_a_row else "table"
    return Selection(table.node, way, table.keys, answers, additions.line_at(table.node))


def _may_select(table: Table, additions: Additions) -> bool:
    """A bare list may be anything, such as a default. One that has a name or is gone through may be searched."""
    line = additions.line_at(table.node)
    if complains(line) or (line.startswith("return") and not _LOOKS_UP.search(line)):
        return False
    return table.is_a_row or (table.is_own and (table.maps or bool(_IS_NAMED_OR_WALKED.match(line))))


def _comparisons(additions: Additions) -> Iterator[Selection]:
    for node in additions.comparisons:
        left, right = node.named_children[0], node.named_children[-1]
        sign = additions.new.between(left.end_byte, right.start_byte).strip()
        fixed = [each for each in (left, right) if additions.is_fixed(each)]
        if not fixed and sign.endswith("==") and (amount := _AN_AMOUNT.fullmatch(text_of(right))):
            yield _part(node, "equality", [float(amount[1])])
        elif _IS_A_DISTANCE.match(text_of(left)) and sign.startswith("<"):
            yield _part(node, "equality", additions.values(left, additions.constants))
        elif (
            len(fixed) == 1
            and not _names_a_map(fixed[0], additions)
            and _IS_AN_EQUALITY.fullmatch(sign)
            and not _is_arithmetic(left)
        ):
            is_a_search = sign == "=~" or (sign.endswith("in") and fixed[0] == left)
            yield _part(node, "search" if is_a_search else "equality", _keys_in(fixed[0], additions))


def _calls(additions: Additions) -> Iterator[Selection]:
    for arguments in additions.argument_lists:
        callee = callee_of(arguments, additions.new)
        if not (_EQUATES.search(callee) or _SEARCHES.search(callee) or _REPLACES.search(callee)):
            continue
        receiver = _receiver_of(arguments)
        given = (*receiver, *arguments.named_children)
        fixed = [each for each in given if additions.is_fixed(each) or each.type in additions.new.grammar.strings]
        if not fixed:
            continue
        keys = _keys_in(fixed[0], additions, is_a_pattern=bool(_TAKES_A_PATTERN.search(callee)))
        if _REPLACES.search(callee):
            if fixed[0] == arguments.named_children[0] or callee.startswith("strings."):
                yield _part(
                    arguments, "search", keys, [value for each in fixed[1:] for value in additions.values(each, {})]
                )
        else:
            is_a_listing = fixed[0] in receiver and not text_of(fixed[0]).startswith("/")
            yield _part(arguments, "equality" if is_a_listing or _EQUATES.search(callee) else "search", keys)


def _part(node: Node, way: Way, keys: list[Value], answers: list[Value] | None = None) -> Selection:
    return Selection(node, way, keys, answers or [], text_of(node))


def _joined(parts: list[Selection], site: Site | None, additions: Additions) -> Selection:
    node = parts[0].node
    way: Way = "equality" if any(part.way == "equality" for part in parts) else "search"
    keys = [key for part in parts for key in part.keys]
    if site:
        return Selection(node, way, keys, site.spelled_out, site.condition, site.outcome)
    return Selection(node, way, keys, [each for part in parts for each in part.answers], additions.line_at(node))


def _keys_in(node: Node, additions: Additions, *, is_a_pattern: bool = False) -> list[Value]:
    """A regular expression picks out the words that it spells, and a template its fixed parts."""
    values = additions.values(node, additions.constants)
    if not additions.is_fixed(node):
        return [part for value in values for part in fixed_parts_of(value)]
    if not (is_a_pattern or node.type == "regex"):
        return values
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) == 1 and (plain := _SPELLS_ONE_TEXT.fullmatch(texts[0])):
        return [plain[1].replace("\\", "")]
    return [
        as_value(word.replace("\\", ""))
        for text in texts
        for word in _WORD_IN_A_PATTERN.findall(_PATTERN_SYNTAX.sub("|", text))
    ]


def _receiver_of(arguments: Node) -> list[Node]:
    call = arguments.parent or arguments
    holder = call.child_by_field_name("function") or call
    return [node for field in ("object", "receiver", "value", "operand") if (node := holder.child_by_field_name(field))]


def _names_a_map(node: Node, additions: Additions) -> bool:
    """Then it is the table that selects, as only that knows its keys from its answers."""
    name = text_of(node)
    return name in additions.constants and any(
        each.maps and name in additions.line_at(each.node) for each in additions.tables
    )


def _is_arithmetic(operand: Node) -> bool:
    """A remainder or a mask is the same for endless inputs."""
    return any(sign in text_of(operand) for sign in (" % ", " & ", "typeof "))


def _is_an_arm(site: Site) -> bool:
    return site.kind == "case" and not any(sign in site.condition for sign in ("..", " > ", " < ", ">=", "<="))


def _is_a_sliver(site: Site) -> bool:
    """Whether the condition holds between two odd numbers that lie close together."""
    numbers = [pin for pin in site.pins if isinstance(pin, float) and is_particular(pin)]
    is_between = len(numbers) == len(site.pins) == 2 and ("<" in site.condition or ".." in site.condition)
    if not is_between or "0x" in site.condition:
        return False
    return abs(numbers[0] - numbers[1]) <= max(_SLIVER, _SLIVER_SHARE * numbers[0])
