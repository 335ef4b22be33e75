"""Claude Code. `PostToolBatch` is the one event that sees every call, failed edits included."""

import os
from typing import Any

from msgspec import Struct

from unstuck.events import Compaction, Event, Message
from unstuck.formats.results.claude import persons_words, unwrap
from unstuck.hosts.protocol import Payload, standard_reply
from unstuck.hosts.results import prompt_of, step_of, text_of
from unstuck.hosts.transcript import Transcript, with_report
from unstuck.store import Run

HALTS_MID_TURN = True

reply = standard_reply


class _Message(Struct):
    content: Any = None
    model: str = ""


class _Record(Struct):
    type: str
    message: _Message


def attended(payload: Payload) -> bool:
    headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if headless else "1") != "0"


def events(payload: Payload, run: Run) -> list[Event]:
    words = _words(payload, run)
    match payload.moment:
        case "prompt":
            return prompt_of(persons_words(payload.prompt))
        case "compaction":
            return [Compaction()]
        case "stop":
            return with_report(words, payload.last_assistant_message)
    batch = payload.tool_calls[0].tool_use_id if len(payload.tool_calls) > 1 else None
    steps = [step_of(use, unwrap(use.tool_name, text_of(use.tool_response)), batch) for use in payload.tool_calls]
    return [*words, *steps]


def _words(payload: Payload, run: Run) -> list[Event]:
    path = payload.transcript_path
    if path and payload.agent_id:
        path = os.path.join(path.removesuffix(".jsonl"), "subagents", f"agent-{payload.agent_id}.jsonl")
    transcript = Transcript(run, path, skip=payload.moment == "prompt")
    messages = (record.message for record in transcript.new(_Record, b'"text"') if record.type == "assistant")
    texts = (text_of(message.content).strip() for message in messages if message.model != "<synthetic>")
    return [Message(text) for text in texts if text]
