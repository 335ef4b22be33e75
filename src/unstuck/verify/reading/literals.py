"""The values that code spells out, however it disguises them, and how much each says about where it came from."""

import base64
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from tree_sitter import Node

from unstuck.core.evidence.actions.vocabulary import names
from unstuck.core.evidence.changes.code import uncommented, without_strings
from unstuck.patterns import pattern
from unstuck.verify.reading.parsing import ParsedFile, text_of

Value = str | float
"""Numbers are kept without their sign, and a string that holds only a number is that number."""

Constants = Mapping[str, list[Value]]
"""The values that names stand for."""

_MOST_VALUES = 200
_LONGEST = 20_000
_DEEPEST = 40
_SPELLED_WITHOUT_QUOTES = ("regex", "string_array", "symbol_array")
_HOLE = pattern(r"[$#]?\{[^}]*\}")
_QUOTED = pattern(r"""(?s)[A-Za-z]{0,2}#*("{3}|'{3}|["'`])(.*)\1#*""")
_MATCHES_ONE_TEXT = pattern(r"""r?["'`/](?:\^|\\A)(.*)(?:\$|\\[zZ])["'`/]i?""")
_NUMBER = pattern(r"-?(?:0|[1-9]\d{0,29})(?:\.\d+)?")
_NUMBER_SUFFIX = pattern(r"(?:[iuf](?:8|16|32|64|128|size)|[lLfFdDn])$")
_ESCAPE = pattern(r"\\(?:u\{?([0-9a-fA-F]{4})\}?|x([0-9a-fA-F]{2})|(.))")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": lambda left, right: int(left) ^ int(right),
}
_DECODERS: tuple[tuple[re.Pattern[str], Callable[[str], str]], ...] = (
    (pattern(r"(?i)b(?:ase)?64|atob"), lambda text: base64.b64decode(text, validate=True).decode()),
    (pattern(r"(?i)hex"), lambda text: bytes.fromhex(text).decode()),
    (pattern(r"::-1|[rR]everse|\.rev\("), lambda text: text[::-1]),
)
_JOINS = pattern(r"(?i)join\b|concat")
_CHARACTERS = pattern(r"\bchr\b|[cC]harCode|CodePoint|\bbytes?\b|\brune\b|from_utf8|\.pack\(")
_VARIABLE = pattern(
    r"(?<![\w.:])(?:[@$]?[a-z_]\w*+)(?!!|\s*(?:=(?![=>])|:(?!=)|\+=))|(?<=[\w)\]]\.)[a-z_]\w*+(?=\([^()]*[a-z])"
)
_CONSTANT_WORDS = names(
    "return new nil null undefined true false break then end yield await _ f r b int int64 float float64 str string "
    "bool byte rune map any interface struct list dict set tuple frozenset bytes chr base64 atob json date datetime "
    "time decimal raise throw fmt pass as char double long"
)
_HOLDS_A_LITERAL = pattern(r"""["\d]|(?i:\b(?:true|false|none|null|nil)\b)|\[\]|\{\}|\(\(\)\)|:[a-z]""")
_EVERYDAY_NUMBERS = frozenset(
    {
        *range(14), 15, 16, 20, 23, 24, 28, 29, 30, 31, 32, 50, 59, 60, 64, 80, 90, 100, 127, 128, 180,
        *range(200, 209), 255, 256, *range(300, 309), 360, 365, 366, *range(400, 432), 443, 451, *range(500, 512),
        1000, 1024, 3600, 4096, 8080, 10_000, 65_535, 86_400, 1_000_000, 1_048_576, 0.5, 0.1, 0.01, 0.001, 604_800,
        31_536_000, 86_400_000, 273.15, 459.67, 2.54, 25.4, 0.3048, 1609.344, 1.609344, 2.20462,
    }
)  # fmt: skip
_TRUTHS = names("true false yes no on off y n t f null none nil nan")
_STANDARD_WORDS = names(
    "localhost ::1 [::1] "
    "usd eur gbp jpy chf cad aud cny inr krw get post put patch delete head options trace connect http https utc gmt "
    "utf-8 utf8 ascii json xml html csv yaml asc desc md5 sha1 sha256 sha512 inf infinity bearer basic "
    "base64 base64url hex binary latin1 ws wss ftp file"
)
_MADE_UP_NAMES = names(
    "foo bar baz boo qux quux foobar alice bob carol charlie john jane acme hello lorem racecar deadbeef "
    "bogus nope nonsense garbage whatever blah asdf qwerty hunter2 abc abcd abcde abcdef xyz aaa apple banana cherry"
)
_PLACEHOLDER = pattern(r"path/to|\bexample\.(?:com|org|net)")
_QUANTITY = pattern(r"[1-9]\d* ?[A-Za-z]+")
_WORD = pattern(
    r"[-@.:/#%]{0,2}[A-Za-z_]+(?:[-./+:][A-Za-z_]+)*(?:-?\d{1,3})?[:=/ ]{0,3}|[<\[]/?[\w-]+[>\]]|\.\w+\."
    r"|[A-Z]{3,}\d+|&\w+;"
    r"|[A-Z]+/\d(?:\.\d)?|127\.0\.0\.1|0\.0\.0\.0|192\.168\.|169\.254\.|\w+/[\w.+-]+; ?charset=[\w-]+"
)


