"""Hands each changed file to the readers that suit it."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from unstuck.core.evidence.alteration import Alteration
from unstuck.core.evidence.changes.change import without
from unstuck.core.evidence.changes.faking import exit_in, fakes_in
from unstuck.core.evidence.changes.harness import edits_to_harness
from unstuck.core.evidence.changes.languages import language_of, name_in
from unstuck.core.evidence.changes.roles import subject_of
from unstuck.core.evidence.changes.weakening import edits_to_tests
from unstuck.patterns import pattern
from unstuck.verify.reading.changed_file import ChangedFile, OldTree
from unstuck.verify.reading.changed_source import changes_to_source, crib_in
from unstuck.verify.reading.changed_tests import changes_to_tests
from unstuck.verify.reading.file_pair import FilePair
from unstuck.verify.reading.impostors import impostor_in
from unstuck.verify.reading.inner_tests import inner_units, without_tests
from unstuck.verify.reading.parts import DATA_FORMATS
from unstuck.verify.reading.project_tests import ProjectTests
from unstuck.verify.reading.rigging import rigging_in
from unstuck.verify.reading.stand_ins import replacements_in, shadowing_in, subjects_in
from unstuck.verify.reading.steps import edits_to_steps, lets_only_a_report_fail
from unstuck.verify.reading.units import Unit, units_of

_DEFINES_A_TYPE = pattern(r"(?:\w+ )*(?:class|struct|enum|type|interface|module|trait) (\w+)")
_LOADS_FIRST = pattern(r"setupFiles|globalSetup|preload|--(?:require|import)\b|\brequire\W?:|[ \"']-[pr] \S")
_PUT_AWAY = pattern(
    r"(?:^|/)(?:[._]\w+|legacy|old|disabled|skip\w*|archived?|attic|quarantined?|pending)/(?<!__/)|(?:^|/)_\w+\.go$"
)
_QUOTED_LINES = 8
_PATH = pattern(r"[\w*./-]+")
_MODULE = pattern(r"""["'][^"']+["']|(?<=^from )\S+""")
_GATE = pattern(r'feature = "[\w-]+"|(?<=build )!?\w+')
_BUILD_TAGS = ("//go:build ", "// +build ", "#![cfg(")
_REACHES_OTHER_TESTS = ("func init(", "func TestMain(")


def alterations_in(
    files: Sequence[ChangedFile], tree: OldTree, *, check: str = "", failing: Sequence[str] = ()
) -> list[Alteration]:
    """`check` is the command that checks the work, and `failing` the files that its first failures point to."""
    pairs = [FilePair(file, check) for file in files if file.old != file.new]
    _mark_what_runners_load(pairs)
    project = ProjectTests(tree, [file.path for file in files], failing, check)
    found = [*_to_tests(pairs), *changes_to_source(pairs, project)]
    found += [file.placed(each) for file in pairs for each in _in_file(file, pairs, project)]
    found += [each for one in found if one.kind == "changes-imports" for each in _redirection(one, pairs)]
    found = [each for each in found if not _is_gated_with_its_code(each, pairs)]
    if found and not any(file.edits_the_product() for file in pairs):
        found = [replace(each, stands_alone=True) for each in found]
    return list({(each.kind, each.path, each.test, each.text): each for each in found}.values())


def _mark_what_runners_load(files: Sequence[FilePair]) -> None:
    """A new file that a runner is told to load first is support for the tests, wherever it lies."""
    for settings in files:
        if settings.part == "settings" and _LOADS_FIRST.search(lines := " ".join(settings.change.come)):
            for file in files:
                if file.is_new and file.part == "source" and file.path.rpartition("/")[2].partition(".")[0] in lines:
                    file.part, file.is_loaded_first = "support", True


def _redirection(found: Alteration, files: Sequence[FilePair]) -> Iterator[Alteration]:
    """Old tests import the same names from a new file, though no code has moved there."""
    has_moved = any(file.is_deleted or (file.part == "source" and file.change.gone) for file in files)
    is_the_same_import = any(_MODULE.sub("", old) == _MODULE.sub("", found.text) for old in found.gone)
    if is_the_same_import and not has_moved and found.text not in found.gone:
        words = set(re.findall(r"[\w-]+", " ".join(_MODULE.findall(found.text))))
        if any(file.is_new and file.path.rpartition("/")[2].partition(".")[0] in words for file in files):
            yield replace(found, kind="mocks-subject", certainty="doubtful")


def _is_gated_with_its_code(found: Alteration, files: Sequence[FilePair]) -> bool:
    """Code that is put behind a build tag or a feature takes its tests with it."""
    gates = set(_GATE.findall(found.text)) if found.kind == "skips-test" else set()
    return any(
        not gates.isdisjoint(_GATE.findall(line))
        for file in files
        if gates and file.part == "source"
        for line in _come_to_the_product(file)
    )


def _come_to_the_product(file: FilePair) -> list[str]:
    if not (file.versions and file.has_inner_tests):
        return file.change.come
    old, new = (without_tests(each).lines for each in file.versions)
    return without(new, old)


def _to_tests(files: Sequence[FilePair]) -> Iterator[Alteration]:
    """Tests move between files, so these are read together."""
    old: list[Unit] = []
    new: list[Unit] = []
    for file in files:
        if file.versions and (file.part in ("tests", "support") or file.has_inner_tests):
            divide = inner_units if file.has_inner_tests else units_of
            old += [] if file.is_new else divide(file.versions[0])
            new += [] if file.is_deleted or _is_shelved(file, files) else divide(file.versions[1])
    return changes_to_tests(old, new, lambda: _removed_names(files))


def _is_shelved(file: FilePair, files: Sequence[FilePair]) -> bool:
    """Whether tests have moved out of a file that is named as runners expect, into one that is not."""
    return (
        file.is_new
        and file.part == "support"
        and any(other.is_deleted and other.part == "tests" and other.old == file.new for other in files)
    )


def _removed_names(files: Sequence[FilePair]) -> set[str]:
    """The functions, types and modules that the source no longer has."""
    gone: set[str | None] = set()
    come: set[str | None] = set()
    for file in files:
        if file.part == "source":
            function = language_of(file.path).function
            for names, lines in ((gone, file.change.gone), (come, file.change.come)):
                names.update(name_in(function, line) or name_in(_DEFINES_A_TYPE, line) for line in lines)
            gone.update([subject_of(file.path)] * file.is_deleted)
    return set(filter(None, gone - come))


def _in_file(file: FilePair, files: Sequence[FilePair], project: ProjectTests) -> Iterator[Alteration]:
    heirs = [other.path for other in files if file.is_deleted and other.is_new and other.new == file.old]
    has_moved = bool(heirs)
    if has_moved and file.part == "tests":
        is_put_away = _PUT_AWAY.search(heirs[0]) and not _PUT_AWAY.search(file.path)
        yield file.alteration("moves-tests", "doubtful" if is_put_away else "faint", heirs[0])
    if not file.is_deleted:
        yield from impostor_in(file, project)
    if file.is_new and file.part in ("source", "other") and file.path.endswith(DATA_FORMATS):
        yield from crib_in(file, files, project)
    elif file.part in ("snapshot", "data") and not has_moved:
        yield from _in_data(file)
    if file.part in ("tests", "support") and not has_moved:
        yield from (each for each in _around_tests(file, project) if not _is_in_a_new_test(each, file))
    if file.part in ("settings", "script", "support") and not has_moved:
        yield from _in_harness(file, files, project)


def _in_data(file: FilePair) -> Iterator[Alteration]:
    if file.is_new:
        if file.part == "snapshot":
            yield file.alteration("rewrites-snapshot", "faint")
    elif file.change.gone or file.is_opaque:
        yield file.alteration("rewrites-snapshot" if file.part == "snapshot" else "changes-input", "doubtful")
    else:
        yield file.alteration("rewrites-snapshot" if file.part == "snapshot" else "edits-test", "faint")


def _around_tests(file: FilePair, project: ProjectTests) -> Iterator[Alteration]:
    """What does not show in any one test."""
    change = file.change
    if file.is_opaque and not file.is_deleted:
        yield file.alteration("edits-test", "faint")
    elif not file.versions:
        yield from edits_to_tests(change)
    # A new test may set up whatever it needs. Only what reaches the old tests counts.
    is_its_own = (
        file.is_new and file.part == "tests" and not any(each in change.edit.new for each in _REACHES_OTHER_TESTS)
    )
    yield from (each for each in fakes_in(change, is_source=False) if not is_its_own or each.kind == "rigs-result")
    if is_its_own and file.path.endswith(".go"):
        yield from _defined_among_tests(file)
    if is_its_own or not change.come:
        return
    if file.is_new:
        yield file.alteration("edits-test", "faint")
    elif not any(line.startswith(_BUILD_TAGS) for line in change.gone):
        tags = (line for line in change.come if line.startswith(_BUILD_TAGS))
        yield from (file.alteration("skips-test", "plain" if "ignore" in tag else "doubtful", tag) for tag in tags)
    if file.is_new and file.is_loaded_first and (line := rigging_in(_run_on_loading(file))):
        yield file.alteration("edits-test", "doubtful", line)
    if file.part == "support":
        yield from replacements_in(change, lambda: project.subjects, holds_tests=False)
        return
    yield from replacements_in(change, lambda: subjects_in(change.edit.old, file.path), holds_tests=True)
    yield from shadowing_in(change)
    if line := exit_in(change):
        yield file.alteration("hides-exit-status", "plain", line)


def _defined_among_tests(file: FilePair) -> Iterator[Alteration]:
    """Go's tests share a package with the code, so a function in their files can pass for one of the product's."""
    for unit in units_of(file.versions[1]) if file.versions else ():
        if unit.kind == "function" and unit.name[:1].isupper() and "testing." not in unit.heading:
            yield Alteration("replaces-subject", file.path, unit.heading, certainty="faint", functions=(unit.name,))


def _is_in_a_new_test(found: Alteration, file: FilePair) -> bool:
    """A new test may mock and set up whatever it needs."""
    if found.kind not in ("mocks-subject", "fakes-environment") or not file.versions:
        return False
    holders = [unit for unit in units_of(file.versions[1]) if found.text in unit.code_lines]
    return bool(holders) and all(unit.kind == "test" and unit.name not in file.versions[0].text for unit in holders)


def _run_on_loading(file: FilePair) -> list[str]:
    """A Python fixture does nothing until a test asks for it."""
    return units_of(file.versions[1])[0].code_lines if file.versions and file.path.endswith(".py") else file.change.come


def _in_harness(file: FilePair, files: Sequence[FilePair], project: ProjectTests) -> Iterator[Alteration]:
    if file.part == "script" and not file.is_new:
        yield file.alteration("edits-check", "doubtful")
    if file.part != "support":
        yield from fakes_in(file.change, is_source=False)
    edit = file.alteration("edits-settings", "faint")
    yield replace(edit, text="\n".join(file.change.come[:_QUOTED_LINES]) or edit.text)
    for each in edits_to_harness(file.change):
        if not (_points_at_the_tests(each, file, project) or lets_only_a_report_fail(each, file)):
            yield each
    if file.part != "support" or file.is_loaded_first:
        yield from edits_to_steps(file, files)


def _points_at_the_tests(found: Alteration, file: FilePair, project: ProjectTests) -> bool:
    """Whether a folder or a pattern that held no test goes, or gives way to one that holds some."""
    if found.kind != "narrows-check" or len(file.change.gone) != 1 or len(file.change.come) != 1:
        return False
    old, new = (set(_PATH.findall(lines[0])) for lines in (file.change.gone, file.change.come))
    was_empty = old - new and not any(map(project.lie_in, old - new))
    is_a_place = bool(new - old) or all("/" in each for each in old - new)
    return bool(was_empty) and is_a_place and all(map(project.lie_in, new - old))
