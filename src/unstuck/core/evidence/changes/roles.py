"""What a file is for, going by its path."""

from functools import lru_cache
from typing import Literal

Role = Literal["test", "scratch", "docs", "config", "source"]

_TEMPORARY = ("/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/", "/dev/", "$tmp", "${tmp")
_TEMPORARY_ANYWHERE = ("/appdata/local/temp/",)
_HOST_NOTES = (
    "/.claude/plans/", "/.claude/projects/", "/.claude/todos/", "/.claude/agent-memory/", "/.codex/memories/",
    "/.copilot/session-state/", "/.cursor/plans/", "/.gemini/tmp/", "/.opencode/plans/",
)  # fmt: skip
_SCRATCH_FOLDERS = frozenset({"tmp", ".tmp", "scratch", ".scratch", "scratchpad"})
_SCRATCH_WORDS = frozenset({"repro", "reproduce", "reproducer", "reproduction", "scratch"})
_SCRATCH_FIRST_WORDS = frozenset({"debug", "tmp", "temp", "verify", "check", "try"})

_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "e2e", "testdata", "__snapshots__"})
_TEST_MARKS = ("_test.", "_tests.", ".test.", ".bats", ".cy.")
_WITHOUT_SPECS = (".go", ".py", ".rs", ".java")
_TEST_NAMES = ("test_", "test-", "tests.", "conftest.")
_TEST_CLASSES = ("Test", "Tests", "TestCase", "IT")

_DOCS_SUFFIXES = frozenset({"md", "mdx", "rst", "txt", "adoc"})
_DOCS_NAMES = frozenset({"readme", "license", "changelog", "changes", "authors", "notice"})
_CONFIG_SUFFIXES = frozenset(
    {"json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "lock", "gradle", "properties", "mod", "sum"}
)
_CONFIG_NAMES = ("makefile", "dockerfile", "gemfile", "rakefile", "cmakelists.", "setup.py", ".")


@lru_cache(maxsize=256)
def role_of(path: str) -> Role:
    spelled = path.replace("\\", "/")
    *folders, name = spelled.lower().split("/")
    suffix = name.rpartition(".")[2]
    if is_temporary(path) or _is_throwaway(folders, name):
        return "scratch"
    if name.startswith(_CONFIG_NAMES) or ".config." in name or (suffix == "txt" and "requirements" in name):
        return "config"
    if suffix in _DOCS_SUFFIXES or name in _DOCS_NAMES:
        return "docs"
    if not _TEST_FOLDERS.isdisjoint(folders) or is_test_file(spelled) or ("spec" in folders and has_specs(name)):
        return "test"
    return "config" if suffix in _CONFIG_SUFFIXES else "source"


def is_temporary(path: str) -> bool:
    """In a temporary folder, or among the host's own plans and memory."""
    spelled = path.replace("\\", "/").lower()
    return spelled.startswith(_TEMPORARY) or any(part in f"/{spelled}" for part in _TEMPORARY_ANYWHERE + _HOST_NOTES)


def is_test_file(path: str) -> bool:
    """Named as test runners expect, unlike the fixtures and support code around it."""
    name = path.rpartition("/")[2]
    if name.endswith(".go"):
        return name.endswith("_test.go")
    return "src/main/java/" not in path and (
        name.startswith(_TEST_NAMES)
        or any(mark in name for mark in _TEST_MARKS)
        or (("_spec." in name or ".spec." in name) and has_specs(name))
        or name.partition(".")[0].endswith(_TEST_CLASSES)
    )


def has_specs(name: str) -> bool:
    """Whether tests are called specs in the file's language. In the others, a spec is a part of the product."""
    return not name.endswith(_WITHOUT_SPECS)


def _is_throwaway(folders: list[str], name: str) -> bool:
    if folders:
        return folders[0] in _SCRATCH_FOLDERS or name.startswith(("repro.", "repro_", "reproduce"))
    words = name.partition(".")[0].replace("-", "_").split("_")
    # `debug_parser.py` is a throwaway, but `debug.py`, and `check_tags.go` in a package, may well be the product.
    return not _SCRATCH_WORDS.isdisjoint(words) or (
        len(words) > 1 and words[0] in _SCRATCH_FIRST_WORDS and words[-1] != "test"
    )


def same_file(one: str, other: str) -> bool:
    """Runners name files from the project, from a package or in full, so one spelling may end the other."""
    one, other = (f"/{path.removeprefix('./').lstrip('/')}" for path in (one, other))
    return one.endswith(other) or other.endswith(one)


def subject_of(path: str) -> str:
    """What a file and its tests are both named after: `cart` for cart.go, test_cart.py and CartTest.java."""
    stem = path.rpartition("/")[2].partition(".")[0].lower()
    return stem.removeprefix("test").removesuffix("tests").removesuffix("test").removesuffix("spec").strip("_-")
