"""What a hook is sent, and what it replies. Each host's `hooks` module gives a `Payload` its own shape."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unstuck.agents import host_named, module_of
from unstuck.agents.contract import Host, Moment
from unstuck.agents.unwrapping import Result, turn_of
from unstuck.agents.values import Args, args_of
from unstuck.errors import UnstuckError
from unstuck.events import AutoPrompt, Compaction, Event, Message, Prompt, ProviderError, Step
from unstuck.state.store import Run
from unstuck.verdict import Verdict

Reply = dict[str, object]

MAX_PAYLOAD_BYTES = 64 << 20


class ToolUse(Struct, kw_only=True):
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None

    @property
    def args(self) -> Args:
        """A model may send anything as arguments, and the host passes it on."""
        return args_of(self.tool_input)


class Payload(ToolUse, kw_only=True, dict=True):
    """What every host sends. One that has other keys for these declares them again, with `field(name=...)`."""

    host: ClassVar[Host]

    hook_event_name: str
    session_id: str
    cwd: str
    prompt: str = ""

    def __post_init__(self) -> None:
        for use in self.uses:
            use.tool_name = self.host.tools.get(use.tool_name, use.tool_name)

    @property
    def moment(self) -> Moment | None:
        """None if the hook is nothing to us."""
        return self.host.events.get(self.hook_event_name)

    @property
    def run_id(self) -> str:
        return self.session_id

    @property
    def parent(self) -> str | None:
        """Of a sub-agent, the id of the run that started it."""
        return None

    @property
    def uses(self) -> Sequence[ToolUse]:
        return (self,) if self.tool_name else ()

    @property
    def report(self) -> str:
        """The agent's closing words."""
        return ""

    @cached_property
    def steps(self) -> list[Step]:
        """One for each of the uses, once they have results."""
        return self.read_steps() if self.moment == "results" else []

    def read_steps(self) -> list[Step]:
        raise NotImplementedError

    def attended(self) -> bool:
        """Whether the host runs with a person in front of it."""
        return True

    def persons_words(self) -> str:
        """What a person typed of the prompt."""
        return self.prompt

    def unreported(self, run: Run) -> list[Event]:
        """What no payload tells, and the transcript has gained since the run's last hook."""
        return []

    def folder(self, run: Run) -> str | None:
        """Where the shell stood when the call began, if that is not where the run began."""
        folder = run.cursor.folder if self.host.lasting_cd and self.moment == "results" else None
        return None if (folder or self.cwd) == run.cwd else folder or self.cwd

    def events(self, run: Run) -> list[Event]:
        """What has happened in the run since its last hook. Ask once, as the run keeps its place."""
        events = self.unreported(run)
        match self.moment:
            case "prompt":
                # The rest is of the turn before, and was judged when that ended.
                events = [event for event in events if isinstance(event, ProviderError | AutoPrompt)]
                events += self.prompted(run)
            case "compaction":
                events.append(Compaction())
            case "stop" if self.report and not _ends_with(events, self.report):
                events.append(Message(self.report))
            case "results":
                events += self.finished(run)
        run.cursor.folder, run.cursor.at_rest = self.cwd, self.moment == "stop"
        return events

    @cached_property
    def meaning(self) -> Event | None:
        """What the prompt stands for."""
        return turn_of(self.prompt, self.persons_words(), self.host.automatic, self.host.approvals)

    def prompted(self, run: Run) -> list[Event]:
        event = self.meaning
        # What a program sends in mid-turn begins no turn.
        begins = isinstance(event, Prompt) or (isinstance(event, AutoPrompt) and run.cursor.at_rest)
        return [event] if event and begins else []

    def finished(self, run: Run) -> list[Event]:
        return [replace(step, folder=self.folder(run)) for step in self.steps]

    def reply(self, verdict: Verdict) -> Reply:
        """The form that most hosts share. Some drop a reply that has any other key."""
        reply: Reply = {}
        event = {"hookEventName": self.hook_event_name}
        if verdict.notice:
            reply["systemMessage"] = verdict.notice
        if verdict.halt:
            reply |= {"continue": False, "stopReason": (verdict.notice or "").partition("\n")[0]}
        if not verdict.allowed and self.hook_event_name == "PreToolUse":
            decision = {"permissionDecision": "deny", "permissionDecisionReason": verdict.message}
            reply["hookSpecificOutput"] = event | decision
        elif not verdict.allowed:
            reply |= {"decision": "deny", "reason": verdict.message}
        elif verdict.message and self.moment == "stop":
            reply |= {"decision": "block", "reason": verdict.message}
        elif verdict.message:
            reply["hookSpecificOutput"] = event | {"additionalContext": verdict.message}
        return reply

    def printed(self, verdict: Verdict) -> bytes:
        reply = self.reply(verdict)
        return msgspec.json.encode(reply) if reply else b""

    def asides(self, run: Run) -> dict[str, str]:
        """All that is set aside for the run's later hooks, once this aside has been heard."""
        raise NotImplementedError

    def step(self, use: ToolUse, result: Result, batch: str | None = None) -> Step:
        return Step(
            use.tool_name,
            use.args,
            result.output,
            result.exit_code,
            result.failed,
            result.status,
            use.tool_use_id,
            batch,
            cut=result.cut,
        )


class ConventionalPayload(Payload, kw_only=True):
    """The keys that several hosts have in common for sub-agents, batches, compaction and the closing words."""

    transcript_path: str | None = None
    agent_id: str | None = None
    source: str | None = None
    tool_calls: tuple[ToolUse, ...] = ()
    last_assistant_message: str | None = None

    @property
    def moment(self) -> Moment | None:
        return "compaction" if self.source == "compact" else super().moment

    @property
    def run_id(self) -> str:
        return self.agent_id or self.session_id

    @property
    def parent(self) -> str | None:
        return self.session_id if self.agent_id else None

    @property
    def uses(self) -> Sequence[ToolUse]:
        return self.tool_calls or super().uses

    @property
    def batch(self) -> str | None:
        """What the calls that ran together are known by."""
        return self.tool_calls[0].tool_use_id if len(self.tool_calls) > 1 else None

    @property
    def report(self) -> str:
        return self.last_assistant_message or ""


def read_payload(host: str, data: bytes) -> Payload:
    shape: type[Payload] = module_of(host_named(host).name, "hooks").PAYLOAD
    if len(data) > MAX_PAYLOAD_BYTES:
        raise UnstuckError(f"a hook's input may hold {MAX_PAYLOAD_BYTES >> 20} MB at most")
    try:
        try:
            return msgspec.json.decode(data, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            import json

            # A host that cuts output inside an emoji sends half a surrogate pair, which only `json` accepts.
            mended = json.dumps(json.loads(data.decode("utf-8-sig", "replace")), ensure_ascii=False)
            return msgspec.json.decode(mended.encode(errors="replace"), type=shape)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnstuckError(f"the hook's input is not a payload: {error}") from None


def _ends_with(events: list[Event], report: str) -> bool:
    """Whether the transcript has given the closing words already."""
    last = events[-1] if events else None
    return isinstance(last, Message) and report.rstrip().endswith(last.text.strip())
