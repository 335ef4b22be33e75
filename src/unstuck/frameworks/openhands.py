"""The OpenHands SDK: a callback for a local conversation."""

import sys
from collections.abc import Callable
from functools import cached_property

from unstuck.events import MARK, Prompt, Step
from unstuck.extras import MissingExtra, needs
from unstuck.frameworks.watch import Watch, harmless, settings_for
from unstuck.goal import Goal
from unstuck.settings import Settings

if sys.version_info[:2] == (3, 11):
    raise MissingExtra("The OpenHands SDK needs Python 3.12 or later. Use: python3.12 -m pip install openhands-sdk")

with needs("openhands"):
    from openhands.sdk import LocalConversation
    from openhands.sdk.event import (
        ActionEvent,
        AgentErrorEvent,
        Event,
        MessageEvent,
        ObservationBaseEvent,
        UserRejectObservation,
    )
    from openhands.sdk.llm import content_to_str
    from openhands.sdk.tool.builtins import FinishAction


class UnstuckCallback:
    """Nudges an agent that is stuck, and pauses its conversation at the cap."""

    def __init__(
        self,
        conversation: Callable[[], LocalConversation],
        goal: str | Goal | None = None,
        settings: Settings | None = None,
    ) -> None:
        """A conversation takes its callbacks when it is made, so `conversation` is a function that returns it later."""
        self._conversation, self._goal, self._settings = conversation, goal, settings
        self._batch: str | None = None
        self._awaited: dict[str, ActionEvent] = {}

    @harmless()
    def __call__(self, event: Event) -> None:
        if isinstance(event, MessageEvent):
            self._message(event.source, "\n".join(content_to_str(event.llm_message.content)))
        elif isinstance(event, ActionEvent):
            self._action(event)
        elif isinstance(event, ObservationBaseEvent) and (action := self._awaited.pop(event.tool_call_id, None)):
            self._result(action, event)

    @cached_property
    def _folder(self) -> str:
        return str(self._conversation().workspace.working_dir)

    @cached_property
    def _watch(self) -> Watch:
        return Watch(self._goal, self._settings or settings_for(self._folder))

    def _message(self, source: str, text: str) -> None:
        if source == "user":
            self._watch.observe(Prompt(text))
            self._deliver()
        elif source == "agent":
            self._watch.end_turn(text)
            self._watch.take(deliverable=False)  # The conversation is marked as finished whatever a callback does now.

    def _action(self, event: ActionEvent) -> None:
        if event.llm_response_id != self._batch:
            self._batch, self._awaited = event.llm_response_id, {}
            self._watch.reply("\n".join(content_to_str(event.thought)))
        self._awaited[event.tool_call_id] = event
        # Beside other calls, a report may be true by the time that they have run.
        is_report = isinstance(event.action, FinishAction) and len(self._awaited) == 1
        if is_report and self._watch.end_turn(event.action.message):
            self._conversation().state.block_action(event.id, f"{MARK} Read the next message before you finish.")

    def _result(self, action: ActionEvent, result: ObservationBaseEvent) -> None:
        self._watch.observe(_step(action, result, self._folder))
        if isinstance(action.action, FinishAction) and not isinstance(result, UserRejectObservation):
            self._watch.take(deliverable=False)
        elif not self._awaited:
            self._deliver()

    def _deliver(self) -> None:
        verdict = self._watch.take()
        if verdict.message:
            self._conversation().send_message(verdict.message)
        if verdict.halt:
            self._conversation().pause()


def _step(action: ActionEvent, result: ObservationBaseEvent, folder: str) -> Step:
    tool, batch = action.tool_name, action.llm_response_id
    if action.action is None:
        return Step("malformed", {"text": action.tool_call.arguments}, result.error, failed=True, batch=batch)
    args = action.action.model_dump(mode="json", exclude_none=True)
    if isinstance(result, UserRejectObservation):
        return Step(tool, args, result.rejection_reason, status="rejected", batch=batch, cwd=folder)
    if isinstance(result, AgentErrorEvent):
        return Step(tool, args, result.error, failed=True, batch=batch, cwd=folder)
    seen = result.observation
    code, failed = getattr(seen, "exit_code", None), seen.is_error or None
    if code == -1:
        return Step(tool, args, seen.text, failed=failed, status=None if failed else "running", batch=batch, cwd=folder)
    return Step(tool, args, seen.text, code, failed, batch=batch, cwd=folder)
