"""mini-swe-agent: its two agent classes, watched."""

import os
from typing import Any, NoReturn

from unstuck.events import MARK, Prompt, Step
from unstuck.extras import needs
from unstuck.frameworks.watch import Watch, harmless, settings_for
from unstuck.goal import Goal
from unstuck.settings import Settings

with needs("mini-swe-agent"):
    from minisweagent import Environment
    from minisweagent.agents import default, interactive
    from minisweagent.exceptions import InterruptAgentFlow, Submitted
    from minisweagent.models.utils.content_string import get_content_string

Data = dict[str, Any]


class DefaultAgent(default.DefaultAgent):
    """Is nudged when it is stuck, and ends at the cap with the exit status `Stuck`."""

    env: Environment

    def __init__(
        self, *args: Any, goal: str | Goal | None = None, settings: Settings | None = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._folder = getattr(self.env.config, "cwd", "") or os.getcwd()
        self._goal, self._settings = goal, settings or settings_for(self._folder)
        self._watch = Watch(goal, self._settings)

    def run(self, task: str = "", **kwargs: Any) -> Any:
        with harmless():
            self._watch = Watch(self._goal, self._settings)
            self._watch.observe(Prompt(task))
        return super().run(task, **kwargs)

    def add_messages(self, *messages: Data) -> Any:
        with harmless():
            for message in messages:
                if message.get("extra", {}).get("interrupt_type", "").startswith("User"):
                    # The person's words follow an introduction such as "Interrupted by user: ".
                    self._watch.observe(Prompt(message["content"].partition(": ")[2] or "continue"))
        return super().add_messages(*messages)

    def execute_actions(self, message: Data) -> Any:
        words, by_person = "", message.get("role") == "user"
        with harmless():
            # Without its calls: they are in `tool_calls`, in `output` or in a fence, according to the kind of model.
            output = [item for item in message.get("output", ()) if item.get("type") == "message"]
            words = get_content_string({"content": message.get("content"), "output": output}).partition("```")[0]
            self._watch.reply("" if by_person else words)
        env, self.env = self.env, _WatchedEnvironment(self.env, self._watch, words, str(self.n_calls), self._folder)
        try:
            observations = super().execute_actions(message)
        finally:
            self.env = env
        verdict = self._watch.take(deliverable=not by_person)
        if verdict.message:
            self.add_messages(self.model.format_message(role="user", content=verdict.message))
        if verdict.halt:
            last = {"role": "exit", "content": "Stuck", "extra": {"exit_status": "Stuck", "submission": ""}}
            self._hand_back(InterruptAgentFlow(last))
        return observations

    def _hand_back(self, ending: InterruptAgentFlow) -> NoReturn:
        raise ending


class InteractiveAgent(DefaultAgent, interactive.InteractiveAgent):
    """The agent of the `mini` command. At the cap it asks for a direction, if it would ask before it finishes."""

    def _hand_back(self, ending: InterruptAgentFlow) -> NoReturn:
        self._check_for_new_task_or_submit(ending)
        raise ending


class _WatchedEnvironment:
    """Sees each result of one reply. The agent's own list of them is lost when a command submits, which raises."""

    def __init__(self, env: Environment, watch: Watch, words: str, batch: str, folder: str) -> None:
        self._env, self._watch, self._words, self._batch, self._folder = env, watch, words, batch, folder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env, name)

    def execute(self, action: Data, *args: Any, **kwargs: Any) -> Any:
        try:
            result = self._env.execute(action, *args, **kwargs)
        except Submitted:
            self._observe(action, {"output": "", "returncode": 0})
            with harmless():
                if self._watch.end_turn(self._words):
                    return {"output": f"{MARK} Nothing was submitted.", "returncode": 1, "exception_info": ""}
            raise
        self._observe(action, result)
        return result

    @harmless()
    def _observe(self, action: Data, result: Data) -> None:
        # A command that timed out or could not start has the code -1, which to a monitor means "still running".
        error = result.get("exception_info")
        output = f"{result['output']}\n{error}" if error else result["output"]
        code, failed = (None, True) if error else (result["returncode"], None)
        args = {"command": action["command"]}
        self._watch.observe(Step("bash", args, output, code, failed, batch=self._batch, cwd=self._folder))
