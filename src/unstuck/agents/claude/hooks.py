"""Claude Code's hooks. `PostToolBatch` is the one event that sees every call, failed edits included."""

import os
from typing import Any

from msgspec.structs import replace

from unstuck.agents.claude import background, results
from unstuck.agents.claude.records import ApiMessage, TranscriptEntry
from unstuck.agents.claude.spec import SPEC
from unstuck.agents.contract import Moment
from unstuck.agents.payloads import ConventionalPayload, ToolUse
from unstuck.agents.tail import Tail
from unstuck.agents.unwrapping import turn_of
from unstuck.agents.values import seconds_of, text_of
from unstuck.events import AutoPrompt, Event, Instructions, Message, Prompt, ProviderError, Step
from unstuck.state.store.records import BackgroundJob, Run

_STOP_FEEDBACK = "Stop hook feedback:"
"""Begins the one automatic prompt that fires no hook."""


class _BatchedUse(ToolUse, kw_only=True):
    tool_response: Any = None


class ClaudePayload(ConventionalPayload, kw_only=True):
    host = SPEC

    agent_type: str | None = None
    tool_calls: tuple[_BatchedUse, ...] = ()

    @property
    def moment(self) -> Moment | None:
        # A compaction ends like a sub-agent, but one without a type.
        return None if self.agent_type == "" else super().moment

    def attended(self) -> bool:
        headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if headless else "1") != "0"

    def persons_words(self) -> str:
        return results.persons_words(self.prompt)

    def read_steps(self) -> list[Step]:
        tail = self._tail()
        return [
            self.step(use, results.unwrap(use.tool_name, text_of(use.tool_response), _is_error(use, tail)), self.batch)
            for use in self.tool_calls
        ]

    def prompted(self, run: Run) -> list[Event]:
        ended = background.notice(run.cursor.jobs, self.prompt)
        return [*super().prompted(run), *([ended] if ended else [])]

    def finished(self, run: Run) -> list[Event]:
        events: list[Event] = []
        folder, known = self.folder(run), set(run.cursor.jobs)
        for step in self.steps:
            events.append(background.follow(run.cursor.jobs, replace(step, folder=folder)))
            if step.tool in results.SHELLS and "cd " in str(step.args.get("command")):
                folder = None if self.cwd == run.cwd else self.cwd
        for started in run.cursor.jobs.keys() - known:
            run.cursor.jobs[started].command = _storable(run.cursor.jobs[started], run)
        said = (results.words_on_rejecting(step.output) for step in self.steps if step.status == "rejected")
        return [*events, *(Prompt(words) for words in said if words)]

    def unreported(self, run: Run) -> list[Event]:
        events: list[Event] = []
        for entry in self._tail().take_new(run, TranscriptEntry, b'"text"', b'"api_error"', _STOP_FEEDBACK.encode()):
            text = entry.text().strip()
            if (seconds_of(entry.timestamp) or run.started) < run.started:
                continue  # A forked conversation starts with a copy of an older one.
            if (error := entry.provider_error()) is not None:
                events.append(ProviderError(error))
            elif entry.type == "assistant" and text and not entry.is_synthetic():
                events.append(Message(text))
            elif skill := entry.skill():
                events.append(Instructions(skill))
            elif isinstance(feedback := turn_of(text, "", (_STOP_FEEDBACK,)), AutoPrompt):
                events.append(feedback)
        return events

    def _tail(self) -> Tail:
        path = self.transcript_path
        if path and self.agent_id:
            path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{self.agent_id}.jsonl")
        return Tail(path)


PAYLOAD = ClaudePayload


def _storable(job: BackgroundJob, run: Run) -> str:
    """The command goes into the store with the run, so it loses all that a stored step would."""
    from unstuck.core.evidence.facts import facts_of
    from unstuck.redaction import redact
    from unstuck.state.privacy import in_live_run

    step = Step(job.tool, {"command": job.command}, status="running", cwd=run.cwd, folder=job.folder)
    step = in_live_run(run.project, run.started).applied(step, run.logs)
    return redact(str(facts_of(step).step.args.get("command", "")))


def _is_error(use: ToolUse, tail: Tail) -> bool | None:
    """Without this flag, a command that was denied permission would look like one that passed."""
    for _, entry in tail.mentioning(TranscriptEntry, use.tool_use_id):
        for block in entry.message.blocks() if isinstance(entry.message, ApiMessage) else ():
            if block.tool_use_id == use.tool_use_id:
                return block.is_error or None
    return None
