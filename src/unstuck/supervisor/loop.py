"""Round after round: prompt the agent, judge its work, and climb a rung whenever the check has not moved."""

from typing import NoReturn

from unstuck.recovery.documents import read_document
from unstuck.recovery.handoff import handoff
from unstuck.recovery.markdown import counted
from unstuck.recovery.report import build_report, episode_for
from unstuck.settings import Settings
from unstuck.supervisor import plan
from unstuck.supervisor.check import Result
from unstuck.supervisor.job import Job
from unstuck.supervisor.judge import Judge, false_claim
from unstuck.supervisor.ladder import Ladder
from unstuck.supervisor.log import Log
from unstuck.supervisor.prompts import REMEDIES, Situation, prompt_for
from unstuck.supervisor.summary import INTERRUPTED, Over, Stage
from unstuck.supervisor.tree import named
from unstuck.supervisor.turn import Runner, Turn

_PLANS = 2


class Loop:
    def __init__(self, job: Job, settings: Settings, runner: Runner, judge: Judge, log: Log, first: Result) -> None:
        self.job, self.settings, self.judge, self.log = job, settings, judge, log
        self.tree, self.witness, self._clock = runner.tree, runner.witness, runner.clock
        self.best = self.latest = first
        self.best_tree, self._best_check = judge.base, log.summary.check
        self._runner = runner
        self._ladder = Ladder(job.agents, settings.supervisor.rounds_per_rung)
        self._conversation: str | None = None
        self._plan: str | None = None
        self._handoff: str | None = None
        self._outages = 0

    def run(self) -> NoReturn:
        """Ends by raising `Over`."""
        if self.job.plan:
            self._plan = self._agreed_plan()
        for _ in range(self.job.max_rounds):
            if self._ladder.is_spent:
                self._climb()
            while not self._round():
                pass
        raise Over("handed-back", f"The limit of {counted(self.job.max_rounds, 'round')} was reached.")

    def return_to_best(self) -> bool:
        """Says whether there was anything to take back."""
        undone = self.tree.return_to(self.best_tree)
        self.latest, self.log.summary.check = self.best, self._best_check
        self.witness.see_rollback(self.best, self.best_tree)
        if undone.kept:
            self.log.note(f"Not taken back, as it may be someone else's work: {named([k.path for k in undone.kept])}")
        return self.log.keep_undone(undone)

    def handoff(self) -> str:
        standing = self.witness.standing(self.latest)
        report = build_report(standing, attended=False, causes=self.settings.causes)
        return handoff(
            standing, report, patch=self.log.summary.artefacts.get("reverted"), rolled_back=not self._unproven()
        )

    def _round(self) -> bool:
        """False if it does not count, as the agent never had its chance."""
        rung, resumed = self._ladder.rung, self._conversation is not None
        # A plan is for the first approach. The higher rungs ask for another.
        addition = self._plan if rung == "start" else None if resumed else self._handoff
        turn = self._turn(rung, prompt_for(rung, self._situation(), resumed, addition))
        self.log.view.doing("running the check")
        judgement = self.judge.judge(turn, self.latest)
        self.latest = result = judgement.result
        progress = not judgement.damage and result.beats(self.best)
        self.log.judged(judgement, progress, false_claim(turn, result))
        now = self.tree.now
        self.witness.see_check(result, now, saw_steps=bool(turn.stream.steps))
        if judgement.damage:
            raise Over("stopped", judgement.damage.finding.summary, judgement.damage.finding)
        if result.ok:
            raise Over("solved", f"The check passes after {counted(len(self.log.summary.rounds), 'round')}.")
        if progress:
            self.best, self.best_tree, self._best_check = result, now, self.log.summary.check
            self._outages = 0
        had_its_chance = self._had_its_chance(turn, resumed)
        if had_its_chance or progress:
            self._ladder.count(progress)
        return had_its_chance

    def _turn(self, stage: Stage, prompt: str) -> Turn:
        self._mind_the_clock()
        self.log.begin(stage, self._ladder.agent, prompt, resumed=self._conversation is not None)
        turn = self._runner.run(self._ladder.agent, prompt, self._conversation)
        self.log.ended(turn, self.tree.patch(turn.before, turn.after))
        # A conversation in which the model never answered may not have been saved.
        if turn.ended != "outage" or turn.stream.steps:
            self._conversation = turn.stream.conversation or self._conversation
        return turn

    def _had_its_chance(self, turn: Turn, resumed: bool) -> bool:
        """Deals with what is not the agent's fault."""
        self._mind_the_clock()
        if turn.ended == "crashed" and resumed:
            self.log.note("The conversation could not be continued, so a new one was started.")
            self._conversation = None
            return False
        if turn.ended in ("crashed", "unable"):
            raise Over("handed-back", turn.why)
        self._outages = self._outages + 1 if turn.ended == "outage" else 0
        if self._outages >= self.settings.supervisor.max_outages:
            raise Over("handed-back", f"The provider failed {counted(self._outages, 'time')} in a row: {turn.why}")
        if self._outages:
            seconds = self.settings.supervisor.backoff_seconds * 2 ** (self._outages - 1)
            self.log.view.say(f"Waiting {seconds:g} s, then trying the same rung again.")
            self.log.view.doing("waiting for the provider")
            self._clock.sleep(seconds)
        return not self._outages

    def _mind_the_clock(self) -> None:
        if self._clock.interrupted:
            raise Over(*INTERRUPTED)
        if not self._clock.left:
            raise Over("handed-back", "The time limit was reached.")

    def _climb(self) -> None:
        while self._ladder.climb():
            rung = self._ladder.rung
            if rung not in REMEDIES:
                return self._start_afresh()
            if REMEDIES[rung](self._situation()):
                return None
            self.log.skipped(rung)
        raise Over("handed-back", "Every rung was tried.")

    def _start_afresh(self) -> None:
        self.return_to_best()
        name = f"handoff-{len(self.log.summary.rounds) + 1:02}.md"
        path = self.log.artefacts.keep(name, self.handoff())
        if self.job.edit_handoff:
            self.log.view.edit(path)
        self._conversation, self._handoff = None, read_document(self.log.artefacts.folder, name)

    def _situation(self) -> Situation:
        return Situation(
            goal=self.job.goal,
            folder=self.tree.folder,
            latest=self.latest,
            best=self.best,
            episode=episode_for(self.witness.standing(self.latest)),
            unproven=self._unproven(),
        )

    def _unproven(self) -> tuple[str, ...]:
        changed = self.tree.differences(self.best_tree, self.tree.now)
        return tuple(path for path in changed if path not in self.judge.audit.byproducts)

    def _agreed_plan(self) -> str:
        view, objections = self.log.view, list[str]()
        for _ in range(_PLANS):
            text = self._proposal(objections)
            self.log.keep("plan", "plan.md", f"{text}\n")
            view.say(text)
            objections = plan.objections_to(text, self.job.goal, self.judge.audit, self.tree.folder)
            if not objections:
                break
            view.say(f"Against this plan: {' '.join(objections)}", "yellow")
        if objections and not view.attended:
            raise Over("handed-back", f"No acceptable plan was offered. {' '.join(objections)}")
        if view.attended and not view.confirm("Go ahead with this plan?"):
            self._mind_the_clock()
            raise Over("handed-back", "You declined the plan.")
        return plan.approval(text)

    def _proposal(self, objections: list[str]) -> str:
        while True:
            resumed = self._conversation is not None
            turn = self._turn("plan", plan.request(self.job.goal, objections))
            if self._unproven() and self.return_to_best():
                self.log.note("The agent edited before its plan was agreed. That was taken back, and kept as a patch.")
            if turn.stop:
                raise Over("stopped", turn.stop.summary, turn.stop)
            if self._had_its_chance(turn, resumed):
                # What an agent prints as it fails is an error, not a plan.
                return turn.stream.last_words() if turn.exit_code == 0 else ""
