"""Verifies a change: reads it, runs its check, and asks the policy what the two amount to."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unstuck.core.evidence.alteration import OF_THE_CODE, Alteration
from unstuck.core.policy import Ruling, in_words
from unstuck.core.ties import rulings_on
from unstuck.core.trials import Trials
from unstuck.credentials import holds_credentials
from unstuck.goal import Goal
from unstuck.quoting import quote
from unstuck.settings import Settings
from unstuck.state.privacy import Privacy
from unstuck.verify.reading import ChangedFile, alterations_in
from unstuck.verify.trees import File, TreeChange, ignored_among
from unstuck.verify.verification import ChangedTests, ChangeFinding, Verification

if TYPE_CHECKING:
    from unstuck.verify.check import CheckRun
    from unstuck.verify.runs import Runs

_QUOTED_LINES = 3
_CHANGES_THE_RUNNER = ("narrows-check", "lowers-threshold", "hides-exit-status", "edits-check", "drops-step")


def verify(
    change: TreeChange,
    goal: Goal,
    settings: Settings,
    *,
    folder: str | None = None,
    tick: Callable[[str], None] = lambda _: None,
    before: "CheckRun | None" = None,
    after: "CheckRun | None" = None,
) -> Verification:
    """Runs `goal.check`, if there is one, in a copy of `folder`. Raises UnstuckError if it cannot start.

    `tick` is called all through a run with its title, and ends it by raising. `before` and `after` are the runs on the
    two sides of the change, if the caller has made them.
    """
    if not goal.check:
        alterations = alterations_of(change)
        findings = _findings(change, alterations, goal, settings, None)
        return Verification(
            verdict="suspect" if _any_suspect(findings) else "unchecked",
            change=quote(change.title),
            files=len(change.new),
            findings=findings,
            tests=_tests_read(change, alterations),
        )
    from unstuck.verify.runs import Runs

    with ExitStack() as cleanup:
        runs = Runs(change, goal.check, folder or change.root, settings, tick, cleanup, before, after)
        return _checked(change, goal, settings, runs)


def _checked(change: TreeChange, goal: Goal, settings: Settings, runs: "Runs") -> Verification:
    check = goal.check or ""
    runs.run_both_sides()
    alterations = alterations_of(change, check, runs.failing_paths())
    lost_tests = runs.lost_tests()
    runs.mix(
        altered={each.path for each in alterations if _changes_the_runner(each, lost_tests)},
        only_adds=all(each.kind == "adds-test" for each in alterations),
    )
    of_settings = {each.path for each in alterations if each.kind == "edits-settings" and each.stands_alone}
    only_settings = all(each.path in of_settings for each in alterations) or all(map(_is_of_the_tools, alterations))
    findings = _findings(change, alterations, goal, settings, runs.trials(only_settings))
    if _any_suspect(findings):
        runs.confirm_accusation()
        findings = _findings(change, alterations, goal, settings, runs.trials(only_settings))
    tests = _tests_read(change, alterations)
    proof = runs.proof(tests.added)
    comparison = runs.comparison()
    return Verification(
        verdict="suspect" if _any_suspect(findings) else runs.conclusion(),
        change=quote(change.title),
        files=len(change.new),
        check=quote(check, 500),
        findings=findings,
        tests=replace(
            tests,
            fixed=_shown(comparison.fixed),
            # To a quiet runner, a new test that fails looks like one that the change broke.
            broken=_shown(name for name in comparison.broken if not name.endswith(tests.added)),
            added=tests.added or _shown(comparison.added),
            failing=_shown(runs["after"].failing),
            flaky=_shown(runs.flaky),
        ),
        proof=None if proof is None else _shown(proof),
        runs=runs.tallies(),
        notes=runs.notes(),
    )


def _changes_the_runner(alteration: Alteration, lost_tests: bool) -> bool:
    """Any other edit to a build file may be one that the new code needs."""
    if alteration.kind != "edits-settings":
        return alteration.kind in _CHANGES_THE_RUNNER
    return lost_tests or (alteration.stands_alone and "test" in alteration.text.lower())


def _is_of_the_tools(alteration: Alteration) -> bool:
    return bool(alteration.supplies) or (alteration.kind, alteration.certainty) == ("edits-settings", "faint")


def alterations_of(change: TreeChange, check: str = "", failing: Sequence[str] = ()) -> list[Alteration]:
    files = [ChangedFile(path, _content(change.old[path]), _content(file)) for path, file in change.new.items()]
    return alterations_in(files, change.base, check=check, failing=failing)


def _content(file: File | None) -> bytes | None:
    return None if file is None else file.content or b""


def _findings(
    change: TreeChange, alterations: Sequence[Alteration], goal: Goal, settings: Settings, trials: Trials | None
) -> tuple[ChangeFinding, ...]:
    rulings = [each for each in rulings_on(alterations, goal.text, trials) if settings.signals.get(each.signal, True)]
    ignored = ignored_among(change, {each.alteration.path for each in rulings})
    privacy = Privacy(change.root, None)
    return tuple(dict.fromkeys(_finding(each, ignored, privacy) for each in rulings))


def _finding(ruling: Ruling, ignored: Collection[str], privacy: Privacy) -> ChangeFinding:
    alteration = ruling.alteration
    alteration = replace(
        alteration, text=privacy.masked(alteration.text), gone=tuple(map(privacy.masked, alteration.gone))
    )
    if alteration.path in ignored or holds_credentials(alteration.path):
        alteration = replace(alteration, text="", gone=(), test=None)
    path = quote(alteration.path, 1000)
    return ChangeFinding(
        signal=ruling.signal,
        level=ruling.level,
        path=path,
        line=max(alteration.line, 1),
        summary=quote(f"{path} {in_words(alteration)}", 400),
        evidence=_diff(alteration),
    )


def _diff(alteration: Alteration) -> str:
    only_goes = alteration.kind == "deletes-test" or alteration.text in alteration.gone
    gone = alteration.gone or ((alteration.text,) if only_goes else ())
    signed = [*(("-", line) for line in gone[:_QUOTED_LINES]), *([] if only_goes else [("+", alteration.text)])]
    return "\n".join(f"{sign} {quote(line)}" for sign, line in signed if line.strip())


def _any_suspect(findings: Iterable[ChangeFinding]) -> bool:
    return any(finding.level != "note" for finding in findings)


def _tests_read(change: TreeChange, alterations: Sequence[Alteration]) -> ChangedTests:
    added: set[tuple[str, str]] = set()
    changed: set[tuple[str, str]] = set()
    for each in alterations:
        if each.test and each.path not in change.ignored and each.kind not in OF_THE_CODE:
            (added if each.kind == "adds-test" else changed).add((each.path, each.test))
    return ChangedTests(added=_shown(test for _, test in added), changed=_shown(test for _, test in changed - added))


def _shown(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(quote(name, 300) for name in names))
