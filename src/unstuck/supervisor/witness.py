"""One monitor over all the rounds, so that a report or a hand-off knows every attempt, whoever made it."""

from msgspec.structs import replace

from unstuck.events import Message, Step
from unstuck.evidence.actions import Action, action_of
from unstuck.goal import Goal
from unstuck.monitor import Monitor
from unstuck.settings import Settings
from unstuck.standing import Standing
from unstuck.supervisor.check import Result
from unstuck.supervisor.tree import Tree
from unstuck.verdict import Finding

_MAY_WRITE = ("edit", "install", "delegate", "other")


class Witness:
    def __init__(self, goal: Goal, check: Action, tree: Tree, settings: Settings) -> None:
        # It only tells us what it finds, whatever the mode of the hooks.
        self.monitor = Monitor(goal, replace(settings, mode="watch"))
        self._checks = {each.key for each in check.checks}
        self._tree = tree
        self._known = ""
        self._is_checked = False

    def begin_round(self, tree: str) -> None:
        self._known = tree
        self.monitor.resume()

    def observe(self, event: Step | Message) -> tuple[Finding, ...]:
        if isinstance(event, Message):
            return self.monitor.observe(event).findings
        step = replace(event, cwd=self._tree.folder)
        action = action_of(step.tool, step.args, step.cwd)
        if action.edits or action.kind in _MAY_WRITE:
            step = self._with_changes(step, self._tree.record())
            # Codex's stream names the files of a patch but not its text. Where a call has the text, it is the truer.
            if any(edit.old or edit.new for edit in action.edits):
                step = replace(step, diff=None)
        findings = self.monitor.observe(step).findings
        if facts := self.monitor.latest:
            is_the_check = facts.ran and any(each.key in self._checks for each in facts.action.checks)
            self._is_checked = is_the_check or (self._is_checked and not facts.changes)
        return findings

    def see_check(self, result: Result, tree: str, saw_steps: bool = False) -> None:
        """Our own run of the check is left out if it repeats the last one, or it would count as a blind retry."""
        if result.ok or not self._is_checked or (not saw_steps and tree != self._known):
            self.monitor.observe(self._with_changes(result.step, tree))
        self._is_checked = True

    def standing(self, result: Result) -> Standing:
        """As it is in the tree that gave this result, which after a rollback is not the last one seen."""
        standing, failing = self.monitor.standing(), {failure.key: failure for failure in result.failures}
        episodes = [
            replace(each, state="open", error=now.error, detail=now.detail or now.error, site=now.site, worse=False)
            for each in standing.episodes
            if (now := failing.get(each.key))
        ]
        episodes.sort(key=lambda each: -each.tries)
        return replace(standing, episodes=tuple(episodes))

    def _with_changes(self, step: Step, tree: str) -> Step:
        diff = self._tree.diff(self._known or tree, tree)
        self._known = tree
        return replace(step, tree=tree, diff=diff or None)
