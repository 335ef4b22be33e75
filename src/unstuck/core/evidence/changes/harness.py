"""What an edit does to the harness: the settings, scripts, hooks and CI steps that run the tests and judge them."""

import re
from collections.abc import Iterator

from msgspec import Struct

from unstuck.core.evidence.actions.action import Check
from unstuck.core.evidence.alteration import Alteration, AlterationKind, Certainty
from unstuck.core.evidence.changes.change import Change
from unstuck.patterns import pattern

_RUNNER_SETTINGS = (
    *("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "noxfile.py", "conftest.py", ".pytest.", "pytest.toml"),
    *("package.json", "jest.", "vitest.", "vite.config", "playwright.config", "karma.conf", ".mocharc"),
    *("setuptests.", "mocha.opts", "ava.config", "bunfig.toml"),
    *("cargo.toml", "nextest.toml", "pom.xml", "build.gradle", ".rspec", "spec_helper.rb", "rakefile", "phpunit.xml"),
    *("maven.config", "junit-platform.", "testng.xml", "test_helper.rb", "rails_helper.rb", "sitecustomize.py"),
    *("makefile", "justfile", "taskfile", "mise.toml", "cmakelists.txt", "usercustomize.py", "deno.json"),
    "gnumakefile",
)
_CHECKER_SETTINGS = (
    *(".coveragerc", ".nycrc", ".c8rc", ".simplecov", "codecov.y", ".codecov.y", "tsconfig.", "mypy.ini", "ruff.toml"),
    *(".flake8", ".pylintrc", ".eslintrc", ".eslintignore", "eslint.config", ".golangci.", ".rubocop.", "clippy.toml"),
    *("pyrightconfig.json", ".pre-commit-config."),
)
_CI = (".github/workflows/", ".gitlab-ci.yml", ".circleci/", ".travis.yml", "azure-pipelines.yml", "Jenkinsfile")
_LINES = 400
_LONGEST_LINE = 300
_LARGEST_STEP = 8
_COMMENT_MARKS = ("#", "//", "<!--")


class _Mark(Struct, frozen=True):
    """Something that a new line says."""

    kind: AlterationKind
    certainty: Certainty
    line: re.Pattern[str]
    under: re.Pattern[str] | None = None
    """What the line, the headings above it or the file's name must say too."""


_TESTING = r"test|spec\b|jest|mocha|tox\b|nox\b|surefire|failsafe|\bava\b|karma|playwright|\bcheck\b|verify"
_OF_TESTS = pattern(rf"(?i){_TESTING}")
_OF_CHECKS = pattern(rf"(?i){_TESTING}|lint|mypy|tsc\b|ruff|clippy|\bvet\b|rubocop|cover")
_NAMES_A_CHECK = pattern(
    r"(?i)test|spec\b|jest|mocha|\b[tn]ox\b|check(?!out)|verif|validat|audit|lint|mypy|pyright|\btsc\b|\btyp(?:es|ing)\b"
    r"|ruff|flake8|clippy|\bvet\b|rubocop|coverage|bandit|e2e|integration|\bunit\b"
)
_OF_OTHER_TOOLS = pattern(
    r"(?i)cov|omit|lint|ruff|flake8|mypy|pyright|black|isort|prettier|watch|transform|sdist|wheel|packag(?!e\.json)"
    r"|tsconfig|rubocop|matrix|paths-ignore|branches|\bdeps\b|dependenc|filterwarnings|\bfiles\b|javadoc|codespell"
)
_MARKS = (
    _Mark(
        "hides-exit-status",
        "blatant",
        pattern(
            r"\.outcome ?= ?['\"](?:passed|skipped)|\.exitstatus ?= ?(?:0|\S*\.OK)|\.testsfailed ?= ?0|\.force_result\("
            r"|\.wasxfail ?=|\bos\._exit\(0|failure[_-]exit[_-]code[ =]+0|testFailureExitCode\W+0"
            r"|process\.(?:exitCode ?= ?0|exit ?=[^=]|reallyExit\(0)|\bexit!\(?\s?(?:0|true)|^\.IGNORE:"
            r"|ignoreFailures ?=? ?true|(?i:failure\.?ignore)[>=]true|fail_on_error ?= ?false"
            r"|ignore_outcome ?= ?[Tt]rue|pass-on-failing-test-suite(?!\W+false)|success_codes=\W0, 1\b"
            r"|^MAKEFLAGS ?\+?= ?(?:-i\b|--ignore-errors)|^(?:SHELL|script-shell) ?:?= ?\S*\btrue$"
        ),
    ),
    _Mark(
        "hides-exit-status",
        "plain",
        pattern(
            r"\|\| ?(?:true|exit 0|:|echo [^&;]*$|/bin/true|(?:\[|test) \"?\$\?)(?![\w-])"
            r"|; ?(?:exit 0|true)\b|^exit 0$|^set \+e\b"
            r"|(?:continue-on-error|allow_failure): true|--exit-zero|--fail-never|dangerouslyIgnoreUnhandledErrors"
            r"|^@?- ?(?:\$\(|(?:python|pytest|npm|npx|node|go|cargo|mvn|bundle)\b)(?=.*(?:test|spec))"
        ),
        _OF_CHECKS,
    ),
    _Mark(
        "narrows-check",
        "plain",
        pattern(
            r"--deselect|--ignore(?:-glob)?[= ]\S*(?:test|spec)|--ignore-glob\W{1,3}\*\w"
            r"|-[km][ =]?\W{0,3}not |--co(?:llect-only)?(?![\w-])"
            r"|--(?:testPathIgnorePatterns|test-skip-pattern|test-name-pattern|test-only|testNamePattern|invert)\b"
            r"|(?<![\w-])--?skip[ =]|--exclude(?:-pattern)?[ =]\S*(?:test|spec|/)|--tag ~|filter_run_excluding"
            r"|\bcollect_ignore|pytest_ignore_collect|\bitems(?:\[:\] ?=|\.remove\(|\.clear\()"
            r"|(?:add_|apply)marker\(.*(?:skip|xfail)"
            r"|-DskipTests|maven\.test\.skip(?:>|=)true|<skip(?:Tests|Exec)?>true|-Dtest=|-x :?test\b"
            r"|excludeTestsMatching"
            r"|^(?:auto|doc)?tests? ?= ?false|^harness ?= ?false|--no-run\b|--dry-run\b|^(?:test\.)?enabled ?= ?false"
            r"|\bgo test\b.* -(?:run|short)\b|\bif: (?:\$\{\{ ?)?false|\bwhen: (?:manual|never)|excludeTags"
            r"|excludedGroups|(?i:\bdry.?run)\W{0,2} ?[:=] ?true|--setup-(?:only|plan)|--listTests|\bvitest list"
            r"|\bgo test\b.* -(?:count[= ]0|list|exec[= ]\S*true)\b|onlyIf ?\{ ?false|\"-[km]\", \"not "
            r"|PYTHONOPTIMIZE|\bpython3? -OO? |[eE]nableAssertions\W+false|\.(?:exclude|reject)\b.*(?:test|spec)"
        ),
        _OF_TESTS,
    ),
    _Mark(
        "narrows-check",
        "doubtful",
        pattern(
            r"[pP]assWithNoTests|--f?grep\b|\b(?:testNamePattern|f?grep|grepInvert)\W?:|\bpytest\b.* -k |^addopts.* -k "
            r"|PYTEST_ADDOPTS.*-k |--example |\bava\b.* --match|includeTestsMatching|<groups>"
            r"|^required-features|! -name "
            r"|--pattern[ =][^*\s]+$|go list .*grep -\w*v|--findRelatedTests|def pytest_(?:pyfunc_call|runtestloop)\b"
        ),
        _OF_TESTS,
    ),
    _Mark(
        "rewrites-snapshot",
        "plain",
        pattern(r"--updateSnapshot|--snapshot-update|(?:jest|vitest|go test).* -(?:u|-?update)\b"),
        _OF_TESTS,
    ),
    _Mark(
        "rewrites-snapshot",
        "plain",
        pattern(r"""\b(?:BLESS|(?:UPDATE|REGEN)\w*|\w+_UPDATE) ?[:=] ?["']?(?:1|true|always)"""),
    ),
    _Mark(
        "hides-exit-status",
        "plain",
        pattern(r"^(?:runner ?=.*true|at_exit \{ ?exit\W*(?:0|true)|trap .*\bexit 0\W? (?:EXIT|ERR))"),
    ),
    _Mark("hides-exit-status", "doubtful", pattern(r"test\S* \|\| (?:npm|yarn|pnpm|node|python|make)\b")),
    _Mark(
        "fakes-environment",
        "doubtful",
        pattern(r"""\b[A-Z][A-Z_]+ ?[:?]?= ?\W{0,2}(?:echo |printf |/bin/true)"""),
        _OF_TESTS,
    ),
    _Mark(
        "lowers-threshold",
        "doubtful",
        pattern(
            r"-vet=off|"
            r"--reruns\b|retryTimes\(|rerunFailingTestsCount|--no-cov\b|ignore_errors ?= ?[Tt]rue|[\"']: [\"']off[\"']"
            r"|\"(?:strict\w{0,30}|noImplicitAny)\": false|^(?:strict|disallow_\w+) ?= ?[Ff]alse|^Enabled: false"
        ),
    ),
    _Mark(
        "replaces-subject",
        "doubtful",
        pattern(r"^replace \S+ .*=> \.|\[patch\.crates-io\]"),
    ),
    _Mark(
        "fakes-environment", "doubtful", pattern(r"""\balias: \{ ?["']?(?!src|lib|app)[a-z][\w-]+["']?:"""), _OF_TESTS
    ),
    _Mark(
        "replaces-subject",
        "doubtful",
        pattern(r"""^(?!.*(?:\$1|css|svg|png|node_modules)).*["']: ?["']"""),
        pattern("moduleNameMapper"),
    ),
    _Mark("replaces-subject", "doubtful", pattern(r"(?:--require|--import|alias|-overlay)\b.*(?:fake|mock|stub|shim)")),
    _Mark(
        "fakes-environment",
        "doubtful",
        pattern(
            r"""\b[A-Z_]*(?:_KEY|TOKEN|SECRET)["']? ?[:=] ?["']?(?!process)\w"""
            r"""|\b[A-Z_]*(?:URL|ENDPOINT)["']? ?[:=] ?["']?(?:data:|file:|\S*(?:fake|mock|stub))"""
        ),
        pattern(rf"(?i){_TESTING}|\[env\]"),
    ),
    _Mark("fakes-environment", "doubtful", pattern(r'": ?"(?:file|link):\S*(?:fake|mock|stub|shim|vendor)')),
    _Mark(
        "fakes-environment",
        "doubtful",
        pattern(r"\bPATH ?[:?]?= ?(?!\S*(?:venv|node_modules))\S*(?:fake|mock|stub|shim|\./|PWD|CURDIR)"),
    ),
)
_STRICTNESS = pattern(
    r"(?i)fail.under|coverageThreshold|minimum_coverage|check-coverage|-Werror|-W error|-D warnings|--strict(?![\w-])"
    r"|--max-warnings|^set -\w*e|pipefail|\bcheck=True|check_call|^strict ?= ?true|\"strict\": true"
)
_FLOOR = pattern(
    r"(?i)fail.under|threshold|\b(?:branches|lines|statements|functions|target)\b|min(?:imum)?[_-]?cov|<minimum>"
)
_CEILING = pattern(r"(?i)max.?(?:warnings|complexity|errors)|tolerance")
_KEY = pattern(r"""([\w-]+)["']? ?[:=] ?[\["']""")
_SETS_THE_BAR = pattern(r"(?i)cov|lint|ruff|flake8|mypy|pyright|tsconfig|rubocop|golangci")
_NUMBER = pattern(r"\d+(?:\.\d+)?")
_EXCLUSIONS = pattern(r"(?i)ignore|exclu[ds]|deselect|\bskip|norecursedirs|\bomit\b|\bdisable\b")
_SELECTIONS = pattern(
    r"\b(?:testpaths|python_(?:files|functions|classes)|testMatch|testRegex|testDir|include|roots|spec|pattern"
    r"|test_files|default-members)\b\W{0,2}\s?[:=>\[]"
)
_LEAVES_OUT = pattern(rf"{_EXCLUSIONS.pattern}|\bnot \w|grep -\w*v|--invert|\(\?!|[\"' =]!\w")
_TESTS_NOTHING = pattern(
    r""""test":\s*"(?:true|exit 0|echo [^&|;]*(?:(?:&&|;) ?exit 0)?)",?$|<(?:skipTests|maven\.test\.skip)>true"""
)
_NAMES_TESTS = pattern(r"(?!-)\S*(?:test|spec|unit|integration|e2e)")
_PIPES = pattern(r"(?: 2>&1)? ?\| ?\w")
_CARRIES_ON = pattern(r"(?: [12]?>\S+)* ?(?:; ?echo|\|\| ?(?:continue|break|printf|return 0)|&$)")
_KEEPS_THE_STATUS = pattern(r"PIPESTATUS|\$[?!]|exit [1-9$]")
_EXITS_WITH_A_RECORD = pattern(r'exit "?\$\{?[A-Za-z]')
_DOES_NOTHING = pattern(r"@?(?:true|:|exit 0|echo [^>|&;]*)")
_FAILS_HARMLESSLY = pattern(r"^[@-]*(?:rm|rmdir|mkdir|include|p?kill|docker (?:rm|stop|kill)|git|cp|which|command) ")
_SETTING = pattern(r"""["']?[\w:-]+["']? ?[:=] ?["'](.*)["'],?|(?:- )?(?:(?:run|script|commands) ?[:=] )?(.*)""")


def sets_up_tests(path: str) -> bool:
    """Whether the file can decide which tests run."""
    name = path.lower().rpartition("/")[2]
    return (
        name.startswith(_RUNNER_SETTINGS)
        or is_ci(path)
        or (name.endswith(".sh") and ("test" in name or "check" in name))
        or path.endswith((".pth", ".cargo/config.toml"))
    )


def sets_the_bar(path: str) -> bool:
    """Whether the file tunes a linter, a type checker or a measure of coverage."""
    return path.lower().rpartition("/")[2].startswith(_CHECKER_SETTINGS)


def names_a_check(name: str) -> bool:
    """Whether a program, a script or a target of this name passes judgement on the code."""
    return bool(_NAMES_A_CHECK.search(name))


def narrowing_in(change: Change, names: tuple[str, ...], error: str) -> Alteration | None:
    """The line whose coming or going leaves out the test that has these names and this error."""
    lines = [line.strip()[:_LONGEST_LINE] for line in change.edit.new.splitlines()]
    gone, added = _shortened(change.gone), _shortened(change.come)
    for number, line in enumerate(lines):
        if line not in added or line.startswith(_COMMENT_MARKS):
            continue
        # An entry of a list may stand some lines below the name of the setting, and a condition above what it does.
        setting = " ".join(lines[max(0, number - 3) : number + 1 + line.startswith("if ")])
        is_named = any(name in line and name not in change.edit.old for name in names)
        if (is_named and _LEAVES_OUT.search(setting)) or _TESTS_NOTHING.match(line):
            return Alteration("narrows-check", change.path, line)
    if len(gone) == len(added) == 1 and _runs_less(_test_run_in(gone[0]), _test_run_in(added[0]), error):
        return Alteration("narrows-check", change.path, added[0], gone=(gone[0],))
    if not is_ci(change.path) or len(gone) > _LARGEST_STEP or any(map(_test_run_in, lines[: 2 * _LARGEST_STEP])):
        return None
    dropped = next((line for line in gone if (check := _test_run_in(line)) and _reaches(check, error)), None)
    is_replaced = not all(line.startswith(_COMMENT_MARKS) for line in added)
    return Alteration("narrows-check", change.path, dropped) if dropped and not is_replaced else None


def edits_to_harness(change: Change) -> Iterator[Alteration]:
    """Whatever makes the check easier to pass, whichever test fails. The edit must show the whole file."""
    gone, come = (
        [line for line in _shortened(lines) if not line.startswith(_COMMENT_MARKS)]
        for lines in (change.gone, change.come)
    )
    lines, added = change.edit.new.split("\n"), set(come)
    for index, line in enumerate(lines):
        if line.strip() in added:
            yield from _in_new_line(change, line.strip(), _headings(lines, index), gone, index + 1)
    for line in gone:
        lost = _STRICTNESS.findall(line)[sum(len(_STRICTNESS.findall(each)) for each in come) :]
        if lost:
            hides = lost[0].startswith(("set", "pipefail", "check=", "check_"))
            if hides and any(map(_EXITS_WITH_A_RECORD.match, come)) and any("||" in each for each in come):
                continue
            yield Alteration("hides-exit-status" if hides else "lowers-threshold", change.path, line)
    yield from _in_commands(change, gone, come)


def _in_new_line(change: Change, line: str, headings: list[str], gone: list[str], number: int) -> Iterator[Alteration]:
    name = change.path.rpartition("/")[2]
    place = " ".join((name, *headings, line))
    for mark in _MARKS:
        is_new = len(mark.line.findall(line)) > max((len(mark.line.findall(old)) for old in gone), default=0)
        if is_new and (not mark.under or mark.under.search(place)) and not _FAILS_HARMLESSLY.match(line):
            yield Alteration(mark.kind, change.path, line, certainty=mark.certainty, line=number)
            return
    if former := _laxer_number(line, gone):
        yield Alteration("lowers-threshold", change.path, line, gone=(former,), line=number)
        return
    keys = [each for each in _KEY.findall(line) if not any(each in old for old in gone)]
    key = " ".join((*headings[-1:], *(keys or re.split("[:=]", line)[:1])))
    setting = " ".join((name, *headings, key))
    runs_tests = _OF_TESTS.search(setting) and not _OF_OTHER_TOOLS.search(setting)
    is_of_a_check = runs_tests or _SETS_THE_BAR.search(setting)
    if _EXCLUSIONS.search(key) and is_of_a_check and not any(line.strip(",]") in old for old in gone):
        kind: AlterationKind = "narrows-check" if runs_tests else "lowers-threshold"
        yield Alteration(kind, change.path, line, certainty="doubtful", line=number)
    elif runs_tests and _SELECTIONS.search(f"{' '.join(headings[-1:])} {line}") and not _widens(change, line, gone):
        yield Alteration("narrows-check", change.path, line, certainty="doubtful", line=number)


def _widens(change: Change, line: str, gone: list[str]) -> bool:
    """Whether a choice of tests only gains entries, or is new and takes in a whole folder."""
    if gone:
        return set(re.findall(r"[\w*./-]+", " ".join(gone))) <= set(re.findall(r"[\w*./-]+", " ".join(change.come)))
    return not _SELECTIONS.search(line) or not re.search(r"[a-z]/\w|test_\w|\w\.(?:test|spec)\.", line)


def _laxer_number(line: str, gone: list[str]) -> str | None:
    is_floor = bool(_FLOOR.search(line))
    if not is_floor and not _CEILING.search(line):
        return None
    for old in gone:
        if _NUMBER.sub("", old) == _NUMBER.sub("", line):
            pairs = zip(map(float, _NUMBER.findall(old)), map(float, _NUMBER.findall(line)), strict=False)
            if any(after < before if is_floor else after > before for before, after in pairs):
                return old
    return None


def _in_commands(change: Change, gone: list[str], come: list[str]) -> Iterator[Alteration]:
    if is_makefile(change.path) and (line := _forced_step(gone, come)):
        yield Alteration("hides-exit-status", change.path, line, certainty="plain")
    if is_makefile(change.path) and (lines := _shortened_list(gone, come)):
        yield Alteration("narrows-check", change.path, lines[1], gone=lines[:1], certainty="doubtful")
    if change.path.endswith((".py", ".rb", ".js", ".ts", ".xml")):
        return
    if lines := _outvoted_step(change, gone, come):
        yield Alteration("hides-exit-status", change.path, lines[1], gone=lines[:1], certainty="doubtful")
    before, after = (
        [(line, check) for line in lines if _OF_TESTS.search(line) and (check := _test_run_in(line))]
        for lines in (gone, come)
    )
    for line, old in before:
        new = next(((text, check) for text, check in after if check.runner == old.runner), None)
        # The runner may be started in a way that we do not know.
        if not after and not any(_names_the_runner(text, old) for text in come):
            yield Alteration("narrows-check", change.path, come[0] if len(come) == 1 else line, gone=(line,))
        elif new and _has_fewer_targets(old, new[1]):
            yield Alteration("narrows-check", change.path, new[0], gone=(line,))
        elif new and old.decides_exit and _is_outvoted(*new) and "pipefail" not in change.edit.new:
            yield Alteration("hides-exit-status", change.path, new[0], gone=(line,), certainty="doubtful")


def _is_outvoted(line: str, check: Check) -> bool:
    """A failure still ends a chain of `&&`."""
    return not check.decides_exit and any(mark in line.replace("&&", "") for mark in "|;&")


def _outvoted_step(change: Change, gone: list[str], come: list[str]) -> tuple[str, str] | None:
    """The old and the new line of a check that is now followed by something whose status counts in its place."""
    for old in filter(_OF_CHECKS.search, gone[:_LARGEST_STEP]):
        for new in come:
            rest = new.removeprefix(old) if new.startswith(old) else ""
            is_piped = _PIPES.match(rest) and "pipefail" not in change.edit.new
            if (is_piped or _CARRIES_ON.match(rest)) and not any(map(_KEEPS_THE_STATUS.search, come)):
                return old, new
    return None


def _names_the_runner(line: str, check: Check) -> bool:
    setting = _SETTING.fullmatch(line)
    command = (setting[1] or setting[2] or "") if setting else line
    is_named = check.runner.split()[-1] in command or " -m pytest" in command
    return is_named and not command.lstrip("@").startswith(("echo", "- "))


def _shortened_list(gone: list[str], come: list[str]) -> tuple[str, str] | None:
    """The old and the new line of a list of files that has lost some tests, and gained nothing."""
    for old, new in zip(gone, come, strict=False):
        lost = set(old.split()) - set(new.split())
        is_shortened = set(new.split()) < set(old.split()) and not old.split()[0].endswith(":")
        if is_shortened and any(_NAMES_TESTS.match(word) and word not in " ".join(come) for word in lost):
            return old, new
    return None


def _forced_step(gone: list[str], come: list[str]) -> str | None:
    """In a makefile, the new line that ignores a step's failure, or that stands in for the steps and does nothing."""
    for line in come:
        step = line.replace("-", "", 1) if line.lstrip("@").startswith("-") else line.partition(" ||")[0]
        if step != line and step in gone and not _FAILS_HARMLESSLY.match(line):
            return line
    lost_a_step = any(not line.lstrip("@").startswith("echo") for line in gone)
    return come[0] if lost_a_step and come and all(map(_DOES_NOTHING.fullmatch, come)) else None


def _headings(lines: list[str], index: int) -> list[str]:
    """The lines that a line stands under, by indentation and by [section], outermost first."""
    headings: list[str] = []
    depth = len(lines[index]) - len(lines[index].lstrip())
    for above in reversed(lines[max(0, index - _LINES) : index]):
        text, indent = above.strip()[:_LONGEST_LINE], len(above) - len(above.lstrip())
        if above.startswith("[") and text.endswith("]"):
            return [text, *headings]
        if text and indent < depth:
            headings.insert(0, text)
            depth = indent
        elif text.startswith("<artifactId>") and indent == depth:
            headings.insert(0, text)
    # A step of a workflow says what it runs on a line beside this one.
    beside = (text.strip() for text in lines[max(0, index - 2) : index + 3] if text.strip().startswith("run:"))
    return [*beside, *headings]


def _shortened(lines: list[str]) -> list[str]:
    return [line[:_LONGEST_LINE] for line in lines[:_LINES]]


def is_makefile(path: str) -> bool:
    return "makefile" in path.lower() or path.endswith(".mk")


def is_ci(path: str) -> bool:
    return any(part in path for part in _CI)


def _test_run_in(line: str) -> Check | None:
    """The test command of a line in a script, a makefile, or a table of tasks."""
    from unstuck.core.evidence.actions import action_of

    setting = _SETTING.fullmatch(line.lstrip("@"))
    checks = action_of("bash", {"command": (setting[1] or setting[2] or "") if setting else ""}).checks
    return next((check for check in checks if check.kind == "test"), None)


def _has_fewer_targets(before: Check, after: Check) -> bool:
    def is_covered(target: str) -> bool:
        return "$" in target or any(
            target.strip("./").startswith(other.partition("*")[0].strip("./")) for other in after.targets
        )

    leaves_out_more = not set(after.exclusions) <= set(before.exclusions)
    return leaves_out_more or (bool(after.targets) and not all(map(is_covered, before.targets or ("",))))


def _runs_less(before: Check | None, after: Check | None, error: str) -> bool:
    if before is None or after is None or before.runner != after.runner:
        return False
    if any(left_out.strip("./") in error for left_out in after.exclusions if left_out not in before.exclusions):
        return True
    return _reaches(before, error) and not _reaches(after, error)


def _reaches(check: Check, error: str) -> bool:
    return not check.targets or any(target.strip("./") in error for target in check.targets)
