"""Codex's hooks. A payload holds no exit code, and a patch that fails fires none, so both come from the rollout."""

from typing import Any

from msgspec.structs import replace

from unstuck.agents.codex import results
from unstuck.agents.codex.records import CALLS, RolloutLine
from unstuck.agents.codex.spec import SPEC
from unstuck.agents.payloads import ConventionalPayload
from unstuck.agents.tail import Tail
from unstuck.agents.unwrapping import Result, turn_of
from unstuck.agents.values import args_of, text_of
from unstuck.events import AutoPrompt, Event, Message, ProviderError, Step
from unstuck.state.store import Run

_PATCH_FAILED = "apply_patch verification failed"
_HINTS = (b'"role"', b'error"', _PATCH_FAILED.encode())


class CodexPayload(ConventionalPayload, kw_only=True):
    host = SPEC

    agent_transcript_path: str | None = None
    tool_response: Any = None

    def attended(self) -> bool:
        if self.transcript_path is None:
            return False  # `codex exec --ephemeral` keeps no rollout.
        try:
            with open(self.transcript_path, "rb") as transcript:
                return b'"source":"exec"' not in transcript.readline(4096).replace(b" ", b"")
        except OSError:
            return True

    def persons_words(self) -> str:
        return results.persons_words(self.prompt)

    def read_steps(self) -> list[Step]:
        tail, text = self._tail(), text_of(self.tool_response)
        result = _printed(text) if self.tool_name == "Bash" else results.unwrap(text)
        folder, batch = self.cwd, None
        for position, line in tail.mentioning(RolloutLine, self.tool_use_id):
            if line.payload and (command := line.payload.item) and command.exit_code is not None:
                # Of a long command, the payload has only the last piece of output.
                result = _printed(command.aggregated_output or text, command.exit_code)
                folder = _path_of(command.cwd) if command.cwd else folder
            elif line.payload and line.payload.type in CALLS:
                batch = _batch(tail, position)
                break
        return [replace(self.step(self, result, batch), folder=folder)]

    def finished(self, run: Run) -> list[Event]:
        return [replace(step, folder=None) if step.folder == run.cwd else step for step in self.steps]

    def prompted(self, run: Run) -> list[Event]:
        """Not every automatic prompt fires a hook, so they all come from the rollout."""
        return [event for event in super().prompted(run) if not isinstance(event, AutoPrompt)]

    def unreported(self, run: Run) -> list[Event]:
        tail = self._tail()
        events: list[Event] = []
        for item in (line.payload for line in tail.take_new(run, RolloutLine, *_HINTS) if line.payload):
            text = text_of(item.content).strip()
            if item.role == "assistant" and text:
                events.append(Message(text))
            elif item.role and isinstance(prompt := turn_of(text, "", SPEC.automatic), AutoPrompt):
                events.append(prompt)
            elif (error := item.provider_error()) is not None:
                events.append(ProviderError(error))
            elif _PATCH_FAILED in (output := text_of(item.output)):
                events += _failed_patch(tail, item.call_id, output)
        return events

    def _tail(self) -> Tail:
        return Tail(self.agent_transcript_path or self.transcript_path)


PAYLOAD = CodexPayload


def _printed(output: str, exit_code: int | None = None) -> Result:
    return Result(results.without_truncation_notice(output), exit_code, cut=results.is_cut(output))


def _path_of(url: str) -> str:
    if "%" in url and url.startswith("file://"):
        from urllib.parse import unquote

        url = unquote(url)
    return url.removeprefix("file://")


def _failed_patch(tail: Tail, call_id: str | None, output: str) -> list[Step]:
    from unstuck.agents.codex.naming import named

    for position, line in tail.mentioning(RolloutLine, call_id):
        if (call := line.payload) and call.type in CALLS:
            tool, args = named(call.name or "", args_of(call.arguments or call.input))
            if "*** Begin Patch" not in str(args):
                break  # A command has only printed those words.
            error = output[output.index(_PATCH_FAILED) :]
            return [Step(tool, args, error, failed=True, id=call_id, batch=_batch(tail, position))]
    return []


def _batch(tail: Tail, call_position: int) -> str | None:
    """Calls that are made together all follow the same earlier result."""
    position = tail.last_position(b'_call_output"', call_position)
    return None if position is None else str(position)
