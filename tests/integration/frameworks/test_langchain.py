import asyncio
import os
import subprocess
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import ShellToolMiddleware
from langchain.messages import AIMessage, ToolMessage
from langchain.tools import tool
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver

from tests.examples import examples
from tests.integration.frameworks.script import TASK, Model, runs
from tests.integration.frameworks.stories import CAP, NUDGE, TEST, UNSOLVED, Stories, guesses, rewrite
from unstuck import Goal, Settings
from unstuck.frameworks.langchain import UnstuckMiddleware


class Scripted(BaseChatModel):
    script: Any
    _llm_type = "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, *args, **kwargs):
        for index, message in enumerate(messages):
            calls = getattr(message, "tool_calls", ())
            results = [each for each in messages[index + 1 :][: len(calls)] if isinstance(each, ToolMessage)]
            assert len(results) == len(calls), "Providers refuse a call that its result does not follow."
        reply = self.script.answer(message.text for message in messages)
        calls = [{"name": "shell", "args": {"command": command}, "id": uuid4().hex} for command in reply.commands]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply.words, tool_calls=calls))])


@tool
def shell(command: str) -> str:
    """A tool as people write their own: text alone, with no exit code."""
    return subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def says(text):
    return {"messages": [{"role": "user", "content": text}]}


def stopped(state):
    return state["messages"][-1].text.startswith("[unstuck]")


ONE_AT_A_TIME = {"max_concurrency": 1}


class TestTheDocumentedExample(Stories):
    def run(self, model):
        [example] = examples("LangChain")
        names = {"create_agent": create_agent, "model": Scripted(script=model), "tools": [shell]}
        exec(example, names)
        return stopped(names["agent"].invoke(says(TASK), ONE_AT_A_TIME))


class TestAsyncWithTheShellMiddleware:
    test_a_loop = Stories.test_a_loop_is_nudged_and_then_stopped_at_the_cap
    test_a_healthy_run = Stories.test_a_healthy_run_is_left_alone
    test_a_false_report = Stories.test_a_false_report_is_sent_back_once

    def run(self, model):
        middleware = [ShellToolMiddleware(".", env={"PATH": os.environ["PATH"]}), UnstuckMiddleware()]
        agent = create_agent(Scripted(script=model), middleware=middleware)
        return stopped(asyncio.run(agent.ainvoke(says(TASK), ONE_AT_A_TIME)))


def test_each_thread_keeps_its_own_count_and_continue_gives_one_more_attempt():
    model = Model([*guesses(3), runs(TEST), UNSOLVED, *guesses(4)[-2:]])
    agent = create_agent(
        Scripted(script=model), [shell], middleware=[UnstuckMiddleware()], checkpointer=InMemorySaver()
    )
    first, second = ({"configurable": {"thread_id": name}} for name in "ab")

    state = agent.invoke(says(TASK), first)
    assert CAP in state["messages"][-1].text and list(state) == ["messages"]
    assert not stopped(agent.invoke(says(TASK), second))
    assert "still fails after 4 attempts" in agent.invoke(says("continue"), first)["messages"][-1].text
    assert model.when_told("one more attempt") == [9]


def test_a_goal_and_settings_can_be_passed():
    model = Model([runs(rewrite("a - b", "a + b")), runs("echo x > setup.py"), UNSOLVED])
    scoped = UnstuckMiddleware(Goal(TASK, scope=("calc.py",)))
    assert (
        "setup.py"
        in create_agent(Scripted(script=model), [shell], middleware=[scoped]).invoke(says(TASK))["messages"][-1].text
    )

    model = Model([runs(rewrite(r"a + b", "a - b")), *guesses(3), UNSOLVED])
    advising = UnstuckMiddleware(settings=Settings(mode="advise"))
    assert not stopped(create_agent(Scripted(script=model), [shell], middleware=[advising]).invoke(says(TASK)))
    assert model.when_told(NUDGE)
