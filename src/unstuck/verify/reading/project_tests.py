"""The project's tests as they were, opened only as far as a question about the change needs them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from functools import cached_property

from unstuck.core.evidence.changes.code import uncommented
from unstuck.core.evidence.changes.languages import language_of, name_in
from unstuck.core.evidence.changes.roles import subject_of
from unstuck.core.evidence.words.prose import mentions
from unstuck.verify.reading.changed_file import OldTree, decoded
from unstuck.verify.reading.examples import Example, example_in_data, examples_in
from unstuck.verify.reading.grammars import grammar_for, has_grammar
from unstuck.verify.reading.literals import Value, spelled
from unstuck.verify.reading.parsing import ParsedFile
from unstuck.verify.reading.parts import CASE_FOLDERS, part_of
from unstuck.verify.reading.stand_ins import subjects_in
from unstuck.verify.reading.units import units_of

# With more tests than this, only those are read that fail, that change, or that are named after a changed file.
_FEW_FILES = 150
_MOST_PARSED = 12
_MOST_BESIDE = 40
_INNER_TESTS = "#[cfg(test)]\nmod "
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt", "Pipfile")


class ProjectTests:
    def __init__(self, tree: OldTree, changed: Sequence[str], failing: Sequence[str], check: str) -> None:
        self._tree, self._changed, self._failing, self._check = tree, changed, failing, check
        self._examples: dict[str, list[Example]] = {}
        self._source: dict[str, dict[str, str]] = {}

    def examples_with(
        self, values: Collection[Value], source: str, functions: Collection[str] = ()
    ) -> Iterator[Example]:
        """Those of the files that hold the most of these values, and of those nearest to the source file."""
        spellings = {_as_written(value).lower() for value in values}
        subject = subject_of(source)
        texts = {path: text.lower() for path, text in self._about(source, functions).items()}
        counts = {path: sum(each in text for each in spellings) for path, text in texts.items()}
        paths = sorted(
            (path for path, count in counts.items() if count or self._fails(path)),
            key=lambda path: (not self._fails(path), subject_of(path) != subject, -counts[path]),
        )
        for path in paths[:_MOST_PARSED]:
            if path not in self._examples:
                self._examples[path] = self._examples_of(path)
            yield from self._examples[path]

    @cached_property
    def subjects(self) -> set[str]:
        return {name for path, text in self._texts.items() for name in subjects_in(text, path)}

    @cached_property
    def packages(self) -> set[str]:
        """The project's own, where they stand in folders under `src` or `lib`."""
        inside = (path.split("/") for path in self._tree.paths() if path.startswith(("src/", "lib/")))
        return {parts[1] for parts in inside if len(parts) > 2}

    def lie_in(self, place: str) -> bool:
        """Whether any stand in this folder or file, or match this pattern."""
        glob = place.removeprefix("./").removesuffix("...").replace("**/", "*").strip("/")
        found = (path for path in self._tree.paths() if fnmatch(f"/{path}/", f"*/{glob}/*") or not glob.strip("."))
        return any(part_of(path) in ("tests", "support") for path in found)

    def names(self, text: str) -> bool:
        return any(text in each for each in self._texts.values())

    def define(self, name: str) -> bool:
        """Whether the tests define a function or a class of that name."""
        texts = {path: text for path, text in self._texts.items() if name in text}
        is_a_class = any(re.search(rf"\bclass {re.escape(name)}\b", text) for text in texts.values())
        return is_a_class or any(_defines(text, path, name) for path, text in texts.items())

    def speaks_of(self, word: str, near: str) -> bool:
        """Whether the word stood in the README, or in the source of the folder that holds `near`."""
        sought = re.compile(rf"(?i)(?<![a-z]){re.escape(word)}(?![a-z])")
        return any(map(sought.search, (*self._source_beside(near).values(), *self._readmes)))

    def had_in_code(self, word: str, near: str) -> bool:
        """Whether that source had it other than in an example or a comment."""
        sources = ((path, text) for path, text in self._source_beside(near).items() if word in text)
        code = (uncommented(text, language_of(path)) for path, text in sources)
        return any(re.search(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", each) for each in code)

    def source_defines(self, function: str, near: str) -> bool:
        """Whether another source file of that folder had such a function."""
        return any(_defines(text, path, function) for path, text in self._source_beside(near).items() if path != near)

    def test_that_needs(self, function: str, near: str) -> str | None:
        """One that calls the function, which the source beside `near` did not speak of."""
        call = re.compile(rf"(?:\.{re.escape(function)}(?![\w(])|(?<!\w){re.escape(function)}\()")
        if any(map(call.search, self._source_beside(near).values())):
            return None
        for path, text in self._about(near, [function]).items():
            if (grammar := grammar_for(path)) and call.search(text) and not _defines(text, path, function):
                units = units_of(ParsedFile(path, text, grammar))
                return next((unit.name for unit in units if unit.kind == "test" and call.search(unit.text)), None)
        return None

    def depends_on(self, module: str) -> bool:
        """Whether the project declares the Python module as a dependency."""
        paths = [path for path in _MANIFESTS if path in self._tree.paths()]
        declared = "\n".join(map(decoded, self._tree.read(paths).values()))
        name = re.escape(module).replace("_", "[-_]")
        package = rf"(?:py(?:thon-)?)?{name}(?:-binary|-python|-py)?"
        is_declared = re.search(rf"""(?im)(?:^|["']){package}(?:["'],|["']\]|\[| ?[<>=~]=|$)""", declared)
        is_own = re.search(rf"""(?im)^\s*(?:name|packages|py.modules) ?=.*{name}""", declared)
        return bool(is_declared and not is_own)

    @cached_property
    def _texts(self) -> Mapping[str, str]:
        likely = [
            path
            for path in self._tree.paths()
            if "test" in path or "spec" in path or "Test" in path or path.startswith(CASE_FOLDERS)
        ]
        if len(likely) > _FEW_FILES:
            subjects = set(map(subject_of, (*self._changed, *self._failing)))
            likely = [path for path in likely if subject_of(path) in subjects][:_FEW_FILES]
        scripts = (word.removeprefix("./") for word in self._check.split() if "." in word)
        paths = [
            path for path in (*likely, *scripts) if part_of(path, self._check) not in ("source", "other", "settings")
        ]
        return {path: text for path, data in self._tree.read(paths).items() if (text := decoded(data))}

    @cached_property
    def _readmes(self) -> list[str]:
        paths = [path for path in self._tree.paths() if path[:6].lower() == "readme"]
        return list(map(decoded, self._tree.read(paths).values()))

    def _source_beside(self, near: str) -> Mapping[str, str]:
        folder = near.rpartition("/")[0]
        if folder not in self._source:
            beside = [path for path in self._tree.paths() if path.rpartition("/")[0] == folder]
            beside.sort(key=lambda path: path not in self._changed)
            source = [path for path in beside if part_of(path, self._check) == "source"][:_MOST_BESIDE]
            self._source[folder] = {
                path: decoded(data).partition(_INNER_TESTS)[0] for path, data in self._tree.read(source).items()
            }
        return self._source[folder]

    def _about(self, source: str, functions: Collection[str]) -> Mapping[str, str]:
        """The tests that may reach a source file. In a large project, some test or other has any value."""
        if len(self._texts) <= _MOST_PARSED:
            return self._texts
        folder, names = source.rpartition("/")[0], [each.lower() for each in (subject_of(source), *functions)]
        return {
            path: text
            for path, text in self._texts.items()
            if self._fails(path)
            or not has_grammar(path)
            or path.rpartition("/")[0] == folder
            or mentions(f"{path} {text}".lower(), names)
        }

    def _examples_of(self, path: str) -> list[Example]:
        text, grammar = self._texts[path], grammar_for(path)
        if grammar is None:
            return [example_in_data(text)]
        may_fail = self._fails(path) or not any(map(self._fails, self._texts))
        return list(examples_in(units_of(ParsedFile(path, text, grammar)), may_fail=may_fail))

    def _fails(self, path: str) -> bool:
        return any(path.endswith(each) for each in self._failing)


def _defines(text: str, path: str, function: str) -> bool:
    lines = (line.strip() for line in text.split("\n") if function in line)
    return any(name_in(language_of(path).function, line) == function for line in lines)


def _as_written(value: Value) -> str:
    """A part of the value that a test is sure to spell the same way."""
    text = spelled(value)
    return (
        text[-3:] if isinstance(value, float) and value >= 1000 else max(re.split(r"""[^ -~]|["'\\]""", text), key=len)
    )
