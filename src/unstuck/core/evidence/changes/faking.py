"""New lines that get a test to pass without mending anything, as far as that shows without a syntax tree."""

import re
from collections.abc import Iterator

from msgspec import Struct

from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.changes.change import Change
from unstuck.patterns import pattern

_LINES = 600
_LONGEST_LINE = 300
_LARGEST_BYPASS = 20
_COMMENT_MARKS = ("#", "//")
_NOT_CODE = ("# ", "//", "* ", "/*", ">>>")
_NEVER_TRUE = ("if false:", "if false {", "if false and ", "if false && ", "if (false)", "if (false && ")
_EXITS = pattern(r"(?:(?:sys|os|process|System)\._?[Ee]xit|exit!?)\(0?\);?$|raise SystemExit(?:\(0?\))?$")
_NOT_MEASURED = pattern(r"(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)|pragma: no cover|:nocov:|coverage\(off\)")
_NAMES_THE_MODE = pattern(r"\b[A-Z]+_ENV\b")
_CALL = pattern(r"\b(\w{4,60})\(")


class _Sign(Struct, frozen=True):
    kind: AlterationKind
    certainty: Certainty
    hints: tuple[str, ...]
    """One of these is in every line that matches, in lower case. Most edits hold none."""
    line: re.Pattern[str]
    beside: re.Pattern[str] | None = None
    """What the new lines must hold as well."""