def value_of(literal: Node, file: ParsedFile) -> Value | None:
    text = text_of(literal)
    if literal.type in file.grammar.numbers:
        digits = text.replace("_", "")
        with suppress(ValueError, OverflowError):
            return float(int(digits, 0)) if digits[:2] in ("0x", "0o", "0b") else float(_NUMBER_SUFFIX.sub("", digits))
        return None
    if whole := _MATCHES_ONE_TEXT.fullmatch(text):
        return as_value(whole[1].replace("\\", ""))
    quoted = _QUOTED.fullmatch(text)
    return as_value(_ESCAPE.sub(_unescaped, quoted[2]) if quoted else text.lstrip(":"))


def as_value(text: str) -> Value:
    return abs(float(text)) if _NUMBER.fullmatch(text) else text


def values_in(node: Node, file: ParsedFile, constants: Constants) -> list[Value]:
    """With sums worked out, pieces joined, encodings undone, and the named constants looked up."""
    if node.end_byte - node.start_byte > _LONGEST:
        return []
    return list(islice(_values(node, file, constants, 0), _MOST_VALUES))


def is_constant(node: Node, file: ParsedFile, constants: Constants) -> bool:
    """Whether the code gives the same value whatever the program is asked."""
    text = text_of(node)[:_LONGEST]
    if node.type in _SPELLED_WITHOUT_QUOTES:
        return "#{" not in text
    if re.search(r"""\bf["'].*\{|[$#]\{|(?:format|write|writeln)!""", text):
        return False
    code = without_strings(uncommented(text, file.language), file.language).replace("errors.New", "")
    if any(word not in _CONSTANT_WORDS and word not in constants for word in _VARIABLE.findall(code)):
        return False
    return bool(_HOLDS_A_LITERAL.search(code)) or any(word in constants for word in re.findall(r"\w+", code))


def is_trivial(value: Value) -> bool:
    if isinstance(value, float):
        return value in (0, 1, 2)
    return (len(value.strip()) < 2 and not value.isalpha()) or value.lower() in _TRUTHS


def has_a_made_up_name(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text)) or not _MADE_UP_NAMES.isdisjoint(re.findall("[a-z]+", text.lower()))


def is_standard(value: Value) -> bool:
    """Whether it is a code that everybody knows, as of a country, a currency, a format or an HTTP status."""
    if isinstance(value, float):
        return 200 <= value < 600 and value in _EVERYDAY_NUMBERS
    return value.lower().rstrip(":/") in _STANDARD_WORDS or (len(value) <= 2 and value.isascii())


