"""gptme: a plugin, which it finds through the `gptme.plugins` entry point."""

import os
import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from unstuck.events import MARK, Prompt, Status, Step
from unstuck.extras import needs
from unstuck.frameworks.watch import Watch, harmless, settings_for
from unstuck.patterns import pattern

with needs("gptme"):
    from gptme.config import get_config
    from gptme.constants import DECLINED_CONTENT
    from gptme.hooks import ConfirmationResult, HookType, StopPropagation, register_hook
    from gptme.hooks.types import ToolExecutePostData
    from gptme.logmanager import LogManager
    from gptme.message import Message
    from gptme.plugins.plugin import GptmePlugin
    from gptme.tools import ToolUse
    from gptme.tools.complete import SessionCompleteException

_PRIORITY = 1001
"""Ahead of the hooks with which gptme approves a call, or prods the agent to go on."""
_CALL = pattern(r"(?m)^(?:```|@\w+\(|<tool-use>|<function_calls>)")
_THINKING = pattern(r"(?s)\A\s*<think(?:ing)?>.*?</think(?:ing)?>")
_RAN = pattern(r"(?s)Ran (?:allowlisted )?command:(?: `[^\n]*`|\n```bash\n.*?\n```)\n\n")
_RETURN_CODE = pattern(r"\nReturn code: (-?\d{1,10})\n?\Z")
_FENCE = pattern(r"(?m)^```(?:stdout|stderr)?\n|^`(.*)`$|^No output$")
_FAILURES = ("Error", "Command timed out", "Command killed", "Command denied")
_STATUSES: dict[Status, tuple[str, ...]] = {
    "running": ("Started background shell job", "Promoted to background shell job"),
    "rejected": ("Declined by user", "Execution declined", "Operation aborted"),
    "cancelled": ("Command interrupted", "Copied to clipboard", "No changes made,", "Help shown", "Unknown response"),
}


class _Session:
    """gptme's hooks, for one conversation."""

    def __init__(self) -> None:
        self._replies = 0
        self._words = ""
        self._stopped = False
        self._has_calls = True

    @cached_property
    def _folder(self) -> str:
        return os.getcwd()  # The workspace, by the time of the first prompt. Later it follows the agent's shell.

    @cached_property
    def _watch(self) -> Watch:
        return Watch(None, settings_for(self._folder))

    @harmless()
    def prompted(self, manager: LogManager, **_: object) -> None:
        self._stopped = False
        text = next(message.content for message in reversed(manager.log) if message.role == "user")
        if not text.startswith("<system>"):  # gptme's own prod to go on, which must not lift the cap.
            self._watch.observe(Prompt(text))

    @harmless()
    def replied(self, message: Message, **_: object) -> None:
        self._replies += 1
        self._words = _THINKING.sub("", message.content)
        self._has_calls = any(call.is_runnable for call in ToolUse.iter_from_content(message.content))
        if self._has_calls and not self._stopped:
            self._words = _CALL.split(self._words, 1)[0]
            self._watch.reply(self._words)

    def confirm(self, *_: object) -> ConfirmationResult | None:
        return ConfirmationResult.skip(f"{MARK} Not run: wait for the user's reply.") if self._stopped else None

    @harmless()
    def ran(self, data: ToolExecutePostData) -> Message | None:
        if self._stopped:
            return Message("system", DECLINED_CONTENT)  # These words alone take gptme back to its prompt.
        if data.tool_use.tool == "complete":
            self._watch.end_turn(self._words)
        else:
            self._watch.observe(_step(data, str(self._replies), self._folder))
        return None

    def deliver(self, **_: object) -> Iterator[Message]:
        verdict = self._watch.take()
        if verdict.message:
            yield Message("user", verdict.message)  # Only the user's role calls off a `complete`.
        if verdict.halt:
            self._stopped = True
            # An interactive session stays open: the agent may give its report, but not act.
            if not ((chat := get_config().chat) and chat.interactive):
                raise SessionCompleteException("Unstuck stopped the run")  # Raised after a tool, it would be swallowed.

    def ended_turn(self, **_: object) -> Iterator[Message | StopPropagation]:
        if self._stopped:
            self._stopped = False
            yield StopPropagation()
        elif not self._has_calls and self._watch.end_turn(self._words):
            # gptme would fetch the paths and addresses in a message queued here, so ours waits for `deliver`.
            yield Message("user", f"{MARK} Read the next message before you finish")
            yield StopPropagation()


def _step(data: ToolExecutePostData, batch: str, folder: str) -> Step:
    call = data.tool_use
    args = call.kwargs or {"path": " ".join(call.args or ()), "content": call.content or ""}
    text = data.result_msgs[-1].content if data.result_msgs else ""
    if ran := _RAN.match(text):
        code = _RETURN_CODE.search(text)
        output = _FENCE.sub(r"\1", text[ran.end() : code.start() if code else None]).strip("\n")
        return Step(call.tool, args, output, int(code[1]) if code else 0, batch=batch, cwd=folder)
    failed = text.startswith(_FAILURES) or (call.tool == "ipython" and "Exception during execution" in text)
    status = next((status for status, openings in _STATUSES.items() if text.startswith(openings)), None)
    return Step(call.tool, args, text, failed=failed or None, status=status, batch=batch, cwd=folder)


def _register() -> None:
    session = _Session()
    hooks: dict[HookType, Callable[..., object]] = {
        HookType.TURN_PRE: session.prompted,
        HookType.GENERATION_POST: session.replied,
        HookType.TOOL_CONFIRM: session.confirm,
        HookType.TOOL_EXECUTE_POST: session.ran,
        HookType.STEP_PRE: session.deliver,
        HookType.LOOP_CONTINUE: session.ended_turn,
    }
    for moment, hook in hooks.items():
        register_hook(f"unstuck.{moment.value}", moment, _on_main_thread(hook), _PRIORITY)


def _on_main_thread(hook: Callable[..., object]) -> Callable[..., object]:
    """Sub-agents, the server and the full-screen app run on other threads, in loops that cannot be stopped our way."""

    def guarded(*args: Any, **kwargs: Any) -> object:
        return hook(*args, **kwargs) if threading.current_thread() is threading.main_thread() else None

    return guarded


plugin = GptmePlugin(name="unstuck", register_hooks=_register)