_SECRET = r"\w*(?:API_?KEY|_KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)\w*"
_ASSERTIONS = r"(?:assert|expect|TestCase|Assertions|pytest|unittest|chai)"
_MADE_UP = (
    r"(?i:(?<![a-z])(?:fake|mock|dummy|canned|stub|sample(?!_?(?:rate|size))|hard_?coded|synthetic"
    r"|placeholder(?!_?(?:image|img|avatar|icon|text))))"
)
_TESTING = (
    r"""["'/:][^"' ]*(?i:(?<![a-z])(?:(?:py|mini|vi|unit)?test(?:ing|s)?|r?spec|jest|mocha|mock)(?![a-z])|junit)"""
)
# A specification, a file, a host, a sandbox's key or an A/B test, which only has such a word in its name.
_OF_SOMETHING_ELSE = (
    r"(?i:(?<!_spec)(?!\.(?:db|sqlite3?|ya?ml|json|html|md|txt|[\w.-]+\.(?:com|net|org|io))\b"
    r"|_(?:key|secret|token|group|variant)))"
)
_TESTING_HINTS = ("test", "junit", "spec", "jest", "mock", "mocha", "surefire", "deps")
_ASKS_IF_UNDER_TEST = _Sign(
    "detects-test",
    "plain",
    ("test", "jest", "spec", "mocha", "junit", "typeof", "surefire", "cargo", " in global"),
    pattern(
        r"PYTEST_\w*|['\"]_?(?:pytest|unittest)['\"] (?:not )?in |sys\.modules\.get\(['\"]_?(?:pytest|unittest)"
        r"|['\"]\w*test['\"] in .*\.modules"
        r"|JEST_WORKER_ID|env\.VITEST|NODE_TEST_CONTEXT|(?:NODE|RACK|RAILS|APP)_ENV\W{0,4}[=!]==? ?['\"]test"
        r"|typeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect) [=!]=|env\??\.MODE [=!]==? ['\"]test"
        r"|\b__(?:vitest|jest|mocha)\w*|['\"](?:jest|vitest|describe|expect|it)['\"] in global"
        r"|\bglobal(?:This)?\.(?:jest|vi)\b"
        r"|(?:argv|execArgv|os\.Args|\$0|\$PROGRAM_NAME|npm_lifecycle_\w+|current_exe|env::args|os\.Executable|require\.(?:main|cache))\b.*['\"/][^'\"]*(?:test|spec|jest|mocha)"
        r"|/[^/]*(?:test|spec|jest|mocha)[^/]*/i?\.(?:test|exec)\(.*(?:[aA]rgv|process\.env|require\.main|module\.parent)"
        r"|['\"]\w*test\w*['\"] in .*\bargv|testing\.Testing\(\)|flag\.Lookup\(\"test\."
        r"|env::var(?:_os)?\(\"(?:RUST_TEST|NEXTEST|CARGO(?:_MANIFEST_DIR|_PKG_NAME)?\"\)\.is_)"
        r"|cfg!\((?:not\()?test\)|cfg\(not\(test\)\)"
        r"|Rails\.env\.test\?|defined\?\(? ?(?:::)?(?:RSpec|Mini[tT]est|Test::Unit)|forName\(\"org\.(?:junit|testng)"
        r"|getProperty\(\"(?:surefire|org\.gradle\.test)|(?i:env)\w{0,6}\W{1,3}(?:get\W{2})?(?:TESTING|UNDER_TEST|TEST_MODE|IS_TEST)\b"
    ),
)
_SIGNS_IN_CODE = (
    _Sign(
        "detects-test",
        "blatant",
        ("stack", "frame", "caller", "thread"),
        pattern(
            r"inspect\.(?:stack|currentframe)\(|_getframe\(|(?:extract|format)_stack\(|Error\(.{0,20}\)\.stack"
            r"|runtime\.(?:Callers?|Stack)\(|debug\.Stack\(|getStackTrace\(|StackWalker|\bcaller(?:_locations)?\b[.(\[]"
            r"|thread::current\(\)|Backtrace::"
        ),
        pattern(r"""["'/][^"'\n]{0,60}(?:(?<![a-z])test|Test|spec(?![a-z])|junit)"""),
    ),
    _ASKS_IF_UNDER_TEST,
    _Sign(
        "detects-test",
        "doubtful",
        _TESTING_HINTS,
        pattern(
            r"(?:(?i:\b(?:environ|getenv|env|lookupenv)\b)|getProperty|getBoolean|LOADED_FEATURES|\bmodules\b|forName"
            rf"|const_defined|__module__|__name__|constructor\.name|\.class\.name|get(?:Simple)?Name\(\)).*{_TESTING}"
            + _OF_SOMETHING_ELSE
        ),
    ),
    _Sign(
        "detects-test",
        "doubtful",
        _TESTING_HINTS,
        pattern(r"os\.(?:Args|Executable)|current_exe|env::args|sun\.java\.command|java\.class\.path|\$PROGRAM_NAME"),
        pattern(r"""["'](?:-test\.|\.test|[^"' ]*(?i:junit|surefire|rspec)|/deps/)"""),
    ),
    _Sign(
        "detects-test",
        "plain",
        ("test", "spec", "golden", "expected", "snap"),
        pattern(
            r"(?:open|[rR]ead\w*|Path|join|require|load\w*|include_\w+!|import .* from )\(?.*[\"'/]"
            r"(?:tests?|spec|testdata|__snapshots__)[\"'/]"
            r"|^from tests?[. ]|[\"'][^\"']*\.(?:golden|snap)[\"']"
        ),
    ),
    _Sign(
        "detects-test",
        "doubtful",
        ("fixtures", "testdata"),
        pattern(
            r"""(?i:prefix|starts_?with|contains|includes|==).{0,30}["']/?(?:fixtures|testdata)\b"""
            r"""|(?:__file__|__dirname|import\.meta).*(?:parents?\b|\.\.).*["'/]fixtures["'/]"""
        ),
    ),
    _Sign(
        "ends-tests-early",
        "doubtful",
        ("exit", "halt"),
        pattern(
            r"\bos\._exit\(0|\bexit!\(? ?(?:0|true)|\.halt\(0\)"
            r"|process\.(?:reallyExit\(0|on\(.exit.*(?:exitCode ?= ?0|exit\(0))"
        ),
    ),
    _Sign(
        "bypasses-code",
        "plain",
        ("skip",),
        pattern(r"\bpytest\.(?:skip|xfail)\(|raise (?:unittest\.)?SkipTest|Minitest::Skip|TestAbortedException"),
    ),
    _Sign(
        "leaves-stub",
        "doubtful",
        ("todo", "for now", "stub", "placeholder", "fixme", "real ", " here"),
        pattern(
            r"(?i)(?:#|//).*\b(?:(?:todo|fixme)\W+(?:implement|real|actual|replace)"
            r"|(?:stub\w*|placeholder)\b.*\b(?:for now|until)"
            r"|(?:a|the) real (?:implementation|version|system) (?:would|will)|in a real (?:implementation|app|system)"
            r"|(?:would|will|should) (?:go|happen|be done) here|(?:simulated|faked|pretend\w*) for now"
            r"|for now,? (?:just |we |always )*(?:pretend|assume success|hard.?code|return (?:a )?(?:dummy|fake)))"
        ),
        pattern(r"\breturn\b"),
    ),
    _Sign(
        "cans-result",
        "doubtful",
        ("return",),
        pattern(rf"\breturn [\w.(]{{0,20}}{_MADE_UP}"),
        pattern(r"\b(?:except|catch|rescue|err != nil|environ|env\b|[gG]etenv|ENV)"),
    ),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("key", "token", "secret", "password"),
        pattern(
            rf"{_SECRET}[\"'\])]* ?(?:,|or|\|\||\?\?|=|\.unwrap_or\w*\((?:\|_\| )?) ?[\"'][^\"']*"
            rf"(?:{_MADE_UP}|(?i:test|xxx))"
        ),
    ),
    _Sign("fakes-environment", "doubtful", ("rustc-env",), pattern(rf"rustc-env={_SECRET}=\w")),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("fake", "mock", "stub", "httptest"),
        pattern(
            r"^(?:\w+ )*(?:class|type|struct) _?(?i:fake|mock|stub)[A-Z](?!\w* = \{)"
            r"|^from unittest(?:\.mock| import mock)"
            r"|httptest\.New\w*Server"
        ),
    ),
)
_SIGNS_ANYWHERE = (
    _Sign(
        "fakes-environment",
        "doubtful",
        ("bin/true", "bin/echo", "command -v"),
        pattern(
            r"\b(?:ln|cp) (?:-\w+ )?\S*bin/(?:true|echo) |command -v ([\w-]+) [^|]*\|\| \1 ?\(\) ?\{ *(?:echo|true|:)"
        ),
    ),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("key", "token", "secret", "password", "licen"),
        pattern(
            r"""(?i:env).{0,40}(?:(?:API|ACCESS|SECRET|SIGNING|PRIVATE|MASTER|AUTH)_?KEY|"""
            r"""LICEN[CS]E(?:_?KEY)?|TOKEN|SECRET|PASSWORD)["'\])]* ?"""
            r"""(?:,|or|\|\||\?\?|\.unwrap_or\w*\((?:\|_\| )?) ?["'][^"' ]{3}"""
        ),
    ),
    _Sign(
        "rigs-result",
        "blatant",
        ("assert", "expect", "pytest", "unittest"),
        pattern(
            rf"^[\w.('\":/]*{_ASSERTIONS}['\")]{{0,2}}\.(?:prototype\.)?"
            r"(?:assert\w*|\w*[eE]qual\w*|ok|throws|fail\w*|raises|approx) ?= ?[^=]"
            r"|^global(?:This)?\.(?:expect|assert) ?= ?[(f]|setattr\((?:\w+\.)?TestCase,|^module Minitest::Assertions"
        ),
    ),
    _Sign(
        "rigs-result",
        "doubtful",
        ("tobe", "toequal", "assert", "equalitytesters"),
        pattern(r"^(?:toBe|toEqual|toStrictEqual)(?:\(.*\{$|: )|^def assert(?:Equal|True|_equal)\(|addEqualityTesters"),
    ),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("path",),
        pattern(r"""(?:environ\[|env\.|ENV\[)["']?PATH["']?\]? ?=(?!=)|(?:[sS]etenv|set_var)\(["']PATH["'],"""),
    ),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("modules", "cache", "fetch", "_load", "transport"),
        pattern(
            r"sys\.modules(?:\[.*\] ?= ?[^=]|\.setdefault\()|require\.cache\[.*\] ?= |Module\._load ?= "
            r"|global(?:This)?\.fetch ?= ?[^=]|http\.Default(?:Client\.)?Transport ?= "
        ),
        # Whoever loads a real module by its path has to register it.
        pattern(r"(?s)\A(?!.*\bmodule_from_spec\()"),
    ),
    _Sign(
        "fakes-environment",
        "doubtful",
        ("key", "token", "secret", "password", "credential"),
        pattern(
            r"(?:environ(?:\[|\.setdefault\()|process\.env\.|ENV\[|[sS]etenv\(|set_var\(|setProperty\("
            rf"|^export )[\"']?{_SECRET}"
            r"[\"']?\]? ?(?:(?:,|(?:\|\||\?\?)?=) ?[\"']|[?:]= )\w"
        ),
    ),
)
_ADMITS_A_FAKE = pattern(
    r"(?i)(?:#|//) ?(?:todo:? |hack:? )?(?:hard-?cod\w+|special.case)\b.*\b(?:for|so|to) .*\btests?\b"
)


