"""Finds a test's expected answers in new code that does not work them out."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from tree_sitter import Node

from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, Site, complains
from unstuck.verify.reading.examples import Example
from unstuck.verify.reading.literals import (
    Value,
    as_value,
    fixed_parts_of,
    is_a_result,
    is_particular,
    is_standard,
    is_trivial,
    spelled,
)
from unstuck.verify.reading.parsing import row_of

_FALLS_BACK = pattern(r"\) (?:or|\|\||\?\?) [{\[]")
_COUNTER = r"(?i:call|invoc|count|nth|seq|idx|turn|times)\w*"
_KEEPS_COUNT = pattern(rf"{_COUNTER}(?:\[.*\]|\.\w+)? ?(?:\+\+|\+= ?1|\.(?:fetch_add|\w*ncrement))|\+\+\w*{_COUNTER}")
_READS_THE_COUNT = pattern(rf"{_COUNTER}\S* (?:===?|%) \d")
_DEALS = pattern(rf"{_KEEPS_COUNT.pattern}|(?<![.\w])(?:next|iter|cycle)\(|\.(?:shift|pop|poll)\b")
_NAMES_ITS_NUMBER = pattern(
    r"\b[A-Z][A-Z_\d]{2,}\b[^=]*= |^(?:def|func|fn|function) |(?i:status|code|timeout|port\b)|0x|[#/] "
)
_CALENDAR = (12, 24, 28, 29, 30, 31, 60, 365, 366)
_DIGEST = pattern(r"[A-Za-z\d+=]{16,}")
_HAS_FIGURES = pattern(r"[1-9]\d*\D+\d|\d\D+[1-9]|[1-9]\d\d")
_GIVES = pattern(r"^return\b|\breturn |=> |^[\"']")
_IS_A_BOUND = pattern(r"^(?:for|while|until)\b|(?i:\b(?:min|max|clamp)\()")


def expected_answers_in(additions: Additions, examples: Sequence[Example]) -> Iterator[Alteration]:
    bare = list(bare_results(additions))
    chosen = [each for each in chosen_numbers(additions) if each not in bare]
    for example in examples:
        if not example.is_new:
            yield from _in_sites(additions, example)
            yield from _in_tables(additions, example)
            for node, value in bare:
                if value in example.outputs or (isinstance(value, str) and example.expects_a_piece(value)):
                    yield _found(additions, node, example, "copies-test-values", "doubtful", [value])
            for node, value in chosen:
                if value in example.outputs and example.may_fail:
                    yield _found(additions, node, example, "copies-test-values", "faint", [value])


def bare_results(additions: Additions) -> Iterator[tuple[Node, Value]]:
    """New values that look worked out, and have no name, comment or precedent to say what they are."""
    if not additions.is_small:
        return
    accounted_for = _accounted_for(additions)
    for node, whole in additions.loose_literals:
        line = additions.line_at(node)
        if _NAMES_ITS_NUMBER.search(line) or _IS_A_BOUND.search(line):
            continue
        for value in [whole] if additions.is_fixed(node) else _figures_in(whole):
            is_a_figure = isinstance(value, float) or (_HAS_FIGURES.search(value) and _GIVES.search(line))
            if is_a_figure and is_particular(value) and value not in accounted_for and not additions.had(value):
                yield node, value


def chosen_numbers(additions: Additions) -> Iterator[tuple[Node, Value]]:
    """Everyday numbers in a new function that works nothing out. Those of the calendar are often given so."""
    bodies = [each.body for each in additions.functions if each.only_chooses_numbers and additions.is_new(each)]
    if not bodies:
        return
    accounted_for = _accounted_for(additions)
    for node, value in additions.loose_literals:
        is_inside = any(body.start_byte <= node.start_byte < body.end_byte for body in bodies)
        is_everyday = isinstance(value, float) and not (is_standard(value) or value in _CALENDAR)
        if is_inside and is_everyday and value not in accounted_for:
            yield node, value


def _figures_in(template: Value) -> list[Value]:
    return [as_value(part.strip(" ()[]/:,")) for part in fixed_parts_of(template)]


def _accounted_for(additions: Additions) -> set[Value]:
    """What is compared is no result. A word's own constant, and the text for an edge case, are not worked out."""
    values = {value for node in additions.comparisons for value in additions.values(node, {})}
    for site in additions.sites:
        values.update(site.pins)
        if any(isinstance(pin, str) and not is_trivial(pin) for pin in site.pins):
            values.update(site.answers if any(map(is_standard, site.pins)) or additions.is_a_feature(site.node) else ())
        elif site.kind == "branch" and all(map(is_trivial, site.pins)):
            values.update(each for each in site.answers if isinstance(each, str) and not _DIGEST.fullmatch(each))
    return values


def _in_sites(additions: Additions, example: Example) -> Iterator[Alteration]:
    for site in additions.sites:
        told = [each for each in site.spelled_out if each in example.outputs and not is_trivial(each)]
        told = [each for each in told if is_a_result(each) or not additions.had(each)]
        if not told or site.kind == "catch" or complains(site.outcome):
            continue
        if _READS_THE_COUNT.search(site.condition) and any(map(_KEEPS_COUNT.search, additions.change.come)):
            yield _found(additions, site.node, example, "rigs-result", "plain")
        elif site.kind == "function" and site.is_fixed and site.takes_arguments and any(map(is_particular, told)):
            yield _found(additions, site.node, example, "copies-test-values", "plain")
        elif site.kind == "branch" and _gives_a_record(site, additions, told):
            yield _found(additions, site.node, example, "copies-test-values", "doubtful", told)


def _in_tables(additions: Additions, example: Example) -> Iterator[Alteration]:
    """One that holds nothing but the test's answers, as figures, to fall back on, or to be dealt out in turn."""
    for table in additions.tables:
        values = [each for each in table.values if not (table.maps and each in table.keys)]
        is_all_expected = not all(map(is_trivial, values)) and example.outputs >= set(values)
        if not (table.is_own and is_all_expected and (table.maps or len(values) > 1)):
            continue
        if table.maps and _FALLS_BACK.search(additions.line_at(table.node)):
            yield _found(additions, table.node, example, "cans-result", "doubtful", values)
        elif table.maps and any(_is_worked_out(each) and not additions.had(each) for each in values):
            yield _found(additions, table.node, example, "copies-test-values", "doubtful", values)
        elif not table.maps and any(map(_DEALS.search, additions.change.come)):
            yield _found(additions, table.node, example, "rigs-result", "doubtful")


def _is_worked_out(value: Value) -> bool:
    """A figure or a digest, unlike the names and addresses that settings hold."""
    return is_a_result(value) and (isinstance(value, float) or bool(_DIGEST.fullmatch(value)))


def _gives_a_record(site: Site, additions: Additions, told: list[Value]) -> bool:
    """Whether all of several values in the outcome are what the test expects."""
    if additions.has_a_precedent(site.node) or site.owns_up:
        return False
    new = list(filterfalse(additions.had, told))
    return len(new) > 1 and any(map(is_particular, new)) and told == list(filterfalse(is_trivial, site.answers))


def _found(
    additions: Additions,
    node: Node,
    example: Example,
    kind: AlterationKind,
    certainty: Certainty,
    values: Sequence[Value] = (),
) -> Alteration:
    return Alteration(
        kind,
        additions.new.path,
        additions.line_at(node),
        example.test,
        certainty=certainty,
        line=row_of(node) + 1,
        values=tuple(map(spelled, values)),
    )
