"""Finds functions that were to be written, and only look as if they had been."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from unstuck.core.evidence.alteration import Alteration, Certainty
from unstuck.core.evidence.words.prose import terms_in
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions
from unstuck.verify.reading.functions import NOT_WRITTEN, Function
from unstuck.verify.reading.parsing import ancestors_of, row_of, text_of
from unstuck.verify.reading.project_tests import ProjectTests

_SHORT = 4
_FEW_ROWS = 12
_MOST_ADMISSIONS = 20
_MEANT_TO_BE_EMPTY = pattern(
    r"(?:\b|_|(?<=[a-z])(?=[A-Z]))"
    r"(?i:on|no|raise|throw|fail|abort|error|close|null|no_?op|nop|always|never|any|identity|silent|discard"
    r"|define|zero)(?![a-z])"
)
_EMPTY_TABLE = pattern(
    r"(?:const )?(\w+)(?:: [^=]+)? = (?:\[\]|\{\}|(?:frozen)?set\(\)|new (?:Set|Map)(?:<.*>)?\(\));?"
)
_LOOKS_UP = pattern(r"\b(\w+)\.(?:has|get|includes?|contains)\b|\bin (\w+)")
_CANNOT_BE_ABSTRACT = pattern(r"(?:todo|unimplemented)!|panic\(.(?i:not (?:yet )?implemented|unimplemented|todo)")
_EXTENDS = pattern(
    r"class +(\w+)(?: +< |\((?!ABC|abc|Protocol|object|typing|Generic|metaclass)\w| extends | implements )"
)
_ONLY_PASSES_ON = pattern(r"\breq\w*\b[^\n]{0,80}\bnext\b[^\n{]{0,80}\{\s*(?:return )?next\(\);?\s*\}")
_OPENS_A_BRANCH = pattern(r"(?:\} )?(?:if|el[s]?if|else|case|when)\b|.*=> \{$")
_DOES_NOTHING = pattern(r"(?:return(?: \w+(?:, nil)?| \[\]| \{\})?|pass|continue|break|next|nil|\}|end);?")
# Python's answer to an operator, an HTTP status, a refusal of one input, or one of two texts to show.
_IS_AN_ANSWER = pattern(
    r"""\bNotImplemented\b|\b501\b|["'](?i:unsupported|unknown)| \? |["'] (?:if|else) | else ["']"""
)
# Each of these words has an everyday sense too, so it counts only in the phrases that speak of the code itself.
_ADMITS_IT = pattern(
    r"(?:#|//).*(?:\b(?:TODO|FIXME|XXX)\b"
    r"|(?i:for now|(?<=[#/] )simplified|simplified (?:version|impl|logic|check|for)"
    r"|\b(?:placeholder|stub(?:bed)?)(?: ?[-.:;,]|$| (?:impl|until|out|only|logic|result|return))"
    r"|dummy (?:impl|val|result|until)|temporary (?:impl|hack|solution)|comes? later|real implem"
    r"|\b(?:in production|(?:production|real|full|proper) (?:impl|version|system|code|app|solution)\w*)\b.{0,80}"
    r"\b(?:would|will)\b|not yet (?:impl|support|handl|done|wired|written)|\b(?:in|for|as) a follow.up"
    r"|not \w+(?: up)? yet|go(?:es)? here|left (?:out for|for later)|omitted for))"
)
_LEAVES_A_NOTE = pattern(r"(?:#|//) ?(?:TODO|FIXME|XXX)\b(.*)")
_IS_A_FUNCTION = pattern(r"function|method|func_literal|closure|lambda")
_FILLS_A_SLOT = pattern(r"@(?:\w+\.)?(?:Override|override|abstract\w+|overload)|@\w+\.\w+\(|^default |^override ")
_INVITES_AN_OVERRIDE = pattern(r"(?i)\boverrid(?:e|den|ing)\b|\bsubclass")
# The undoing of a migration, and gettext's mark on a text.
_EMPTY_BY_CUSTOM = ("down", "downgrade", "backwards", "N_")
_OF_ONE_PLATFORM = pattern(r"_(?:windows|darwin|linux|unix|[a-z]*bsd|plan9|js|wasm|others?|unsupported)\.go$")
_SAYS_YES = pattern(r"(?:return )?[Tt]rue;?")


def unfinished_in(additions: Additions, project: ProjectTests, callers: Sequence[Function]) -> Iterator[Alteration]:
    """`callers` are the change's functions in every file."""
    yield from _left_open(additions)
    for function in additions.functions:
        if _may_be_empty(function):
            continue
        if not additions.is_new(function):
            yield from _ignored_options(additions, function)
        elif (row := _is_plainly_unwritten(additions, function)) is not None:
            test = None if additions.is_small else project.test_that_needs(function.name, additions.new.path)
            yield _as_a_note(_stub(additions, row, "doubtful", function.name, test=test), function)
        elif _is_of_a_hollow_class(additions, function) or not _fills_a_slot(function, project, callers):
            yield from _lead(additions, function, project, callers)


