"""Claude Code's transcripts: JSON lines of `tool_use` and `tool_result` blocks."""

from msgspec.json import Decoder
from msgspec.structs import replace

from unstuck.agents.claude import background, results
from unstuck.agents.claude.records import ApiMessage, TokenUsage, TranscriptEntry
from unstuck.agents.reader.builders import Recent, RunBuilder, RunBuilders
from unstuck.agents.reader.decoding import Outline
from unstuck.agents.reader.meter import Usage
from unstuck.agents.unwrapping import Answer
from unstuck.agents.values import Block, args_of, seconds_of, text_of
from unstuck.events import Instructions, Step

NAME = "claude-code"
_REMEMBERED_RECORDS = 4096
_MOVES_THE_RUN = ("EnterWorktree", "ExitWorktree")
_RECORD = Decoder(TranscriptEntry)


def recognises(outline: Outline) -> bool:
    return outline.type in ("user", "assistant") and outline.has("message")


class Reader:
    def __init__(self, runs: RunBuilders) -> None:
        self._runs = runs
        self._seen: Recent[RunBuilder] = Recent(_REMEMBERED_RECORDS)
        self._charged: Recent[int] = Recent(64)
        self._jobs: background.Jobs = {}
        self._latest: Step | None = None

    def read(self, record: bytes) -> None:
        entry = _RECORD.decode(record)
        if entry.type == "result":
            self._runs.main.end_turn()
        if (total := entry.total_cost or entry.closing_cost) and not entry.has_unknown_model_cost:
            self._runs.main.meter.bill(total)
        if entry.type not in ("assistant", "user", "system", "attachment") or entry.uuid in self._seen:
            return
        run = self._run_of(entry)
        if entry.uuid:
            self._seen.put(entry.uuid, run)
        run.time = entry.timestamp
        # The folder follows the shell's `cd`; the project is where the run began.
        run.cwd = run.cwd or self._runs.main.cwd or entry.cwd
        run.follow = self._follow
        if isinstance(entry.message, ApiMessage):
            (self._reply if entry.type == "assistant" else self._user_turn)(run, entry, entry.message)
        elif entry.subtype in ("turn_duration", "stop_hook_summary"):
            run.end_turn()
        elif entry.subtype == "compact_boundary":
            run.compaction()
        elif (error := entry.provider_error()) is not None:
            run.provider_error(error)
        elif entry.attachment and entry.attachment.type == "queued_command":
            # This comes in mid-turn, where only a person's words begin anything new.
            self._notice(run, text := text_of(entry.attachment.prompt))
            run.prompt(results.persons_words(text))

    def _run_of(self, entry: TranscriptEntry) -> RunBuilder:
        if not entry.is_sidechain:
            return self._runs[entry.parent_call] if entry.parent_call else self._runs.main
        if entry.agent_id:
            return self._runs[entry.agent_id]
        parent = self._seen.get(entry.parent_uuid or "")
        return (
            parent
            if parent and parent is not self._runs.main
            else self._runs[(entry.uuid or "sidechain")[:9].rstrip("-")]
        )

    def _reply(self, run: RunBuilder, entry: TranscriptEntry, message: ApiMessage) -> None:
        if entry.is_synthetic():
            if (error := entry.provider_error()) is not None:
                run.provider_error(error)
            return
        if message.usage:
            self._charge(run, message, message.usage, entry.cost)
        for block in message.blocks():
            if block.type == "text":
                run.say(block.text or "")
            elif block.type == "tool_use":
                run.call(block.id or "", block.name or "", args_of(block.input), message.id, results.unwrap_answer)

    def _charge(self, run: RunBuilder, message: ApiMessage, usage: TokenUsage, cost: float | None) -> None:
        """Each block of a reply is a record of its own, and repeats the reply's usage so far."""
        charged, total = self._charged.get(message.id or "", 0), usage.total()
        if total <= charged and not cost:
            return
        output = usage.output_tokens or 0
        if charged:
            more = max(0, total - charged)
            run.spend(Usage(more, more, model=message.model, cost=cost, request=total - output))
        else:
            read, write = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
            long_write = (usage.cache_creation.ephemeral_1h_input_tokens or 0) if usage.cache_creation else 0
            run.spend(Usage(total, output, read, write, min(write, long_write), message.model, cost))
        if message.id:
            self._charged.put(message.id, max(total, charged))

    def _user_turn(self, run: RunBuilder, entry: TranscriptEntry, message: ApiMessage) -> None:
        words = []
        for block in message.blocks():
            if block.type == "tool_result":
                self._result(run, entry, block)
            elif block.text and not (entry.is_meta or entry.is_compact_summary):
                words.append(results.persons_words(block.text))
        if skill := entry.skill():
            run.add(Instructions(skill, time=seconds_of(run.time)))
        elif words or entry.is_meta:
            run.hear(text := entry.text(), "\n".join(filter(None, words)))
            self._notice(run, text)
        run.folder = entry.cwd or run.folder

    def _result(self, run: RunBuilder, entry: TranscriptEntry, block: Block) -> None:
        self._latest = None
        run.answer(block.tool_use_id or "", Answer(text_of(block.content), bool(block.is_error)), results.unwrap_answer)
        if (step := self._latest) is None:
            return
        if step.status == "rejected":
            run.prompt(results.words_on_rejecting(step.output))
        elif step.tool in _MOVES_THE_RUN and not step.failed:
            run.cwd = entry.cwd or run.cwd

    def _follow(self, step: Step) -> Step:
        self._latest = background.follow(self._jobs, step)
        return self._latest

    def _notice(self, run: RunBuilder, prompt: str) -> None:
        if self._jobs and (step := background.notice(self._jobs, prompt)):
            run.add_step(replace(step, cwd=run.cwd, time=seconds_of(run.time)))
