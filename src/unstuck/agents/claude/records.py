"""The lines of Claude Code's transcripts."""

from typing import Any

from msgspec import Struct, field

from unstuck.agents.values import Block, Content, Time


class _CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: int | None = None


class TokenUsage(Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation: _CacheWrites | None = None

    def total(self) -> int:
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        return (self.input_tokens or 0) + (self.output_tokens or 0) + cached


class ApiMessage(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    usage: TokenUsage | None = None

    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content or []


class _Attachment(Struct, gc=False):
    type: str = ""
    prompt: Content = None


_OPENS_A_SKILL = "Base directory for this skill:"


class TranscriptEntry(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: Time = None
    cwd: str | None = None
    message: ApiMessage | str | None = None
    attachment: _Attachment | None = None
    error: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    agent_id: str | None = None
    cost: float | None = field(default=None, name="costUSD")
    total_cost: float | None = field(default=None, name="totalCostUSD")
    has_unknown_model_cost: bool | None = None
    closing_cost: float | None = field(default=None, name="total_cost_usd")
    parent_call: str | None = field(default=None, name="parent_tool_use_id")

    def text(self) -> str:
        blocks = self.message.blocks() if isinstance(self.message, ApiMessage) else ()
        return "\n".join(block.text for block in blocks if block.text)

    def skill(self) -> str | None:
        """The text of a skill that the person or the agent has called."""
        text = self.text() if self.is_meta else ""
        return text.partition("\n")[2] if text.startswith(_OPENS_A_SKILL) else None

    def is_synthetic(self) -> bool:
        """Whether the host wrote a reply in the model's place."""
        made_up = isinstance(self.message, ApiMessage) and self.message.model == "<synthetic>"
        return bool(made_up or self.is_api_error_message or self.error)

    def provider_error(self) -> str | None:
        if self.subtype in ("api_error", "api_retry"):
            status = self.error.get("status") if isinstance(self.error, dict) else self.error
            return f"API error: {status or 'no answer'}"
        if self.type != "assistant" or not self.is_synthetic():
            return None
        text = self.text()
        return text if self.is_api_error_message or self.error or text.startswith("API Error") else None
