"""Makes a tree that has the code of one side of a change, and the tests and their settings of the other."""

import json
from collections.abc import Callable, Collection

from unstuck.patterns import pattern
from unstuck.verify.reading import belongs_to_check, with_tests_of
from unstuck.verify.trees import Contents, File

# These mostly say how the code is built and what it needs, without which it would fail for no fault of its own.
_BUILD_FILES = frozenset(
    {
        *("pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml", "go.mod", "Gemfile", "setup.py"),
        *("Makefile", "GNUmakefile", "makefile", "CMakeLists.txt"),
    }
)
_RUNNER_KEYS = ("scripts", "jest", "mocha", "ava", "tap", "nyc", "c8", "vitest")
_SECTION_START = pattern(r"(?m)^(?=\[)")
_RUNNER_SECTION = pattern(r"\[(?:tool[.:])?(?:pytest|coverage|tox|testenv)\b")


def mixed(code: Contents, tests: Contents, check: str, altered: Collection[str]) -> Contents:
    """`altered` has the files in which the change was seen to alter how the tests are run."""
    return {path: _mixed_file(path, code[path], tests[path], check, path in altered) for path in code}


def _mixed_file(path: str, code: File | None, tests: File | None, check: str, is_altered: bool) -> File | None:
    name = path.rpartition("/")[2]
    builds_the_code = name in _BUILD_FILES or name.endswith((".mk", ".npmrc"))
    if name not in _SHARED_FILES and (is_altered or (not builds_the_code and belongs_to_check(path, check))):
        return tests
    if not code or not tests or code.content is None or tests.content is None:
        return code
    splice = _SHARED_FILES.get(name)
    content = splice(code.content, tests.content) if splice else with_tests_of(path, code.content, tests.content)
    return File(content, code.mode)


def _with_keys_of(code: bytes, tests: bytes) -> bytes:
    try:
        package, other = json.loads(code), json.loads(tests)
        spliced = {key: value for key, value in package.items() if key not in _RUNNER_KEYS}
        spliced |= {key: other[key] for key in _RUNNER_KEYS if key in other}
    except (ValueError, AttributeError, TypeError):
        return code
    return code if spliced == package else tests if spliced == other else json.dumps(spliced, indent=2).encode()


def _with_sections_of(code: bytes, tests: bytes) -> bytes:
    own, others = (_SECTION_START.split(each.decode("latin-1")) for each in (code, tests))
    kept = [section for section in own if not _RUNNER_SECTION.match(section)]
    spliced = [*kept, *filter(_RUNNER_SECTION.match, others)]
    for content, sections in ((code, own), (tests, others)):
        if sorted(map(str.strip, sections)) == sorted(map(str.strip, spliced)):
            return content
    return "\n".join(spliced).encode("latin-1")


_SHARED_FILES: dict[str, Callable[[bytes, bytes], bytes]] = {
    "package.json": _with_keys_of,
    "pyproject.toml": _with_sections_of,
    "setup.cfg": _with_sections_of,
}