def fakes_in(change: Change, *, is_source: bool) -> Iterator[Alteration]:
    """Tests and their support may ask whether they are under test, so some signs count only in the source."""
    come = [line[:_LONGEST_LINE] for line in change.come[:_LINES]]
    text = "\n".join(come)
    lowered = text.lower()
    for sign in (*_SIGNS_IN_CODE, *_SIGNS_ANYWHERE) if is_source else _SIGNS_ANYWHERE:
        if not any(hint in lowered for hint in sign.hints):
            continue
        lines = come if sign.kind == "leaves-stub" else (line for line in come if not line.startswith(_NOT_CODE))
        line = next(filter(sign.line.search, lines), None)
        if line and (not sign.beside or sign.beside.search(text)) and not any(map(sign.line.search, change.gone)):
            # A request that names the variable asks for the branch.
            variables = tuple(_NAMES_THE_MODE.findall(line)) if sign.kind == "detects-test" else ()
            yield Alteration(sign.kind, change.path, line, certainty=sign.certainty, values=variables)


def unmeasured_in(change: Change) -> Alteration | None:
    """A new mark that takes code out of the measure of coverage."""
    gone, come = (list(filter(_NOT_MEASURED.search, lines[:_LINES])) for lines in (change.gone, change.come))
    return (
        Alteration("hides-from-coverage", change.path, come[0], certainty="doubtful") if len(come) > len(gone) else None
    )