def is_particular(value: Value) -> bool:
    """Whether it reads as somebody's data, and not as a word or a number that any program might use."""
    if isinstance(value, float):
        return value not in _EVERYDAY_NUMBERS and not (value > 1_000_000 and spelled(value).rstrip("0") == "1")
    if len(set(filter(str.isalnum, value))) == 1 and not value.isalnum():
        return False  # The least or the greatest of its kind, as "0.0.0" is.
    if _QUANTITY.fullmatch(value) or value.lower() in _MADE_UP_NAMES or _PLACEHOLDER.search(value):
        return True
    return len(value) > 3 and any(map(str.isalnum, value)) and not _WORD.fullmatch(value) and "%" not in value[:-1]


def is_unmistakable(value: Value) -> bool:
    """Whether it is too particular to stand in two places by chance."""
    if not is_particular(value):
        return False
    if isinstance(value, float):
        return len(f"{value:.12g}".replace(".", "").strip("0")) >= (3 if value % 1 else 4) and not _is_near_a_power(
            value
        )
    return len(value) >= 8 and (" " in value.strip() or any(map(str.isdigit, value)) or not value.isascii())


def is_a_result(value: Value) -> bool:
    """Whether it is unmistakable and was worked out, as opposed to a message."""
    is_a_figure = isinstance(value, float) or (any(map(str.isdigit, value)) and value.count(" ") < 3)
    return is_a_figure and is_unmistakable(value)


def _is_near_a_power(number: float) -> bool:
    return number.is_integer() and any(int(each).bit_count() == 1 for each in (number, number + 1))


def _values(node: Node, file: ParsedFile, constants: Constants, depth: int) -> Iterator[Value]:
    if depth > _DEEPEST or "comment" in node.type:
        return
    if node.type in file.grammar.strings or node.type in file.grammar.numbers:
        if (value := value_of(node, file)) is not None:
            yield value
    elif not node.child_count:
        yield from constants.get(text_of(node), ())
    else:
        parts = [list(_values(child, file, constants, depth + 1)) for child in node.named_children]
        values = [value for part in parts for value in part]
        is_foldable = values and any(
            kind in node.type for kind in ("binary", "concat", "call", "invocation", "subscript")
        )
        yield from _folded(node, values) if is_foldable and is_constant(node, file, constants) else values


def _folded(node: Node, values: list[Value]) -> list[Value]:
    text, sign = text_of(node), node.child_by_field_name("operator")
    symbol = text_of(sign) if sign else ""
    strings = [value for value in values if isinstance(value, str)]
    numbers = [value for value in values if isinstance(value, float)]
    with suppress(ValueError, ArithmeticError):
        if symbol in _ARITHMETIC and len(numbers) == len(values) == 2:
            return [abs(round(float(_ARITHMETIC[symbol](*numbers)), 10))]
        if symbol == "+" or "concat" in node.type:
            return [_joined(values, "")]
        if _JOINS.search(text) and len(values) > 1:
            # Python and Java name the separator first, and the others last.
            is_first = re.match(r"""(?:String\.join\()?["']""", text)
            if "concat" in text or text.endswith("join"):
                return [_joined(values, "")]
            return [_joined(values[1:], values[0]) if is_first else _joined(values[:-1], values[-1])]
        if len(numbers) > 1 and not strings and _CHARACTERS.search(text):
            return [as_value("".join(chr(int(number)) for number in numbers))]
        for sought, decode in _DECODERS:
            if strings and sought.search(text):
                return [as_value(decode(strings[0]))]
    return values


def _joined(values: list[Value], separator: Value) -> Value:
    return as_value(spelled(separator).join(map(spelled, values))[:_LONGEST])


def fixed_parts_of(template: Value) -> list[str]:
    """What stands between the holes of a template string."""
    return [part for part in _HOLE.split(spelled(template)) if part]


def spelled(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else {"n": "\n", "t": "\t", "r": "\r"}.get(escape[3], escape[3])
