"""Qwen Code's hooks. `PostToolBatch` is the one event that sees every call."""

from msgspec import Struct, field

from unstuck.agents.attendance import is_at_terminal
from unstuck.agents.contract import Moment
from unstuck.agents.payloads import ConventionalPayload, ToolUse
from unstuck.agents.qwen import results
from unstuck.agents.qwen.records import ChatPart, ChatRecord
from unstuck.agents.qwen.spec import SPEC
from unstuck.agents.tail import Tail
from unstuck.agents.unwrapping import Answer
from unstuck.events import Event, Message, ProviderError, Step
from unstuck.state.store import Run


class _BatchResponse(Struct):
    response_parts: list[ChatPart] = []


class _FinishedUse(ToolUse, kw_only=True):
    tool_response: _BatchResponse = field(default_factory=_BatchResponse)

    def answer(self) -> Answer:
        responses = (part.function_response for part in self.tool_response.response_parts)
        return next((response.answer() for response in responses if response), Answer(""))


class QwenPayload(ConventionalPayload, kw_only=True):
    host = SPEC

    tool_use_id: str | None = field(default=None, name="tool_call_id")
    """The model's id for the call, which its result has too."""
    tool_calls: tuple[_FinishedUse, ...] = ()

    @property
    def moment(self) -> Moment | None:
        # The results of each batch go to the model as a prompt with no words.
        if self.hook_event_name == "UserPromptSubmit" and not self.persons_words():
            return None
        return super().moment

    @property
    def run_id(self) -> str:
        # A sub-agent is named after the call that started it, which is unique only in its session.
        return f"{self.agent_id}-{self.session_id}" if self.agent_id else self.session_id

    def attended(self) -> bool:
        return is_at_terminal("-p", "--prompt")

    def persons_words(self) -> str:
        return results.persons_words(self.prompt)

    def read_steps(self) -> list[Step]:
        return [
            self.step(use, results.unwrap_answer(use.tool_name, use.answer()), self.batch) for use in self.tool_calls
        ]

    def unreported(self, run: Run) -> list[Event]:
        events: list[Event] = []
        tail = Tail(None if self.agent_id else self.transcript_path)
        for record in tail.take_new(run, ChatRecord, b'"assistant"', b"api_error"):
            if (error := record.provider_error()) is not None:
                events.append(ProviderError(error))
            elif record.type == "assistant" and (text := record.text().strip()):
                events.append(Message(text))
        return events


PAYLOAD = QwenPayload
