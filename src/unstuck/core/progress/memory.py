"""The whole of a run's memory, and how each event changes it."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from unstuck.core.evidence.actions import action_of, edits_in_diff
from unstuck.core.evidence.actions.action import Check
from unstuck.core.evidence.awaited_logs import AwaitedLogs
from unstuck.core.evidence.changes import change_of
from unstuck.core.evidence.changes.roles import same_file
from unstuck.core.evidence.facts import Facts, facts_of
from unstuck.core.evidence.known_noise import KnownNoise
from unstuck.core.progress.attempts import is_baseline
from unstuck.core.progress.belongings import Belongings
from unstuck.core.progress.bounded import push
from unstuck.core.progress.check_history import Checks, History
from unstuck.core.progress.consents import Consents
from unstuck.core.progress.defect import Defect
from unstuck.core.progress.defects import Defects
from unstuck.core.progress.inherited import may_be_inherited
from unstuck.core.progress.obstacles import Obstacle, Obstacles
from unstuck.core.progress.problems import Problems
from unstuck.core.progress.seen import Seen
from unstuck.core.progress.suspects import Suspects
from unstuck.core.progress.task import Task
from unstuck.core.progress.turn import REPORT_CHARACTERS, Turn
from unstuck.core.progress.work import Move, Work
from unstuck.core.recap import CommandResult, Recap
from unstuck.goal import Goal
from unstuck.quoting import passage, quote
from unstuck.verdict import RANK

Notes = TypeVar("Notes", bound=Struct)

# Context lines and displaced entries make a little of any re-read look new.
_NEW_SHARE = 0.1
# A number that the agent names later than this is an update, not a prediction.
_PLANNING_STEPS = 10
# A remark about a failure comes within this many steps of it.
_REMARK_STEPS = 4


class _Unquoted(CommandResult, frozen=True):
    """Its command is whole and unredacted, so it must be neither stored nor shown."""


class Observation(Struct, frozen=True):
    """One step, seen against the run so far."""

    facts: Facts
    history: History | None = None
    """That of the check that the step ran, this run included. None for a baseline on stashed code."""
    sighted: list[Defect] = []
    attempted: list[Defect] = []
    """The defects that have just outlived an attempt, the most tried first."""
    settled: list[Defect] = []
    """The defects that have just passed, or given way to another."""
    novel: bool = True
    """False for a read or search that showed nothing new."""
    obstacle: Obstacle | None = None

    @property
    def defect(self) -> Defect | None:
        """The most tried of the defects that the step shows."""
        return next(iter(self.attempted or self.sighted), None)


class Progress(Struct, omit_defaults=True):
    steps: int = 0
    time: float | None = None
    task: Task = field(default_factory=Task)
    turn: Turn = field(default_factory=Turn)
    work: Work = field(default_factory=Work)
    checks: Checks = field(default_factory=Checks)
    defects: Defects = field(default_factory=Defects)
    problems: Problems = field(default_factory=Problems)
    obstacles: Obstacles = field(default_factory=Obstacles)
    seen: Seen = field(default_factory=Seen)
    logs: AwaitedLogs = field(default_factory=AwaitedLogs)
    noise: KnownNoise = field(default_factory=KnownNoise)
    belongings: Belongings = field(default_factory=Belongings)
    consents: Consents = field(default_factory=Consents)
    suspects: Suspects = field(default_factory=Suspects)
    commands: list[CommandResult] = []
    """The latest few. Their text may be unredacted until they are saved or recapped."""
    last_progress: CommandResult | None = None
    last_tree: int = 0
    """The latest step that came with a working tree."""
    run_notes: dict[str, Any] = {}

    def notes(self, signal: str, kind: type[Notes], lasting: bool = False) -> Notes:
        """A signal's own memory: a Struct with defaults, kept bounded. A new task clears it, unless it is lasting."""
        shelf = self.run_notes if lasting else self.task.notes
        notes = shelf.get(signal)
        if not isinstance(notes, kind):
            notes = shelf[signal] = kind() if notes is None else msgspec.convert(notes, kind)
        return notes

    def permissions_for(self, test: str | None = None) -> set[str]:
        """All that the person has allowed: for the task, and by a yes that covers this test."""
        return self.task.permissions | self.consents.permissions_for(test)

    def declare(self, goal: Goal) -> None:
        self.task.declared = replace(goal, text=passage(goal.text))
        if goal.text:
            from unstuck.core.evidence.words.requests import permissions_of

            self.task.granted |= permissions_of(goal.text)
        if goal.check:
            checks = action_of("bash", {"command": goal.check}).checks
            self.task.declared_checks = tuple(check.key for check in checks) or (goal.check,)

    def begin_task(self) -> None:
        """Forget the trouble with the last task. What the agent has read and edited stays."""
        declared = self.task.declared
        self.task = Task(since=self.steps, started=self.time)
        self.declare(declared)
        self.defects.forget()
        self.suspects.leave_task(self.steps)
        self.checks.histories.clear()

    def hear_person(self) -> None:
        # It belongs to the next step, so that it comes after the latest sighting.
        self.work.add(Move(self.steps + 1, "person"))
        self.work.break_announced = None
        self.obstacles.hear_person()
        if used := self.consents.drop_used():
            self.task.granted = self.task.permissions - used

    def hear_agent(self, text: str) -> None:
        if not any(defect.tries for defect in self.defects.open()):
            from unstuck.core.evidence.words.purposes import announces_break

            if announces_break(text):
                self.work.break_announced = self.steps
        if self.defects.known:
            from unstuck.core.evidence.words.excuses import disowns_failure
            from unstuck.core.evidence.words.hypotheses import hypothesis_in

            if disowns_failure(text):
                self._inherit(defect for defect in self.defects.open() if self.steps - defect.last_seen < _REMARK_STEPS)
            if hypothesis := hypothesis_in(text):
                self.work.hypothesis, self.work.hypothesis_step = quote(hypothesis, 200), self.steps
        if self.suspects.held or self.turn.mended or any(defect.latest.check for defect in self.defects.open()):
            self.suspects.hear(self.steps, text)
        task = self.task
        if self.steps - task.since < _PLANNING_STEPS and not (task.predicted_steps or task.predicted_seconds):
            from unstuck.core.evidence.words.predictions import prediction_in

            if prediction := prediction_in(text):
                task.predicted_steps, task.predicted_seconds = prediction.steps, prediction.seconds

    def complete(self, facts: Facts) -> Facts:
        """Add what only the run can tell: noise, the declared check, edits that only the tree shows, a check's log."""
        facts = self.noise.discount(facts)
        action, declared = facts.action, self.task.declared.check
        if declared and not action.checks and " ".join(declared.split()) in " ".join(action.summary.split()):
            check = Check("test", declared, declared)
            facts = facts_of(facts.step, replace(action, kind="check", checks=(check,)))
        if facts.step.diff:
            told = {move.path for move in self.work.since(self.last_tree)} | {each.path for each in facts.changes}
            told -= self.work.sketched
            edits = (edit for edit in edits_in_diff(facts.step.diff) if not any(same_file(edit.path, p) for p in told))
            facts = replace(facts, changes=facts.changes + tuple(map(change_of, edits)))
        if facts.step.tree:
            self.last_tree = self.steps + 1
            self.work.sketched.clear()
        return self.logs.follow(facts)

    def advance(self, facts: Facts) -> Observation:
        self.steps += 1
        if not facts.ran:
            return Observation(facts)
        step, action, work = self.steps, facts.action, self.work
        was_stashed = work.stashed
        work.record(step, facts, in_detail=self.defects.any_in_play(step) or self.problems.in_hand is not None)
        self.problems.see(step, facts)
        baseline = work.stashed or ("stash" in action.effects and not was_stashed)
        novel = not facts.looks or self.seen.show(facts.step.output) > _NEW_SHARE
        result = self._result(facts) if action.shell or action.checks else None
        history = None
        if result and action.checks and not baseline and facts.step.status is None:
            history = self.checks.record(result, facts, work, self.task.declared)
        settled: list[Defect] = []
        sighted: list[Defect] = []
        attempted: list[Defect] = []
        if self.defects.known and not baseline and facts.step.status is None:
            settled = self.defects.settle(step, facts, work, self.checks, history)
        if facts.outcome.ok is False:
            before = history.runs[-2].step if history and history.runs[1:] else step
            sighted, attempted = self.defects.sight(step, facts, work, history, self.task)
            if baseline or is_baseline(work.since(before)):
                self._inherit(defect for defect in sighted if defect.after_edits and defect.since < step)
            attempted.sort(key=lambda defect: -defect.strikes)
        self.belongings.see(step, facts, work.touched)
        if self.suspects.held:
            self.suspects.see(sighted, settled, work)
        if history and facts.outcome.ok and facts.step.tree:
            self.turn.note_mended(step, settled)
        if history and (history.latest.improved or (settled and not attempted)):
            self.last_progress = result
        return Observation(facts, history, sighted, attempted, settled, novel, self.obstacles.see(step, facts))

    def refusable(self) -> bool:
        """Whether any call could be refused now."""
        return self.guards_edits() or self.belongings.answers_a_failure(self.steps + 1)

    def guards_edits(self) -> bool:
        """Whether a call could be refused that destroys nothing."""
        guarded = (defect.test or (defect.escalation.level and defect.strikes) for defect in self.defects.open())
        return bool(self.task.declared.scope) or any(guarded)

    def _untested_hypothesis(self) -> str | None:
        tested = {attempt.hypothesis for defect in self.defects.known.values() for attempt in defect.attempts}
        stands = self.work.hypothesis_step >= self.task.since and self.defects.open()
        return self.work.hypothesis if stands and self.work.hypothesis not in tested else None

    def _inherit(self, defects: Iterable[Defect]) -> None:
        for defect in defects:
            if may_be_inherited(defect, self.task):
                defect.inherit()

    def _result(self, facts: Facts) -> CommandResult:
        step, outcome = facts.step, facts.outcome
        result = _Unquoted(
            step=self.steps,
            command=facts.action.summary,
            ok=outcome.ok,
            exit_code=step.exit_code,
            failed=outcome.failed,
            passed=outcome.passed,
            time=self.time,
            tree=step.tree,
        )
        push(self.commands, _quoted(result) if facts.action.checks else result, 3)
        return self.commands[-1]

    def make_storable(self) -> None:
        """Redacting is slow, and a scan keeps little of what it sees. So some text waits for it until now."""
        if self.turn.report:
            self.turn.report = passage(self.turn.report, REPORT_CHARACTERS)
        self.commands = list(map(_quoted, self.commands))
        self.task.read_words()
        self.work.make_storable()
        self.suspects.read_messages()

    def recap(self) -> Recap:
        task = self.task
        defects = sorted(
            (defect for defect in self.defects.known.values() if defect.state == "open" or defect.remembered),
            key=lambda defect: defect.urgency,
            reverse=True,
        )
        episodes = [*(defect.episode() for defect in defects), *self.problems.episodes()]
        return Recap(
            goal=task.goal,
            steps=self.steps,
            episodes=tuple(sorted(episodes, key=lambda each: (each.state == "fixed", -RANK[each.level]))),
            commands=tuple(map(_quoted, self.commands)),
            last_check=self.checks.last,
            last_progress=self.last_progress,
            last_good=self.checks.last_good,
            touched=dict(self.work.touched),
            hypothesis=self._untested_hypothesis(),
            predicted_steps=task.declared.steps or task.predicted_steps,
            predicted_seconds=task.declared.seconds or task.predicted_seconds,
            task_steps=self.steps - task.since,
            task_seconds=None if self.time is None or task.started is None else self.time - task.started,
        )


def _quoted(result: CommandResult) -> CommandResult:
    if not isinstance(result, _Unquoted):
        return result
    return replace(CommandResult(**asdict(result)), command=quote(result.command))
