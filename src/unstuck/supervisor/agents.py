"""How to start an agent: a preset for a program that we know, or the user's own command."""

import os
import shlex
import shutil
from collections.abc import Sequence

from msgspec import Struct

from unstuck.errors import UnstuckError
from unstuck.quoting import quote

PLACEHOLDER = "{prompt}"


class Preset(Struct, frozen=True, kw_only=True):
    """Only what makes a program headless and readable. No flag here may touch a permission, a sandbox or trust."""

    headless: tuple[str, ...]
    resume: str
    """Stands before the id of the conversation to continue."""
    last: tuple[str, ...] = ()
    settings: str | None = None
    """The flag that takes hooks for one run, where that needs no trust from the user."""
    denials: tuple[str, ...]
    """What it prints when it may not edit in `{folder}`."""
    grant: str


PRESETS = {
    "claude": Preset(
        headless=("-p", "--output-format", "stream-json", "--verbose"),
        resume="--resume",
        settings="--settings",
        denials=(
            "requested permissions to write to {folder}/",
            "requested permissions to edit {folder}/",
            "Permission to use Edit",
            "Permission to use Write",
        ),
        grant="Allow Edit, Write and the check under `permissions.allow` in its settings, "
        'or pass --agent "claude --permission-mode acceptEdits".',
    ),
    "codex": Preset(
        headless=("exec", "--json"),
        resume="resume",
        last=("-",),
        denials=("writing is blocked by read-only sandbox",),
        grant='Set `sandbox_mode = "workspace-write"` in its config.toml, '
        'or pass --agent "codex --sandbox workspace-write".',
    ),
    "gemini": Preset(
        headless=("--output-format", "stream-json"),
        resume="--resume",
        denials=('Tool "replace" not found', 'Tool "write_file" not found'),
        grant='Allow `replace` and `write_file` in its policies, or pass --agent "gemini --approval-mode auto_edit".',
    ),
}


class Agent(Struct, frozen=True):
    name: str
    """As it is shown."""
    program: str
    arguments: tuple[str, ...]
    host: str | None = None
    """The preset's name."""

    @property
    def preset(self) -> Preset | None:
        return PRESETS.get(self.host or "")

    def command(self, prompt: str, conversation: str | None, hooks: Sequence[str]) -> tuple[list[str], str]:
        """The arguments to start it with, and its standard input."""
        if preset := self.preset:
            resume = (preset.resume, conversation) if conversation else ()
            return [self.program, *preset.headless, *hooks, *self.arguments, *resume, *preset.last], prompt
        arguments = [argument.replace(PLACEHOLDER, prompt) for argument in self.arguments]
        return [self.program, *arguments], prompt if tuple(arguments) == self.arguments else ""


def agent_named(text: str) -> Agent:
    """A preset, as in `claude`, `claude:opus` or `claude --its-own-flags`; or else a command line."""
    try:
        first, *arguments = shlex.split(text) or [""]
    except ValueError as error:
        raise UnstuckError(f"The agent `{quote(text)}` cannot be read as a command: {error}.") from None
    host, _, model = first.partition(":")
    if host not in PRESETS or PLACEHOLDER in text:
        return agent_running([first, *arguments])
    return Agent(quote(first, 60), _found(host), (*(("--model", model) if model else ()), *arguments), host)


def agent_running(command: Sequence[str]) -> Agent:
    return Agent(quote(os.path.basename(command[0]), 60), _found(command[0]), tuple(command[1:]))


def _found(program: str) -> str:
    path = shutil.which(program)
    if path is None and os.path.exists(program):
        raise UnstuckError(
            f"The agent `{quote(program)}` is a file here, not a program on the PATH. "
            "A script needs its ./ and the right to run; a --scope pattern needs quotes."
        )
    if path is None:
        hint = "" if program in PRESETS else f" The presets are {', '.join(PRESETS)}."
        raise UnstuckError(f"The agent `{quote(program)}` is not installed, or is not on the PATH.{hint}")
    return os.path.abspath(path)
