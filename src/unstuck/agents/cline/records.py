"""The shapes of what Cline and Roo Code write."""

from typing import Any

from msgspec import Struct

from unstuck.agents.reader.meter import Usage
from unstuck.agents.values import Block


class TaskBlock(Block):
    content: Any = None
    """A result may be a record with an outcome, and not only text."""


class ApiRequest(Struct, rename="camel"):
    """One request to the model, as the extension shows it."""

    ts: float | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    cache_reads: int | None = None
    cache_writes: int | None = None
    cost: float | None = None
    api_protocol: str | None = None
    """Only Roo Code writes it."""

    def usage(self, model: str | None) -> Usage:
        sent, output = self.tokens_in or 0, self.tokens_out or 0
        read, write = self.cache_reads or 0, self.cache_writes or 0
        # Later versions of Roo Code count the cached tokens among those sent.
        counts_cache = self.api_protocol is not None and sent >= read + write
        tokens = sent + output + (0 if counts_cache else read + write)
        return Usage(tokens, output, read, write, model=model, cost=self.cost)


class _ExtensionTokens(Struct):
    prompt: int | None = None
    completion: int | None = None
    cached: int | None = None


class _Metrics(Struct, rename="camel"):
    """The extension writes `tokens`, and the CLI the counts after it, with the cached tokens among those sent."""

    tokens: _ExtensionTokens | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost: float | None = None

    def usage(self, model: str | None) -> Usage:
        if tokens := self.tokens:
            output, cached = tokens.completion or 0, tokens.cached or 0
            return Usage((tokens.prompt or 0) + cached + output, output, cached, model=model, cost=self.cost)
        output, read, write = self.output_tokens or 0, self.cache_read_tokens or 0, self.cache_write_tokens or 0
        return Usage((self.input_tokens or 0) + output, output, read, write, model=model, cost=self.cost)


class _ModelInfo(Struct, rename="camel"):
    id: str | None = None
    model_id: str | None = None


class TaskMessage(Struct, rename="camel"):
    role: str | None = None
    content: str | list[TaskBlock] | None = None
    ts: float | None = None
    model_info: _ModelInfo | None = None
    metrics: _Metrics | None = None
    is_summary: bool | None = None
    is_truncation_marker: bool | None = None

    def blocks(self) -> list[TaskBlock]:
        return [TaskBlock("text", self.content)] if isinstance(self.content, str) else self.content or []


class TaskHistory(Struct):
    messages: list[TaskMessage]
    requests: list[ApiRequest] = []
    cwd: str | None = None
