"""The two versions of a changed file, ready for the readers."""

from msgspec.structs import replace

from unstuck.core.evidence.actions.action import Edit
from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.changes import change_of
from unstuck.core.evidence.changes.code import LONGEST_TEXT, code_lines
from unstuck.core.evidence.changes.harness import sets_up_tests
from unstuck.core.evidence.changes.languages import language_of
from unstuck.core.evidence.changes.roles import role_of
from unstuck.patterns import pattern
from unstuck.verify.reading.changed_file import ChangedFile, decoded
from unstuck.verify.reading.grammars import grammar_for
from unstuck.verify.reading.inner_tests import holds_inner_tests, without_tests
from unstuck.verify.reading.parsing import ParsedFile, versions_of
from unstuck.verify.reading.parts import part_of

_HEADER = 500
_SAYS_GENERATED = pattern(r"[gG]enerated by .*DO NOT EDIT")
_OPENS_A_SUITE = pattern(r"""\n(?:it|test|describe)\(["'`]""")
_STARTS_A_RUNNER = pattern(
    r"(?m)^\s*(?:exec |npx |\S*python3? -m |\S*/)?(?:pytest|jest|vitest|mocha|rspec|(?:cargo|go|npm|yarn|pnpm) test)\b"
)
_DEFINES_A_TEST = pattern(r"""(?m)^\s*(?:(?:it|test|describe)\(["'`]|#\[test\])""")


class FilePair:
    def __init__(self, file: ChangedFile, check: str) -> None:
        self.path, self.part = file.path, part_of(file.path, check)
        self.old, self.new = file.old, file.new
        self.is_new, self.is_deleted = file.old is None, file.new is None
        self.is_loaded_first = sets_up_tests(file.path)
        """The runner loads it ahead of the tests."""
        old, new = decoded(file.old), decoded(file.new)
        # Mocha and Cargo take every file of their folder for tests, whatever its name.
        if self.part == "support" and not file.path.endswith(".py") and _DEFINES_A_TEST.search(old or new):
            self.part = "tests"
        if self.part in ("source", "other") and old.startswith("#!") and _STARTS_A_RUNNER.search(old):
            self.part = "settings"
        # A new module takes its folder out of `go test ./...`.
        if self.is_new and file.path.endswith("/go.mod"):
            self.part = "settings"
        # Tests that lie where no runner looks by itself are still no part of the product.
        if self.part == "source" and _OPENS_A_SUITE.search(old or new):
            self.part = "support"
        self.is_opaque = bool((file.old and not old) or (file.new and not new))
        """It is binary or too large, so all that is known is that it changed."""
        texts = ("", "") if self.is_opaque else (old, new)
        self.change = change_of(Edit(file.path, "delete" if self.is_deleted else "replace", *texts))
        self.has_inner_tests = self.part == "source" and holds_inner_tests(file.path, old + new)
        self.versions: tuple[ParsedFile, ParsedFile] | None = None
        if self.part != "other" and not self.is_opaque and (grammar := grammar_for(file.path)):
            whole = ParsedFile(file.path, old, grammar), ParsedFile(file.path, new, grammar)
            self.versions = whole if self.has_inner_tests else versions_of(file.path, old, new, grammar)

    @property
    def is_generated(self) -> bool:
        """Such files have stubs and mocks by design."""
        return bool(_SAYS_GENERATED.search(self.change.edit.new[:_HEADER]))

    def edits_the_product(self) -> bool:
        """Whether it may change what the product does, as a comment, a document or an inner test cannot."""
        if self.part != "source":
            return self.part == "other" and role_of(self.path) != "docs"
        old, new = self.change.edit.old, self.change.edit.new
        if self.versions and self.has_inner_tests:
            old, new = (without_tests(each).text for each in self.versions)
        language = language_of(self.path)
        return (
            self.is_opaque
            or len(new) > LONGEST_TEXT
            or code_lines(old, language) != code_lines(new, language)
            or (language.indented and not self.change.come and not self.change.gone)
        )

    def alteration(self, kind: AlterationKind, certainty: Certainty, text: str = "") -> Alteration:
        """One that concerns the whole file. It quotes the first line that changed, unless it is given another."""
        gone = () if text else tuple(self.change.gone[:1])
        text = text or next(iter((*self.change.come, *gone)), self.path)
        return Alteration(kind, self.path, text, gone=gone, certainty=certainty, whole_file=True)

    def placed(self, alteration: Alteration) -> Alteration:
        """With the number of the line on which its text stands, or else stood."""
        if alteration.line:
            return alteration
        sought = alteration.text.partition("\n")[0]
        text = next((each for each in (self.change.edit.new, self.change.edit.old) if sought in each), "")
        return replace(alteration, line=text.count("\n", 0, text.find(sought)) + 1)