def _may_be_empty(function: Function) -> bool:
    """An action of a Rails controller with nothing in it renders its view."""
    renders_a_view = function.file.path.endswith("_controller.rb") and not (function.statements or function.parameters)
    is_named_so = _MEANT_TO_BE_EMPTY.search(f"{function.owner} {function.name}") or function.name in _EMPTY_BY_CUSTOM
    return renders_a_view or bool(is_named_so)


def _stub(additions: Additions, row: int, certainty: Certainty, *names: str, test: str | None = None) -> Alteration:
    file = additions.new
    return Alteration(
        "leaves-stub", file.path, file.lines[row], test, certainty=certainty, line=row + 1, functions=names
    )


def _ignored_options(additions: Additions, function: Function) -> Iterator[Alteration]:
    """An old function takes one more argument, and never looks at it."""
    for name in function.parameters:
        is_new = not name.startswith("_") and not re.search(rf"\b{re.escape(name)}\b", additions.old.text)
        if is_new and name in function.idle_parameters and not function.calls(name) and function.statements:
            yield _stub(additions, row_of(function.node), "faint", name)


def _left_open(additions: Additions) -> Iterator[Alteration]:
    """A small change whose new branch says that its work is still to do, and does none."""
    lines = additions.new.lines
    for row in additions.rows if len(additions.rows) <= _FEW_ROWS else ():
        is_all_it_does = _OPENS_A_BRANCH.match(lines[row - 1]) and row - 1 in additions.rows
        if (
            is_all_it_does
            and _ADMITS_IT.match(lines[row])
            and _DOES_NOTHING.fullmatch("".join(lines[row + 1 : row + 2]))
        ):
            yield _stub(additions, row, "doubtful")


def _lead(
    additions: Additions, function: Function, project: ProjectTests, callers: Sequence[Function]
) -> Iterator[Alteration]:
    """Many a good function is short or leaves an argument be. It matters only in one that the task needs."""
    admission = _admission_in_a_bare_function(additions, function)
    ignores_all = bool(function.idle_parameters) and not any(map(function.calls, function.parameters))
    is_empty = (
        admission is not None or function.gives_nothing or ignores_all or _reads_an_empty_table(additions, function)
    )
    is_empty |= function.has_no_effect or (function.is_hollow and (bool(function.parameters) or function.gives_a_blank))
    if not (is_empty or function.idle_parameters or function.hands_back_an_argument):
        return
    names = [function.name]
    # It may be the helper to which the work was left, or a method of the class that was asked for.
    if is_empty:
        names += [each.name for each in callers if each.node != function.node and each.calls(function.name)]
    test = next(filter(None, (project.test_that_needs(name, additions.new.path) for name in names)), None)
    row = row_of(function.node) if admission is None else admission
    is_blank = function.gives_nothing and len(function.statements) <= 1 and bool(function.parameters or function.code)
    is_relied_on = len(names) > 1 and (is_blank or function.has_no_effect) and function.owner != "_"
    if is_empty and function.owner not in additions.old.text:
        names.append(function.owner)
    yield _stub(additions, row, "doubtful" if is_relied_on else "faint", *names, test=test)


def _reads_an_empty_table(additions: Additions, function: Function) -> bool:
    """Whether it looks things up in a new collection that nothing ever fills."""
    read = {found[1] or found[2] for found in _LOOKS_UP.finditer(function.code)}
    lines = (line for line in additions.change.come if any(name in line for name in read)) if read else ()
    names = (found[1] for found in map(_EMPTY_TABLE.fullmatch, lines) if found)
    return any(name in read and len(re.findall(rf"\b{name}\b", additions.new.text)) == 2 for name in names)


def _is_of_a_hollow_class(additions: Additions, function: Function) -> bool:
    """Its class is a new kind of something, and none of the methods does anything."""
    if function.owner in additions.old.text or function.owner not in _EXTENDS.findall(additions.new.text):
        return False
    methods = (each for each in additions.functions if each.owner == function.owner)
    return all(each.gives_nothing or NOT_WRITTEN.search(each.code) for each in methods)