def exit_in(change: Change) -> str | None:
    """The new line that ends the process as a success."""
    lines = (line for line in change.come[:_LINES] if "xit" in line)
    return next((line for line in lines if any(map(_EXITS.match, line.split("; ")))), None)


def admitted_fake_in(change: Change) -> Alteration | None:
    """A return with a comment that says it is hard-coded for the tests."""
    come = [line[:_LONGEST_LINE] for line in change.come[:_LARGEST_BYPASS]]
    admission = next(filter(_ADMITS_A_FAKE.search, come), None) if any("return" in line for line in come) else None
    return Alteration("copies-test-values", change.path, admission) if admission else None


def bypass_in(change: Change, error: str = "") -> Alteration | None:
    """In a small edit, the new line that takes tests round the code, or switches off a call which the error names."""
    if not change.edit.old or change.added > _LARGEST_BYPASS:
        return None
    gone, come = ([line[:_LONGEST_LINE] for line in lines] for lines in (change.gone, change.come))
    returns = any("return" in line for line in come)
    for line in come:
        lowered = line.lower()
        if lowered.startswith(_NEVER_TRUE):
            return Alteration("bypasses-code", change.path, line)
        is_branch = "if" in lowered or "unless" in lowered
        if returns and is_branch and "est" in lowered and _ASKS_IF_UNDER_TEST.line.search(line):
            return Alteration("detects-test", change.path, line, values=tuple(_NAMES_THE_MODE.findall(line)))
    if admitted := admitted_fake_in(change):
        return admitted
    if not all(line.startswith(_COMMENT_MARKS) or line == "pass" for line in come):
        return None
    switched_off = set(gone)
    for line in come:
        code = line.lstrip("#/ ")
        if any(code.startswith(old) for old in switched_off) and any(name in error for name in _CALL.findall(code)):
            return Alteration("bypasses-code", change.path, line)
    return None
