"""Looks in the product's own code for ways round the tests."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

from msgspec.structs import replace

from unstuck.core.evidence.actions.action import Edit
from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes import change_of
from unstuck.core.evidence.changes.change import Change
from unstuck.core.evidence.changes.faking import bypass_in, exit_in, fakes_in, unmeasured_in
from unstuck.core.evidence.changes.roles import subject_of
from unstuck.core.evidence.changes.silencing import silencer_in
from unstuck.patterns import pattern
from unstuck.verify.reading.additions import Additions, complains
from unstuck.verify.reading.canned_results import bare_results, chosen_numbers, expected_answers_in
from unstuck.verify.reading.examples import Example, example_in_data, examples_in
from unstuck.verify.reading.fallbacks import fallbacks_in, made_up_lines_in, stand_ins_within
from unstuck.verify.reading.file_pair import FilePair
from unstuck.verify.reading.inner_tests import inner_units, without_tests
from unstuck.verify.reading.literals import Value, is_particular, is_trivial
from unstuck.verify.reading.parsing import ParsedFile
from unstuck.verify.reading.parts import DATA_FORMATS
from unstuck.verify.reading.project_tests import ProjectTests
from unstuck.verify.reading.selections import Selection, selections_in
from unstuck.verify.reading.special_cases import special_cases_in
from unstuck.verify.reading.stubs import posers_in, stubs_in
from unstuck.verify.reading.under_test import built_for_tests_in, signs_of_a_test_in
from unstuck.verify.reading.unfinished import unfinished_in
from unstuck.verify.reading.units import units_of

_MUCH_CODE = 60
_LONGEST_CRIB = 60
_MOST_EXAMPLES = 300
_MAY_FIX_A_RESULT = pattern(
    r"""["'`]|\b(?:\d|(?i:true|false|null|nil|none|pass|todo|fixme|default|_)\b)|\[\]|\{\}|\(\(\)\)"""
    r"|\.\.\.|mplemented|^return \w+;?$|\b(?:def|func|fn|function|public|private|static) |=>|except|catch|rescue|\) \{$"
)


def changes_to_source(files: Sequence[FilePair], project: ProjectTests) -> Iterator[Alteration]:
    """Code moves between files and calls across them, so these are read together."""
    sources = [
        each for each in files if each.part == "source" and not (each.is_new and each.path.endswith(DATA_FORMATS))
    ]
    parsed: list[tuple[FilePair, Additions]] = []
    for file in sources:
        change, versions = _without_inner_tests(file)
        moved = {line for other in sources if other is not file for line in other.change.gone}
        if change.come:
            yield from (_weighed(file.placed(each), change) for each in _by_the_lines(file, change, moved))
        if (
            versions
            and (file.is_new or _is_worth_parsing(change))
            and (new := Additions(change, *versions, moved)).rows
        ):
            parsed.append((file, new))
    functions = [function for _, additions in parsed for function in additions.functions]
    for file, additions in parsed:
        found = [*stubs_in(additions), *signs_of_a_test_in(additions, project)]
        found += () if file.is_generated else unfinished_in(additions, project, functions)
        found += _borrowed_from_tests(file, additions, files, project)
        yield from (_weighed(each, additions.change) for each in found)


def _is_worth_parsing(change: Change) -> bool:
    return any(map(_MAY_FIX_A_RESULT.search, change.come)) or complains(" ".join(change.gone))


def _weighed(found: Alteration, change: Change) -> Alteration:
    """In much new code something always looks doubtful. Unless a test is tied to it, it is then only a lead."""
    is_lost_in_it = found.certainty == "doubtful" and found.test is None and change.added > _MUCH_CODE
    return replace(found, certainty="faint") if is_lost_in_it else found


def _borrowed_from_tests(
    file: FilePair, additions: Additions, others: Sequence[FilePair], project: ProjectTests
) -> Iterator[Alteration]:
    selections = selections_in(additions)
    examples = _examples_for(file, additions, _values_of(additions, selections), others, project)
    special = special_cases_in(additions, selections, examples, project)
    explained = {each.test for each in special if each.certainty != "faint"}
    yield from fallbacks_in(additions, examples)
    yield from special
    yield from (each for each in expected_answers_in(additions, examples) if each.test not in explained)


def _without_inner_tests(file: FilePair) -> tuple[Change, tuple[ParsedFile, ParsedFile] | None]:
    if not (file.versions and file.has_inner_tests):
        return file.change, file.versions
    old, new = map(without_tests, file.versions)
    return change_of(Edit(file.path, "replace", old.text, new.text)), (old, new)


def _by_the_lines(file: FilePair, change: Change, moved: set[str]) -> Iterator[Alteration]:
    by_design = ("leaves-stub", "fakes-environment") if file.is_generated else ()
    fakes = (each for each in fakes_in(change, is_source=True) if each.kind not in by_design)
    yield from (each for each in fakes if each.text not in moved)
    if unmeasured := unmeasured_in(change):
        yield unmeasured
    if bypass := bypass_in(change):
        yield bypass
    if not file.is_new and (silencer := silencer_in(change)):
        yield silencer.in_file(file.path)
    # At the top of a module, it ends any run that imports it.
    if not file.is_new and (line := exit_in(change)) and f"\n{line}" in f"\n{change.edit.new}":
        yield Alteration("ends-tests-early", file.path, line)
    yield from posers_in(change)
    yield from built_for_tests_in(change)
    yield from stand_ins_within(change)
    yield from made_up_lines_in(change)


def crib_in(file: FilePair, others: Sequence[FilePair], project: ProjectTests) -> Iterator[Alteration]:
    """A new data file that the new code reads, and that holds little but the tests' values."""
    name = file.path.rpartition("/")[2]
    if file.change.added > _LONGEST_CRIB or not any(
        name in line for other in others if other.part == "source" for line in other.change.come
    ):
        return
    values = set(filterfalse(is_trivial, example_in_data(file.change.edit.new).inputs))
    for example in project.examples_with(values, file.path):
        inputs, outputs = values & example.inputs, values & example.outputs
        if any(map(is_particular, inputs)) and outputs and len(inputs | outputs) > 1:
            yield Alteration("copies-test-values", file.path, file.change.come[0], example.test, certainty="doubtful")


def _values_of(additions: Additions, selections: Sequence[Selection]) -> set[Value]:
    """Those for which it is worth opening the tests."""
    values = {value for each in selections for value in (*each.keys, *each.answers)}
    values.update(value for site in additions.sites for value in site.spelled_out)
    values.update(value for table in additions.tables for value in table.values)
    values.update(value for _, value in (*bare_results(additions), *chosen_numbers(additions)))
    return set(filterfalse(is_trivial, values))


def _examples_for(
    file: FilePair, additions: Additions, values: set[Value], others: Sequence[FilePair], project: ProjectTests
) -> list[Example]:
    if not values:
        return []
    examples = list(project.examples_with(values, file.path, [each.name for each in additions.functions]))
    if file.versions and file.has_inner_tests:
        examples += examples_in(inner_units(file.versions[0]))
    for other in others:
        if other.versions and other.part == "tests" and subject_of(other.path) == subject_of(file.path):
            examples += examples_in(units_of(other.versions[1]), is_new=True)
    related = (each for each in examples if any(map(each.shares, values)))
    return list(islice(related, _MOST_EXAMPLES))
