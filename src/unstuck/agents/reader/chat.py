"""A plain list of OpenAI or Anthropic chat messages, bare or under `messages`."""

from typing import Any

import msgspec
from msgspec import Struct

from unstuck.agents.reader import envelopes
from unstuck.agents.reader.builders import RunBuilders
from unstuck.agents.reader.decoding import Outline
from unstuck.agents.reader.meter import Usage
from unstuck.agents.reader.tasks import folder_in, task_in
from unstuck.agents.unwrapping import Answer, Result, is_ours
from unstuck.agents.values import Args, Block, Time, args_of, text_of

NAME = "messages"


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(Struct):
    id: str | None = None
    function: _Function | None = None


class _PromptDetails(Struct):
    cached_tokens: int | None = None


class _ChatUsage(Struct):
    total_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cost: float | None = None


class _Response(Struct):
    created: Time = None
    model: str | None = None
    usage: _ChatUsage | None = None


class _Extra(Struct):
    response: _Response | str | None = None
    cost: float | None = None
    timestamp: Time = None


class ChatMessage(Struct):
    role: str | None = None
    content: str | list[Block | str] | dict[str, Any] | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    tool_call_id: str | None = None
    extra: _Extra | None = None

    def blocks(self) -> list[Block]:
        if isinstance(self.content, dict):
            return [Block("text", msgspec.json.encode(self.content).decode())]
        blocks = self.content if isinstance(self.content, list) else [self.content or ""]
        return [Block("text", block) if isinstance(block, str) else block for block in blocks]

    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks() if block.text)


class _Document(Struct):
    messages: list[ChatMessage]


def recognises(outline: Outline) -> bool:
    first = outline.first("messages")
    return first.has("role") and not first.inner("message").has("content")


class Reader:
    """Harnesses that keep such a list extend this with their own way to write a call and its result."""

    def __init__(self, runs: RunBuilders) -> None:
        self.run = runs.main
        self._replies = 0

    def read(self, record: bytes) -> None:
        self.follow(msgspec.json.decode(record, type=_Document).messages)

    def follow(self, messages: list[ChatMessage]) -> None:
        for message in messages:
            if message.role == "assistant":
                self.reply(message)
            elif message.role in ("tool", "function"):
                self.run.answer(message.tool_call_id or self.run.awaited() or "", Answer(message.text()), self.unwrap)
            elif message.role == "user":
                for block in message.blocks():
                    if block.type == "tool_result":
                        self.run.answer(
                            block.tool_use_id or "", Answer(text_of(block.content), block.is_error), self.unwrap
                        )
                if (text := message.text()) and not is_ours(text):
                    self.user_text(text)

    def reply(self, message: ChatMessage) -> None:
        self._replies += 1
        if extra := message.extra:
            response = extra.response if isinstance(extra.response, _Response) else _Response()
            usage = response.usage or _ChatUsage()
            self.run.time = extra.timestamp or response.created
            cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else None
            tokens, output, cost = usage.total_tokens or 0, usage.completion_tokens or 0, extra.cost or usage.cost
            self.run.spend(Usage(tokens, output, cached or 0, model=response.model, cost=cost))
        listed = [*(message.tool_calls or ()), _ToolCall(None, message.function_call)]
        calls = [(call.id, call.function.name, call.function.arguments) for call in listed if call.function]
        calls += [(block.id, block.name, block.input) for block in message.blocks() if block.type == "tool_use"]
        words, written = (message.text(), None) if calls else self.written_call(message.text())
        self.run.abandon_calls()
        self.run.say(words)
        for position, (call_id, tool, arguments) in enumerate([(None, *written)] if written else calls):
            name, args = self.named(tool or "", args_of(arguments))
            self.run.call(call_id or f"{self._replies}.{position}", name, args, str(self._replies), self.unwrap)

    def written_call(self, text: str) -> tuple[str, tuple[str, Args] | None]:
        """Splits a reply into its words and the call that is written out in it."""
        return text, None

    def named(self, tool: str, args: Args) -> tuple[str, Args]:
        return tool, args

    def unwrap(self, tool: str, answer: Answer) -> Result:
        return envelopes.unwrap(tool, answer)

    def user_text(self, text: str) -> None:
        self.run.cwd = self.run.cwd or folder_in(text)
        self.run.hear(text, task_in(text))