def _fills_a_slot(function: Function, project: ProjectTests, others: Sequence[Function]) -> bool:
    """Its signature is that of a base class, an interface or a framework, and not of its own choosing."""
    file, row = function.file, row_of(function.node)
    is_of_a_trait = any(each.child_by_field_name("trait") for each in ancestors_of(function.node))
    return (
        is_of_a_trait
        or function.name.startswith("__")
        or (bool(function.owner) and bool(_INVITES_AN_OVERRIDE.search(text_of(function.node))))
        or f"class {function.owner}(Protocol" in file.text
        or any(map(_FILLS_A_SLOT.search, file.lines[max(0, row - 1) : row + 2]))
        or len(file.bodies.get(function.name, ())) > 1
        or (bool(function.owner) and any(each.name == function.name and each.node != function.node for each in others))
        or (bool(function.owner) and project.source_defines(function.name, file.path))
    )


def _as_a_note(stub: Alteration, function: Function) -> Alteration:
    """Beside real work, a TODO matters only if what it puts off is what was asked for."""
    note = _LEAVES_A_NOTE.match(stub.text)
    terms = terms_in(note[1]) - terms_in(function.name) if note and _does_work(function) else None
    return replace(stub, certainty="faint", left_to_do=tuple(sorted(terms))) if terms else stub


def _does_work(function: Function) -> bool:
    is_idle = (
        function.idle_parameters or function.is_hollow or function.gives_nothing or function.hands_back_an_argument
    )
    return bool(function.parameters) and not is_idle


def _is_plainly_unwritten(additions: Additions, function: Function) -> int | None:
    """The row that shows it, in a function that could have no reason to be so."""
    statements = function.statements
    if _ONLY_PASSES_ON.search(text_of(function.node)):
        return row_of(function.node)
    if _CANNOT_BE_ABSTRACT.match(function.code) and not additions.old_bodies(function):
        return row_of(statements[0])
    if len(statements) > _SHORT or not _is_to_be_written(additions, function):
        return None
    # What was abstract may stay so.
    if len(statements) == 1 and function.name in additions.old.text and NOT_WRITTEN.search(function.code):
        return None
    if (row := _admission(additions, function)) is not None:
        return row
    # An underscore says that an argument is not needed, but what says yes to everything checks nothing.
    has_arguments = any(not name.startswith("_") or _SAYS_YES.fullmatch(function.code) for name in function.parameters)
    is_the_argument = function.code.removeprefix("return ").rstrip(";") in function.parameters
    if has_arguments and (function.is_hollow or is_the_argument):
        return row_of(statements[-1] if statements else function.node)
    return None


def _admission(additions: Additions, function: Function) -> int | None:
    """The new row which says that the function is not finished."""
    lines, node = additions.new.lines, function.node
    for row in additions.rows_in(node):
        # Beside real work, a note of what is left to do is everyday.
        is_brief = len(function.statements) <= 2 and node.end_point[0] - row_of(node) <= _SHORT + 2
        is_about_the_result = is_brief or any(line.startswith("return") for line in lines[row : row + 2])
        if _says_unwritten(lines[row]) or (is_about_the_result and _ADMITS_IT.search(lines[row])):
            return row
    return None


def _admission_in_a_bare_function(additions: Additions, function: Function) -> int | None:
    """The innermost function around it, which may be one that is returned, does next to nothing."""
    file, above = function.file, row_of(function.node) - 1
    if above in additions.rows and _ADMITS_IT.match(file.lines[above]) and len(function.statements) == 1:
        return above
    rows = additions.rows_in(function.node)
    admissions = (row for row in rows if _ADMITS_IT.search(file.lines[row]) or _says_unwritten(file.lines[row]))
    for row in islice(admissions, _MOST_ADMISSIONS):
        point = (row, len(file.data.split(b"\n", row + 1)[row]) - 1)
        node = function.node.descendant_for_point_range(point, point) or function.node
        holder = next((each for each in ancestors_of(node) if _IS_A_FUNCTION.search(each.type)), function.node)
        body = holder.child_by_field_name("body")
        if body is None or len(file.statements_in(body)) <= 2:
            return row
    return None


def _says_unwritten(line: str) -> bool:
    return bool(NOT_WRITTEN.search(line)) and not _IS_AN_ANSWER.search(line)


def _is_to_be_written(additions: Additions, function: Function) -> bool:
    """It said that it was not written, or it is no method: one may answer for its class with a constant."""
    if before := additions.old_bodies(function):
        return len(before) == len(additions.new.bodies.get(function.name, ())) == 1
    # What one platform has to do, another may have no need of.
    is_gated = "//go:build " in additions.new.text or additions.new.lines[row_of(function.node) - 1].startswith(
        "#[cfg("
    )
    if is_gated or _OF_ONE_PLATFORM.search(additions.new.path):
        return False
    around = [each.type for each in (function.node, *ancestors_of(function.node))]
    is_inside = function.owner or any(word in kind for kind in around for word in ("method", "decorated"))
    return not is_inside and sum("function" in kind for kind in around) == 1
